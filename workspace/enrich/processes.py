"""Workers in processes of their own, for jobs that hold the GIL. Run as a program, this is one of them.

`multiprocessing` would run the caller's script again in each, and leave them behind when a push is killed. These end
when their input closes.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

from workspace import low_priority
from workspace.errors import WorkspaceError
from workspace.memory import tune_memory
from workspace.workers import Workers, threads

# Starting a process takes as long as several jobs do, so a small input is done without.
JOBS_BEFORE_STARTING = 4
PIPE_BYTES = 2**20


@contextmanager
def processes(width: int | None = None, including_this: bool = False) -> Iterator[Workers]:
    """A thread for each processor, which passes its jobs to its own process.

    A caller that only waits for the results can have the first thread do its jobs in this one.
    """
    started: dict[int, subprocess.Popen[bytes]] = {}
    first_threads: list[int] = []
    numbers = count()

    def run(job: tuple[Callable[[Any], Any], Any]) -> Any:
        thread, is_early = threading.get_ident(), next(numbers) < JOBS_BEFORE_STARTING
        if is_early:
            first_threads.append(thread)
        if is_early or (including_this and thread in first_threads[:1]):
            function, argument = job
            return function(argument)
        if thread not in started:
            started[thread] = _start()
        return _exchange(started[thread], job)

    try:
        with threads(width) as pool:
            yield Workers(lambda function, argument: pool.submit(run, (function, argument)), pool.width)
    finally:
        for process in started.values():
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return low_priority.start(__name__, pipesize=PIPE_BYTES, **pipes)


def _exchange(process: subprocess.Popen[bytes], job: object) -> Any:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps(job))
        process.stdin.flush()
        result = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        raise WorkspaceError(
            f"A helper process stopped with the code {process.wait()}. "
            "Check that there is memory to spare, and run the command again."
        ) from error
    if isinstance(result, Exception):
        raise result
    return result


def _work() -> None:
    with suppress(EOFError):
        while True:
            function, argument = pickle.load(sys.stdin.buffer)
            try:
                result = function(argument)
            except Exception as error:  # such as a full disk, which the caller reports
                result = error
            sys.stdout.buffer.write(pickle.dumps(result))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    tune_memory()
    _work()
