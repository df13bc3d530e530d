"""How every command gets its home and its dataset."""

from collections.abc import Iterator
from contextlib import contextmanager

from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.home.swap import finish_swap
from workspace.judging.fates import Fates, assess
from workspace.migrations import upgrade
from workspace.model import Progress, Store
from workspace.stores import open_store


def open_home(path: HomePath, progress: Progress) -> Home:
    """The home, after finishing any restore that was interrupted, and in the present format."""
    home = Home(path)
    finish_swap(home)
    upgrade(home, progress)
    return home


def open_dataset(name: str, home: HomePath, progress: Progress) -> Dataset:
    return Dataset.open(open_home(home, progress), name)


def open_fates(name: str, home: HomePath, progress: Progress) -> tuple[Fates, Store]:
    dataset = open_dataset(name, home, progress)
    store = open_store(dataset)
    return assess(dataset, store, progress), store


@contextmanager
def changing(name: str, home: HomePath, progress: Progress) -> Iterator[Dataset]:
    """The dataset as it is once no other command is changing it."""
    opened = open_dataset(name, home, progress).home
    with opened.changing(name, progress):
        yield Dataset.open(opened, name)
