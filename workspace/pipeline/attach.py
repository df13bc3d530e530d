"""Making a remote dataset that another home pushed known to this one, without writing to its server."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from workspace.embedded.accounts import DEFAULT_WORKSPACE
from workspace.enrich.workers import threads
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import NAME, Dataset, Location, Manifest
from workspace.model import Progress
from workspace.pipeline.ingest import ingest
from workspace.pipeline.link import link_images
from workspace.pipeline.schema import wanted_schema
from workspace.pipeline.work import HomePath, Work, exclusively, store_at
from workspace.remote.client import configured_url
from workspace.settings import Settings
from workspace.sources import open_source


def attach(
    name: str,
    sources: Sequence[str | Path],
    images: str | Path | None,
    workspace: str | None,
    home: HomePath,
    progress: Progress,
) -> None:
    opened = Home(home)
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot be a dataset's name. Give the name that it has on the server.")
    with exclusively(opened, name, progress), threads() as workers:
        dataset = Dataset.find(opened, name) or _from_server(opened, name, workspace or DEFAULT_WORKSPACE)
        if not dataset.manifest.location.api_url:
            raise InputError(f"{name} lives in this home, which has its rows already. Leave out --source.")
        work = Work(dataset, progress)
        known = work.task.columns.known
        read = [open_source(s, known, *work.settings.config_and_split(s, None, None)) for s in map(str, sources)]
        ingest(work, read, None, workers)
        work.manifest.schema = work.manifest.schema or wanted_schema(work, None)
        dataset.save()
        link_images(work, read, Path(images) if images else None, False, workers)


def _from_server(home: Home, name: str, workspace: str) -> Dataset:
    location = Location(workspace, configured_url())
    store = store_at(home, name, location)
    location.dataset_id = store.locate()
    if not location.dataset_id or not (recipe := store.recipe()):
        raise InputError(
            f"{location.api_url} has no dataset {name} that was pushed to the workspace {workspace}. "
            "Check the name and --workspace."
        )
    try:
        settings = msgspec.convert(recipe, Settings)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{name} was pushed with settings that this release cannot read ({error}). Upgrade it."
        ) from error
    return Dataset(home, Manifest(name, settings, location))
