"""`serve`: running the embedded server."""

import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from workspace.commands.opening import open_home
from workspace.embedded.connection import connect, script
from workspace.embedded.server import prepare
from workspace.errors import InputError
from workspace.home import Credentials, HomePath
from workspace.model import Progress, silent
from workspace.serving.background import keep_ranking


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
    progress: Progress = silent,
) -> None:
    """Serve Argilla's API and web UI until interrupted. A process can serve one home, once. Port 0 picks a free one."""
    opened = open_home(home, progress)
    lock = opened.lock("serve")
    with closing(_listen(host, port)) as listener:
        try:
            lock.acquire(timeout=1)
        except TimeoutError:
            raise InputError(f"A server is already running on {opened.path}. Use that one, or stop it first.") from None
        with closing(connect(opened)) as db:
            db.executescript(script("edits.sql"))
        prepare(opened, str(opened.database))
        from workspace.embedded.server import app
        from workspace.lead.routes import LeadPage

        bound, port = listener.getsockname()[:2]
        shown = _url_host(host)
        address = Address(f"http://{shown}:{port}", opened.credentials, bound.startswith("127.") or bound == "::1")
        threading.Thread(target=keep_ranking, args=[opened], daemon=True).start()
        with lock, closing(LeadPage(opened)) as lead_page, suppress(KeyboardInterrupt):
            app.run(listener, lead_page.routes, lambda: on_ready(address))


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


def _url_host(host: str) -> str:
    """Where a browser on this machine finds a server that listens on `host`."""
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{local}]" if ":" in local else local
