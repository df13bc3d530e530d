"""Workers on a Ray cluster."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from workspace.errors import InputError, WorkspaceError
from workspace.workers import Workers

CONNECTION_ATTEMPTS = 3
CONNECTION_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """Workers on Ray: at `ray://HOST:10001` from any machine, or at `HOST:6379` from one of the cluster's nodes."""
    ray = _connect(address)
    try:
        # A job whose worker dies runs again elsewhere.
        remote = ray.remote(max_retries=5, scheduling_strategy="SPREAD")(_call)
        width = int(ray.cluster_resources().get("CPU", 1))
        yield Workers(lambda function, argument: remote.remote(function, argument).future(), width, False)
    except (ray.exceptions.RayError, ConnectionError) as error:
        raise WorkspaceError(
            f"The Ray cluster failed: {_last_line(error)}. "
            "Check that it is running and that every node has this package installed, and push again."
        ) from error
    finally:
        ray.shutdown()


def _connect(address: str) -> Any:
    if not all(map(find_spec, ("ray", "grpc") if address.startswith("ray://") else ("ray",))):
        raise InputError("--ray needs the `ray` extra. Install it with: pip install -c constraints.txt '.[ray]'")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    # The head's process for a ray:// client now and then dies as it is forked.
    retrying = Retrying(
        retry=retry_if_exception_type(ConnectionAbortedError),
        stop=stop_after_attempt(CONNECTION_ATTEMPTS),
        after=lambda _: ray.shutdown(),
        reraise=True,
    )
    try:
        url = urlsplit(address if "://" in address else f"//{address}")
        if url.port:  # Ray itself goes on trying a dead address for minutes
            socket.create_connection((url.hostname, url.port), CONNECTION_SECONDS).close()
        retrying(ray.init, address, log_to_driver=False, logging_level="ERROR")
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot use a Ray cluster at {address} ({_last_line(error)}). Give ray://HEAD:10001 from outside the "
            "cluster, with the same versions of Ray and Python as it has, or HEAD:6379 on one of its nodes."
        ) from error
    return ray


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2].strip(" .")


def _call(function: Callable[[Any], Any], argument: Any) -> Any:
    return function(argument)
