"""Timing commands and requests."""

import math
import os
import random
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from harness.annotator import Annotator
from harness.servers import Server
from workspace import api

TEAM = 50
CROWD_SECONDS = 20


class Run(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def show(work: str, figure: object) -> None:
    print(f"| {work} | {figure} |", flush=True)


def start(home: Path, *arguments: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "workspace", *map(str, arguments)]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, env=os.environ | {"WORKSPACE_HOME": str(home)}, stdout=quiet, stderr=quiet)


def command(home: Path, *arguments: object) -> Run:
    """Wall time of a whole command, Python's start included, and its peak memory."""
    began, process, peak = time.perf_counter(), start(home, *arguments), 0.0
    while process.poll() is None:
        peak = max(peak, peak_megabytes(process.pid))
        time.sleep(0.01)
    if process.returncode:
        raise RuntimeError(f"workspace {arguments} failed")
    return Run(time.perf_counter() - began, peak)


def peak_megabytes(pid: int) -> float:
    _, _, rest = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) / 1024 if rest else 0


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def p95(durations: Sequence[float]) -> float:
    return 1000 * float(np.quantile(durations, 0.95)) if durations else math.nan  # a small dataset runs out


def team(server: Server, home: Path, name: str) -> list[Annotator]:
    logins = api.add_users(*(f"annotator-{time.time_ns()}-{n}" for n in range(TEAM)), home=home)
    return [Annotator(server.url, server.dataset_id(name), *login) for login in logins.items()]


def crowd(people: Sequence[Annotator], duration: float, checks_in: bool = False) -> str:
    """Everyone answers a second after their last answer. Times each submit, alone and with its two progress calls."""
    submits, durations, errors, ready = [], [], [], threading.Barrier(len(people))

    def work(person: Annotator) -> None:
        person.next()
        ready.wait()
        time.sleep(random.random())
        deadline = time.monotonic() + duration
        while time.monotonic() < deadline:
            try:
                if not (record := person.next()):
                    return
                began = time.perf_counter()
                person.answer(record, {"preference": random.choice("ab")}).raise_for_status()
                submits.append(time.perf_counter() - began)
                person.reload_progress()
                durations.append(time.perf_counter() - began)
                if checks_in:  # our page does, beside each submit; stock has no such call
                    person.check_in()
            except httpx.HTTPError as error:
                errors.append(error)
            time.sleep(1)

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(work, people))
    figures = f"p95 {p95(submits):.0f} ms, and {p95(durations):.0f} ms with progress"
    return f"{figures}, over {len(durations)} answers, {len(errors)} errors"
