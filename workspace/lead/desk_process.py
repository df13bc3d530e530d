"""The server's end of the desk: starting its process, asking it one thing at a time, and ending it when idle."""

import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec

from workspace import low_priority
from workspace.home import Home
from workspace.lead.messages import Reply, Request

IDLE_SECONDS = 30 * 60
STOPPED = "The process that works out these figures stopped. Try again; the server's log may say why."


class DeskProcess:
    """It ends when its input closes, and so with the server, however that ends."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None
        self._turns = ThreadPoolExecutor(1, "desk")
        self._idle: asyncio.TimerHandle | None = None

    async def ask(self, request: Request) -> Reply:
        loop = asyncio.get_running_loop()
        if self._idle:
            self._idle.cancel()
        self._idle = loop.call_later(IDLE_SECONDS, self._turns.submit, self.stop)
        return await loop.run_in_executor(self._turns, self._exchange, request)

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()

    def _exchange(self, request: Request) -> Reply:
        if self._process is None or self._process.poll() is not None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self._process = low_priority.start("workspace.lead.desk", self._home.path, **pipes)
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._process.stdin.flush()
        if line := self._process.stdout.readline():
            return msgspec.json.decode(line, type=Reply)
        self.stop()
        return Reply(503, message=STOPPED)
