"""The ASGI app, and running it."""

import asyncio
import gc
import logging
import socket
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

import uvicorn
from argilla_server.api.routes import api_v1
from argilla_server.database import async_engine
from sqlalchemy.orm import configure_mappers
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import JSONResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workspace import limits
from workspace.embedded.server import auth, pages, patches


def run(listener: socket.socket, more_routes: Sequence[BaseRoute], on_ready: Callable[[], None]) -> None:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        configure_mappers()
        gc.freeze()  # a full collection of everything imported would stall every request for 200 ms
        gc.set_threshold(700)  # Python's own, whatever the command set: short pauses matter most here
        asyncio.get_running_loop().call_soon(on_ready)
        yield
        await async_engine.dispose()

    patches.apply()
    api_v1.add_exception_handler(sqlite3.OperationalError, _storage_failed)
    routes = [
        Mount("/api/v1", GZipMiddleware(api_v1, minimum_size=4096, compresslevel=1)),
        Route("/pictures/{sha}/{token}", pages.picture),
        *more_routes,
        Route("/{name:path}", pages.ui),
    ]
    app = _with_headers(_with_size_limit(Starlette(routes=routes, lifespan=lifespan)))
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    uvicorn.Server(config).run([listener])


def _with_headers(app: ASGIApp) -> ASGIApp:
    headers = [
        (b"content-security-policy", pages.content_security_policy().encode()),
        (b"x-content-type-options", b"nosniff"),
        (b"referrer-policy", b"no-referrer"),
    ]

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                # Our script dates answers by this clock, since a browser's own can be wrong.
                clock = b"x-workspace-time", b"%d" % (time.time() * 1000)
                message["headers"] = [*message.get("headers", []), *headers, clock]
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


def _with_size_limit(app: ASGIApp) -> ASGIApp:
    """A body is parsed before its sender is checked, so only people who are signed in may send a large one."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        size = int(headers.get("content-length", 0))
        if "transfer-encoding" in headers:
            await _refusal(411, "Send the request with a Content-Length.")(scope, receive, send)
        elif size > limits.REQUEST_BYTES:
            mebibytes = limits.REQUEST_BYTES // limits.MEBIBYTE
            await _refusal(413, f"A request can have at most {mebibytes} MiB. Send smaller batches.")(
                scope, receive, send
            )
        elif size > limits.SIGNED_OUT_REQUEST_BYTES and not auth.identify(headers):
            await _refusal(401, "Sign in before sending a request this large.")(scope, receive, send)
        else:
            await app(scope, receive, send)

    return wrapped


def _storage_failed(request: object, error: Exception) -> JSONResponse:
    logging.getLogger("uvicorn.error").error("The database failed: %s. Check the disk's free space.", error)
    return _refusal(507, f"This was not saved: {error}. Tell whoever runs the server, then try again.")


def _refusal(status: int, detail: str) -> JSONResponse:
    return JSONResponse({"detail": detail}, status)
