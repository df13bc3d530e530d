"""Where slow, pure functions run. This process's threads are here, and `enrich` has processes and a Ray cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

Key = TypeVar("Key")
Argument = TypeVar("Argument")
Result = TypeVar("Result")

MOST_CORES = 8


@dataclass
class Workers:
    """Somewhere to run jobs, `width` of them at a time."""

    submit: Callable[[Callable[[Any], Any], Any], Future[Any]]
    width: int
    are_local: bool = True

    def map(
        self, function: Callable[[Argument], Result], jobs: Iterable[tuple[Key, Argument]], ahead: int = 0
    ) -> Iterator[tuple[Key, Result]]:
        """Results in order. Only a few jobs are taken ahead, so memory stays flat while the caller's work overlaps."""
        running: deque[tuple[Key, Future[Result]]] = deque()
        for key, argument in jobs:
            running.append((key, self.submit(function, argument)))
            if len(running) > self.width + ahead:
                key, future = running.popleft()
                yield key, future.result()
        for key, future in running:
            yield key, future.result()


def usable_cores() -> int:
    return min(os.cpu_count() or 1, MOST_CORES)


@contextmanager
def threads(width: int | None = None) -> Iterator[Workers]:
    width = width or usable_cores()
    pool = ThreadPoolExecutor(width)
    try:
        yield Workers(pool.submit, width)
    finally:
        pool.shutdown(cancel_futures=True)
