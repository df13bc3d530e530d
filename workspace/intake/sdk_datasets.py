"""Datasets that were made on our server with Argilla's SDK or UI.

They are their makers', so nothing is written to them. Each export or report reads one afresh, into a folder of its own
that goes when the command ends.
"""

import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from shutil import rmtree

from workspace.embedded import listing
from workspace.embedded.connection import connect
from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.home.images import Images
from workspace.home.manifest import Location, Manifest, StoredSource
from workspace.intake.rows import SourceReading
from workspace.model import Progress
from workspace.settings import Settings
from workspace.sources.source import Batch, Source
from workspace.workers import threads


def made_elsewhere(home: Home) -> list[tuple[str, Location]]:
    """The name and place of each dataset in the home's Argilla that no push made."""
    if not home.database.exists():
        return []
    manifests = [dataset.manifest for dataset in Dataset.all(home)]
    ours = {place.dataset_id for manifest in manifests for place in (manifest.location, manifest.review) if place}
    with closing(connect(home)) as db:
        found = listing.datasets(db)
    return [(name, Location(workspace, dataset_id=key)) for key, name, workspace in found if key not in ours]


def find_made_elsewhere(home: Home, name: str) -> Location | None:
    places = [location for other, location in made_elsewhere(home) if other == name]
    if len(places) > 1:
        raise InputError(f"Several workspaces have a dataset named {name}. Rename one in its settings page.")
    return places[0] if places else None


def snapshot(home: Home, name: str, location: Location, progress: Progress) -> Dataset:
    """The dataset as its records are now. Their answers stay in Argilla, where they are read like any others."""
    store = LocalStore(home, name, location)
    schema = store.schema()
    dataset = Dataset(home, Manifest(name, Settings(task="argilla", imported=schema), location, schema))
    folder = Path(tempfile.mkdtemp(prefix="workspace-"))
    weakref.finalize(dataset, rmtree, folder, ignore_errors=True)
    dataset.path, dataset.images = folder / "dataset", Images(Home(folder))

    def batches() -> Iterator[Batch]:
        for records in listing.records(store.db, location.dataset_id):
            yield Batch(list(records))

    stored = StoredSource(name, name, "", "")
    with threads() as workers:
        SourceReading(dataset, Source(name, name, "", batches, store.count()), stored).run(None, workers, progress)
    dataset.replace_sources([stored])
    return dataset
