"""How every command gets its home and its dataset."""

from collections.abc import Iterator
from contextlib import contextmanager

from workspace.errors import InputError
from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.home.swap import finish_swap
from workspace.intake.sdk_datasets import find_made_elsewhere, snapshot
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
    opened = open_home(home, progress)
    if not Dataset.find(opened, name) and find_made_elsewhere(opened, name):
        raise InputError(
            f"{name} was not made by a push, so only status, report, export and delete work on it. For the rest, "
            "export it with --format argilla and push that folder under a new --name."
        )
    return Dataset.open(opened, name)


def open_fates(name: str, home: HomePath, progress: Progress) -> tuple[Fates, Store]:
    """For commands that only read, and so can take a dataset that was made with the SDK too."""
    opened = open_home(home, progress)
    elsewhere = None if Dataset.find(opened, name) else find_made_elsewhere(opened, name)
    dataset = snapshot(opened, name, elsewhere, progress) if elsewhere else Dataset.open(opened, name)
    store = open_store(dataset)
    return assess(dataset, store, progress), store


@contextmanager
def changing(name: str, home: HomePath, progress: Progress) -> Iterator[Dataset]:
    """The dataset as it is once no other command is changing it."""
    opened = open_dataset(name, home, progress).home
    with opened.changing(name, progress):
        yield Dataset.open(opened, name)
