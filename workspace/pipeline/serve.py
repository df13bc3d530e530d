"""Running the embedded server, and keeping its queues ranked as answers come in."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from workspace.embedded.database import create_if_missing
from workspace.embedded.server import prepare
from workspace.errors import InputError, WorkspaceError
from workspace.home import Credentials, Home
from workspace.home.dataset import Dataset
from workspace.pipeline.work import HomePath, Work

RANK_CHECK_SECONDS = 10
ANSWERS_BETWEEN_RANKINGS = 20
REST_AFTER_RANKING = 10  # times as long as the ranking took


@dataclass(frozen=True)
class Address:
    url: str
    login: Credentials
    is_loopback: bool


def serve(
    host: str = "127.0.0.1",
    port: int = 6900,
    *,
    home: HomePath = None,
    on_ready: Callable[[Address], None] = lambda _: None,
) -> None:
    """Serve Argilla's API and web UI until interrupted. A process can serve one home, once. Port 0 picks a free one."""
    opened = Home(home)
    lock = opened.lock("serve")
    with closing(_listen(host, port)) as listener:
        try:
            lock.acquire(timeout=1)
        except TimeoutError:
            raise InputError(f"A server is already running on {opened.path}. Use that one, or stop it first.") from None
        create_if_missing(opened)
        prepare(opened, str(opened.database))
        from workspace.embedded.server import app

        bound, port = listener.getsockname()[:2]
        shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
        address = Address(f"http://{shown}:{port}", opened.credentials, bound.startswith("127.") or bound == "::1")
        threading.Thread(target=_keep_ranking, args=[opened], daemon=True).start()
        with lock, suppress(KeyboardInterrupt):
            app.run(listener, lambda: on_ready(address))


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].lower()
        raise InputError(
            f"Cannot listen on {host} port {port}: {cause}. Choose another with --port or --host."
        ) from error


def _keep_ranking(home: Home) -> None:
    """Learning runs in a process of its own at low priority, so that it neither holds the GIL nor keeps its memory."""
    ranked_at: dict[str, int] = {}
    while True:
        time.sleep(RANK_CHECK_SECONDS)
        for dataset in Dataset.all(home):
            with suppress(WorkspaceError):  # it is being pushed or deleted
                answers = 0 if dataset.manifest.location.api_url else Work(dataset).store.tally().get("submitted", 0)
                if answers >= ranked_at.get(dataset.name, 0) + ANSWERS_BETWEEN_RANKINGS:
                    ranked_at[dataset.name], began = answers, time.monotonic()
                    subprocess.run(
                        [sys.executable, "-m", "workspace.pipeline.queue", home.path, dataset.name], check=False
                    )
                    time.sleep(REST_AFTER_RANKING * (time.monotonic() - began))
