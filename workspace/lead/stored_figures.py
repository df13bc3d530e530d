"""A dataset's latest figures, kept on disk so that the lead's page has them before anything is worked out anew."""

import time

import msgspec

from workspace.home.dataset import Dataset
from workspace.home.files import digest, write_atomically
from workspace.home.own_files import LATEST_FIGURES
from workspace.judging.fates import Fates
from workspace.judging.findings import meanings
from workspace.judging.topics import why_no_topics
from workspace.model import Json, Store
from workspace.reports.figures import figures
from workspace.reports.next_steps import unanswered_draws

# Raise it when the templates come to need something that earlier figures lack.
VERSION = 1
# From this size up, nobody is kept waiting while figures are worked out.
LARGE_ITEMS = 5000


def store_figures(fates: Fates, store: Store) -> None:
    dataset = fates.dataset
    found = figures(fates, store) | {
        "made_for": _made_for(dataset),
        "made_at": time.time(),
        "meanings": meanings(dataset.settings),
        "why_no_topics": why_no_topics(dataset),
        "unanswered_draws": unanswered_draws(fates),
    }
    if (dataset.path / "manifest.json").exists():  # it can have been deleted meanwhile
        write_atomically(dataset.path / LATEST_FIGURES, msgspec.json.encode(found), durable=False)


def stored_figures(dataset: Dataset) -> Json | None:
    try:
        found = msgspec.json.decode((dataset.path / LATEST_FIGURES).read_bytes())
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return found if found.get("made_for") == _made_for(dataset) else None


def _made_for(dataset: Dataset) -> str:
    return digest(VERSION, dataset.content, dataset.manifest.location.dataset_id)
