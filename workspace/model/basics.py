"""Names for plain data, and going through long streams of it."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")

Json = dict[str, Any]
Row = dict[str, Any]

Labels = dict[str, Any]
"""An answer for each question, in the form that Argilla's API gives it."""

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the units done and their total where it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""


def counting(progress: Progress, stage: str, things: Iterable[T], total: int | None) -> Iterator[T]:
    """Pass things on, and report how many have gone by."""
    done = 0
    for done, thing in enumerate(things, 1):
        yield thing
        if done % 100 == 0:
            progress(stage, done, total)
    progress(stage, done, done)


def batched(things: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(things)
    while batch := list(islice(iterator, size)):
        yield batch
