import os

import pytest

from workspace.enrich.processes import JOBS_BEFORE_STARTING, processes
from workspace.errors import WorkspaceError


def results(workers, function, arguments):
    return [result for _, result in workers.map(function, enumerate(arguments))]


def test_results_keep_their_order_and_no_process_is_left():
    with processes() as workers:
        assert results(workers, abs, range(0, -30, -1)) == list(range(30))
        others = set(map(int, results(workers, os.readlink, ["/proc/self"] * 8)))
    assert others and os.getpid() not in others
    for pid in others:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


@pytest.mark.parametrize(
    ("function", "argument", "error", "message"),
    [(os.stat, "absent", FileNotFoundError, "absent"), (os._exit, 3, WorkspaceError, "stopped with the code 3")],
)
def test_a_workers_failure_reaches_the_caller(function, argument, error, message):
    with processes() as workers:
        results(workers, abs, range(JOBS_BEFORE_STARTING))
        with pytest.raises(error, match=message):
            results(workers, function, [argument])
