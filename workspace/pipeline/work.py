"""A dataset together with its task and its store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import Dataset, Location
from workspace.home.images import Images
from workspace.model import Finding, Item, Json, Progress, Store, silent
from workspace.remote.store import RemoteStore
from workspace.tasks import task_for
from workspace.tasks.task import CATEGORY, FINDINGS

REVIEW_SUFFIX = "-review"

T = TypeVar("T")
HomePath = str | Path | None
Where = Mapping[str, str | Sequence[str]]


class Work:
    def __init__(self, dataset: Dataset, progress: Progress = silent) -> None:
        self.dataset = dataset
        self.manifest = dataset.manifest
        self.home = dataset.home
        self.name = dataset.name
        self.settings = dataset.settings
        self.task = task_for(dataset.settings)
        self.progress = progress

    @classmethod
    def open(cls, name: str, home: HomePath, progress: Progress = silent) -> "Work":
        return cls(Dataset.open(Home(home), name), progress)

    @cached_property
    def images(self) -> Images:
        return Images(self.home)

    @cached_property
    def store(self) -> Store:
        store = store_at(self.home, self.name, self.manifest.location)
        if not store.locate():
            raise InputError(
                f"{self.name} is not in Argilla: it was deleted there, or its push did not finish. Push it again."
            )
        return store

    @property
    def review_name(self) -> str:
        return self.name + REVIEW_SUFFIX

    @property
    def review_location(self) -> Location:
        """By name if this home has not run `review`, since on a remote server a colleague may have."""
        location = self.manifest.location
        return self.manifest.review or Location(location.workspace + REVIEW_SUFFIX, location.api_url)

    @cached_property
    def review_store(self) -> Store | None:
        store = store_at(self.home, self.review_name, self.review_location)
        return store if store.locate() else None

    def findings(self) -> dict[str, list[Finding]]:
        by_item = defaultdict(list)
        for finding in self.dataset.findings.value:
            by_item[finding.item_id].append(finding)
        return dict(by_item)

    def metadata(self, item: Item, findings: Sequence[Finding] = ()) -> Json:
        """An item's own metadata, with its inferred category and what checks found."""
        category = self.dataset.embedded.entries.get(item.id)
        reasons = list(dict.fromkeys(finding.reason for finding in findings))
        return ({CATEGORY: category} if category else {}) | item.metadata | ({FINDINGS: reasons} if reasons else {})

    def selector(self, where: Where | None) -> Callable[[Item], bool]:
        """Whether an item has, for every key, one of the values given."""
        if not where:
            return lambda item: True
        wanted = {key: {values} if isinstance(values, str) else set(values) for key, values in where.items()}
        findings, chosen = self.findings(), set()
        seen: dict[str, set[str]] = defaultdict(set)
        for item in self.dataset.items():
            metadata = self.metadata(item, findings.get(item.id, ()))
            terms = {key: set(map(str, v if isinstance(v, list) else [v])) for key, v in metadata.items()}
            for key, values in terms.items():
                seen[key] |= values
            if all(terms.get(key, set()) & values for key, values in wanted.items()):
                chosen.add(item.id)
        for key, values in wanted.items():
            if key not in seen:
                raise InputError(f"No item of {self.name} has the key {key!r}. Use one of: {', '.join(sorted(seen))}.")
            if unknown := values - seen[key]:
                known = ", ".join(sorted(seen[key])[:40])
                raise InputError(f"No item of {self.name} has {key}={min(unknown)}. Its values include: {known}.")
        return lambda item: item.id in chosen

    def counting(self, stage: str, things: Iterable[T], total: int | None) -> Iterator[T]:
        done = 0
        for done, thing in enumerate(things, 1):
            yield thing
            if done % 100 == 0:
                self.progress(stage, done, total)
        self.progress(stage, done, done)


def store_at(home: Home, name: str, location: Location) -> Store:
    return RemoteStore(name, location) if location.api_url else LocalStore(home, name, location)


@contextmanager
def exclusively(home: Home, name: str, progress: Progress) -> Iterator[None]:
    """One command at a time changes a dataset's folder. Another waits its turn."""
    lock = home.lock(f"dataset-{name}")
    try:
        lock.acquire(blocking=False)
    except TimeoutError:
        progress(f"Waiting for another command on {name}", 0, None)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def changing(name: str, home: HomePath, progress: Progress) -> Iterator[Work]:
    opened = Dataset.open(Home(home), name).home
    with exclusively(opened, name, progress):
        yield Work(Dataset.open(opened, name), progress)


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(things)
    while batch := list(islice(iterator, size)):
        yield batch
