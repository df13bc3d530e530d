"""A server on loopback that stands in for an outside service."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Reply = tuple[int, Any, dict[str, Any]]  # a status, bytes or JSON, and headers


class _QuietServer(ThreadingHTTPServer):
    def handle_error(self, *arguments: Any) -> None:
        """Clients hang up on purpose."""


@contextmanager
def http_server(respond: Callable[[BaseHTTPRequestHandler, bytes], Reply | None]) -> Iterator[str]:
    """Its address. `respond` is given each request and its body, and returns None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def handle_any(self) -> None:
            reply = respond(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if reply is not None:
                status, body, headers = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for key, value in ({"Content-Length": len(body), "Content-Type": "application/json"} | headers).items():
                    self.send_header(key, str(value))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

        def log_message(self, *arguments: Any) -> None:
            pass

    with _QuietServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
