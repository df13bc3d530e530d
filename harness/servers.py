"""Starting real servers on loopback: ours, and stock Argilla with its services."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import psutil

STOCK_KEY = "stock-owner-key"
HOW_TO_INSTALL = "set STOCK_PREFIX to a conda-forge environment with opensearch, valkey-server and postgresql"


@dataclass
class Server:
    url: str
    api_key: str
    process: subprocess.Popen[bytes]

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=f"{self.url}/api/v1", headers={"X-Argilla-Api-Key": self.api_key}, timeout=120)

    def dataset_id(self, name: str) -> str:
        with self.client() as client:
            return client.get("/me/datasets", params={"name": name}).json()["items"][0]["id"]

    def kill(self) -> None:
        kill(self.process)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def kill(process: subprocess.Popen[bytes]) -> None:
    """End a process that we started, and its children, as a crash would."""
    with suppress(psutil.NoSuchProcess):
        for member in (
            [process, *psutil.Process(process.pid).children(recursive=True)] if process.poll() is None else []
        ):
            with suppress(psutil.NoSuchProcess):
                member.send_signal(signal.SIGKILL)
    process.wait()


def wait_until(is_ready: Callable[[], object], process: subprocess.Popen[bytes], seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError, OSError):
            if is_ready():
                return
        time.sleep(0.05)
    kill(process)
    raise RuntimeError(f"{process.args!r} did not start")


def start_ours(home: Path, port: int | None = None, python: str | Path = sys.executable, **popen: Any) -> Server:
    port = port or free_port()
    environment = os.environ | {"WORKSPACE_HOME": str(home)} | popen.pop("env", {})
    command = [str(python), "-m", "workspace", "serve", "--port", str(port)]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, **popen)
    url = f"http://127.0.0.1:{port}"
    wait_until(lambda: httpx.get(f"{url}/api/v1/version", timeout=60).is_success, process)
    return Server(url, json.loads((home / "credentials.json").read_bytes())["api_key"], process)


@contextmanager
def ours(home: Path, **options: Any) -> Iterator[Server]:
    server = start_ours(home, **options)
    try:
        yield server
    finally:
        server.kill()


def stock_prefix() -> Path | None:
    prefix = Path(os.environ.get("STOCK_PREFIX", "/nowhere"))
    return prefix if (prefix / "bin" / "opensearch").exists() else None


@contextmanager
def stock(postgres: bool = False) -> Iterator[Server]:
    """Stock Argilla and its worker on OpenSearch and Valkey, with SQLite or PostgreSQL."""
    prefix = stock_prefix()
    if prefix is None:
        raise RuntimeError(f"Stock Argilla's services are not installed: {HOW_TO_INSTALL}.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stock-")))
        log = stack.enter_context((folder / "log").open("wb"))
        stack.push(lambda kind, error, trace: error and error.add_note((folder / "log").read_text()[-3000:]))
        # OpenSearch and PostgreSQL refuse to run as root.
        unprivileged: dict[str, Any] = {"user": "nobody"} if os.geteuid() == 0 else {}

        def start(command: Sequence[object], **popen: Any) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=folder, **popen)
            stack.callback(kill, process)
            return process

        search_port, transport_port, valkey_port, postgres_port, port = (free_port() for _ in range(5))
        search = shutil.copytree(prefix / "libexec" / "opensearch", folder / "opensearch")
        (search / "plugins").mkdir(exist_ok=True)
        for path in [folder, *folder.rglob("*")] if unprivileged else []:
            shutil.chown(path, "nobody")
        options = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": search_port,
            "transport.port": transport_port,
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        java = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib" / "jvm"),
            "OPENSEARCH_TMPDIR": str(folder),
        }
        engine = start(
            [search / "bin/opensearch", *(f"-E{k}={v}" for k, v in options.items())], env=java, **unprivileged
        )
        start([prefix / "bin/valkey-server", "--bind", "127.0.0.1", "--port", valkey_port, "--save", ""])
        environment = os.environ | {
            "ARGILLA_HOME_PATH": str(folder),
            "ARGILLA_SEARCH_ENGINE": "opensearch",
            "ARGILLA_ELASTICSEARCH": f"http://127.0.0.1:{search_port}",
            "ARGILLA_REDIS_URL": f"redis://127.0.0.1:{valkey_port}/0",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "TMPDIR": str(folder),
        }
        if postgres:
            start(
                [prefix / "bin/initdb", "-U", "argilla", "-A", "trust", "-E", "UTF8", "postgres"], **unprivileged
            ).wait()
            database = start(
                [prefix / "bin/postgres", "-D", "postgres", "-p", postgres_port, "-k", folder], **unprivileged
            )
            probe = [str(prefix / "bin/pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(postgres_port)]
            wait_until(lambda: subprocess.run(probe).returncode == 0, database)
            environment["ARGILLA_DATABASE_URL"] = f"postgresql+asyncpg://argilla@127.0.0.1:{postgres_port}/postgres"
        wait_until(lambda: httpx.get(environment["ARGILLA_ELASTICSEARCH"]).is_success, engine)
        launcher = [sys.executable, Path(__file__).with_name("stock_server.py")]
        server = start([*launcher, port, STOCK_KEY], env=environment)
        start([*launcher, "worker"], env=environment)
        wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/api/v1/version").is_success, server)
        yield Server(f"http://127.0.0.1:{port}", STOCK_KEY, server)
