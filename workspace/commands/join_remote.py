"""Making a remote dataset that another home pushed known to this one, without writing to its server."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from workspace.commands.push import image_folder
from workspace.commands.recipe import open_sources
from workspace.embedded.accounts import DEFAULT_WORKSPACE
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import NAME, Dataset, remove_leftovers
from workspace.home.manifest import Location, Manifest
from workspace.intake.sources import Intake, IntakeOptions
from workspace.model import Progress
from workspace.remote import configured_url
from workspace.settings import Settings
from workspace.stores import store_at
from workspace.sync.schema import wanted_schema
from workspace.workers import threads


def join_remote(
    home: Home,
    name: str,
    sources: Sequence[str | Path],
    images: str | Path | None,
    workspace: str | None,
    progress: Progress,
) -> None:
    if not NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot be a dataset's name. Give the name that it has on the server.")
    with home.changing(name, progress), threads() as workers:
        dataset = Dataset.find(home, name) or _from_server(home, name, workspace or DEFAULT_WORKSPACE)
        if not dataset.is_remote:
            raise InputError(f"{name} lives in this home, which has its rows already. Leave out --source.")
        try:
            intake = Intake(dataset, IntakeOptions(images=image_folder(images)), workers, progress)
            intake.run(open_sources(dataset.settings, [str(source) for source in sources], None, None))
            dataset.manifest.schema = dataset.manifest.schema or wanted_schema(dataset)
            dataset.save()
        finally:
            remove_leftovers(home, name)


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
