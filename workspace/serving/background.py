"""What the server has done for its datasets while people work. Run as a program, it does so once for one dataset."""

import sys
import time
from contextlib import suppress

from workspace import low_priority
from workspace.commands.opening import changing, open_fates
from workspace.errors import WorkspaceError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.home.vectors import has_all_vectors
from workspace.lead.stored_figures import LARGE_ITEMS, store_figures, stored_figures
from workspace.memory import tune_memory
from workspace.model import silent
from workspace.stores import open_store
from workspace.sync.publish import STEP as RECORDS_STEP
from workspace.sync.publish import are_outdated
from workspace.sync.queue import rank_queue
from workspace.sync.refresh import QUEUE_STEP, refresh
from workspace.tasks import task_of

CHECK_SECONDS = 10
ANSWERS_BETWEEN_RANKINGS = 20
ITEMS_TO_RANK_AT_ONCE = 500
REST_AFTER_RANKING = 10  # times as long as the ranking took


def keep_ranking(home: Home) -> None:
    """The work runs in a process of its own at low priority, so that it neither holds the GIL nor keeps its memory."""
    for dataset in _local_datasets(home):
        if are_outdated(dataset):
            _run_apart(dataset)
    ranked_at: dict[str, int] = {}
    ranked_rows: dict[str, str] = {}
    while True:
        time.sleep(CHECK_SECONDS)
        for dataset in _local_datasets(home):
            with suppress(WorkspaceError):  # it is being pushed or deleted
                answers = open_store(dataset).tally().get("submitted", 0)
                is_new = ranked_rows.get(dataset.name) != dataset.content and _awaits_a_first_look(dataset)
                if is_new or answers >= ranked_at.get(dataset.name, 0) + ANSWERS_BETWEEN_RANKINGS:
                    ranked_at[dataset.name], ranked_rows[dataset.name] = answers, dataset.content
                    time.sleep(REST_AFTER_RANKING * _run_apart(dataset))


def _awaits_a_first_look(dataset: Dataset) -> bool:
    """A push leaves the lead's figures to the server, and without vectors the preference model too."""
    manifest = dataset.manifest
    is_pushed = bool(manifest.done.get(QUEUE_STEP)) and manifest.done[QUEUE_STEP] == manifest.done.get(RECORDS_STEP)
    is_unranked = task_of(dataset).candidates == 2 and not has_all_vectors(dataset)
    # Few items are ranked by answers soon enough.
    return is_pushed and (_lacks_figures(dataset) or (is_unranked and manifest.items >= ITEMS_TO_RANK_AT_ONCE))


def _lacks_figures(dataset: Dataset) -> bool:
    return dataset.manifest.items >= LARGE_ITEMS and stored_figures(dataset) is None


def _local_datasets(home: Home) -> list[Dataset]:
    return [dataset for dataset in Dataset.all(home) if not dataset.is_remote]


def _run_apart(dataset: Dataset) -> float:
    began = time.monotonic()
    low_priority.start(__name__, dataset.home.path, dataset.name).wait()
    return time.monotonic() - began


def _update(home: str, name: str) -> None:
    if are_outdated(Dataset.open(Home(home), name)):
        with changing(name, home, silent) as dataset:
            refresh(dataset, open_store(dataset), silent)
    else:
        fates, store = open_fates(name, home, silent)
        rank_queue(fates, store)
        if _lacks_figures(fates.dataset):
            store_figures(fates, store)


if __name__ == "__main__":
    tune_memory()
    with suppress(WorkspaceError, KeyboardInterrupt):  # it has been deleted, or the server is stopping
        _update(*sys.argv[1:])
