"""Finding where a dataset, and the dataset for its review, are in Argilla."""

from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.home.manifest import Location
from workspace.model import Store

REVIEW_SUFFIX = "-review"


def store_at(home: Home, name: str, location: Location) -> Store:
    if not location.api_url:
        return LocalStore(home, name, location)
    from workspace.remote.store import RemoteStore  # its HTTP client takes a tenth of a second to import

    return RemoteStore(home, name, location)


def open_store(dataset: Dataset) -> Store:
    store = store_at(dataset.home, dataset.name, dataset.manifest.location)
    if not store.locate():
        raise InputError(
            f"{dataset.name} is not in Argilla: it was deleted there, or its push did not finish. Push it again."
        )
    return store


def review_location(dataset: Dataset) -> Location:
    """By name if this home has not run `review`, since on a remote server a colleague may have."""
    location = dataset.manifest.location
    return dataset.manifest.review or Location(location.workspace + REVIEW_SUFFIX, location.api_url)


def find_review_store(dataset: Dataset) -> Store | None:
    store = store_at(dataset.home, dataset.name + REVIEW_SUFFIX, review_location(dataset))
    return store if store.locate() else None
