"""The lead's page while a team works: how long its views take, and what they cost the annotators."""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.measure import crowd, p95, peak_megabytes, seconds, show
from harness import browser
from harness.annotator import Annotator
from harness.servers import Server

CROWD_SECONDS, PAUSE_SECONDS = 60, 0.7


def measure(server: Server, password: str, name: str, people: Sequence[Annotator], words: Sequence[str]) -> None:
    with browser.chromium() as chromium:
        page = browser.signed_in(chromium, server.url, "owner", password)
        page.goto("about:blank")
        for visit in ("the first", "a later"):
            elapsed = seconds(lambda: _open(page, f"{server.url}/lead?dataset={name}", ".cards"))
            show(f"the overview in Chromium, at {visit} visit", f"{elapsed:.2f} s")
        page.locator(".behind").wait_for(state="detached", timeout=600_000)
        elapsed = seconds(lambda: _open(page, f"{server.url}/lead?dataset={name}&view=rows", "article"))
        show("the rows in Chromium", f"{elapsed:.2f} s")

    durations: dict[str, list[float]] = defaultdict(list)
    stop = threading.Event()
    lead = threading.Thread(target=_browse, args=[server, name, words, durations, stop])
    lead.start()
    show(f"{len(people)} annotators meanwhile, submit", crowd(people, CROWD_SECONDS, checks_in=True))
    stop.set()
    lead.join()
    for work, taken in durations.items():
        show(work, f"p95 {p95(taken):.0f} ms over {len(taken)}, slowest {1000 * max(taken):.0f} ms")
    show("the page's process, peak memory", f"{_desk_megabytes(server):.0f} MB")


def _open(page: Page, address: str, content: str) -> None:
    page.goto(address)
    page.locator(f"main {content}").first.wait_for(timeout=600_000)


def _browse(
    server: Server, name: str, words: Sequence[str], durations: dict[str, list[float]], stop: threading.Event
) -> None:
    """A restless lead, who looks at something else more than once a second, and now and then drops a row."""
    http, rng = server.client(), random.Random(0)

    def timed(work: str, what: str, query: dict[str, object], body: object = None) -> str:
        began = time.perf_counter()
        address = f"{server.url}/lead/data/{name}/{what}"
        reply = http.post(address, json=body) if body else http.get(address, params={k: str(query[k]) for k in query})
        durations[work].append(time.perf_counter() - began)
        time.sleep(PAUSE_SECONDS)
        return reply.raise_for_status().json()["html"]

    while not stop.is_set():
        timed("the overview", "overview", {})
        rows = timed("a page of rows", "rows", {"page": rng.randint(1, 20)})
        timed("a page of rows", "rows", {"fate": "unreviewed", "where": f"risk>={rng.randint(0, 10) / 100}"})
        timed("a page of rows", "rows", {"text": rng.choice(words)})
        item = rows.partition('data-item="')[2].partition('"')[0]
        timed("one row", "row", {"item": item})
        timed("dropping a row", "override", {}, {"decision": "drop", "items": [item]})
        timed("a page of rows", "rows", {"fate": "dropped"})
        timed("the cut", "cut", {"keep": rng.randint(10, 20) / 20})


def _desk_megabytes(server: Server) -> float:
    children = (path.read_text().split() for path in Path(f"/proc/{server.process.pid}/task").glob("*/children"))
    pids = [int(pid) for some in children for pid in some]
    return max(peak_megabytes(pid) for pid in pids if b"lead.desk" in Path(f"/proc/{pid}/cmdline").read_bytes())
