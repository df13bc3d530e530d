"""Where slow, pure functions run: in this process's threads, or on a Ray cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from workspace.errors import InputError, WorkspaceError

Key = TypeVar("Key")
Argument = TypeVar("Argument")
Result = TypeVar("Result")


@dataclass
class Workers:
    submit: Callable[[Callable[[Any], Any], Any], Future[Any]]
    width: int

    def map(
        self, function: Callable[[Argument], Result], jobs: Iterable[tuple[Key, Argument]]
    ) -> Iterator[tuple[Key, Result]]:
        """Results in order. Only a few jobs are taken ahead, so memory stays flat while the caller's work overlaps."""
        running: deque[tuple[Key, Future[Result]]] = deque()
        for key, argument in jobs:
            running.append((key, self.submit(function, argument)))
            if len(running) > self.width:
                key, future = running.popleft()
                yield key, future.result()
        for key, future in running:
            yield key, future.result()


@contextmanager
def threads(width: int | None = None) -> Iterator[Workers]:
    width = width or min(os.cpu_count() or 1, 8)
    pool = ThreadPoolExecutor(width)
    try:
        yield Workers(pool.submit, width)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    try:
        import ray
    except ImportError as error:
        raise InputError("--ray needs the `ray` extra. Install it with: pip install '.[ray]'") from error
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(f"No Ray cluster answers at {address} ({error}). Start one, or leave out --ray.") from error
    # A job whose worker dies runs again elsewhere.
    remote = ray.remote(max_retries=5, scheduling_strategy="SPREAD")(_call)
    try:
        width = int(ray.cluster_resources().get("CPU", 1))
        yield Workers(lambda function, argument: remote.remote(function, argument).future(), width)
    except ray.exceptions.RayError as error:
        raise WorkspaceError(
            f"The Ray cluster failed: {str(error).strip().splitlines()[-1]} "
            "Check that every node has this package installed, and push again."
        ) from error
    finally:
        ray.shutdown()


def _call(function: Callable[[Argument], Result], argument: Argument) -> Result:
    return function(argument)
