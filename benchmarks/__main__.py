"""python -m benchmarks [--rows N | --file MIX.parquet] [--stock-rows N] [--only PART ...]"""

import argparse
import os
import random
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import pyarrow.parquet as pq

from benchmarks import each_command, lead_page, peers, stock
from benchmarks.measure import CROWD_SECONDS, TEAM, command, crowd, p95, peak_megabytes, seconds, show, start, team
from benchmarks.pages import REQUESTS, measure_pages
from harness import browser, servers
from harness.annotator import Annotator
from harness.inputs import mix_rows, write_mix
from workspace import api
from workspace.formats import FORMATS
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.lead.stored_figures import LARGE_ITEMS, stored_figures

NAME = "vision-mix"
KEY_PRESSES = 60


@dataclass
class Bench:
    file: Path
    rows: int
    stock_rows: int
    folder: Path

    @property
    def home(self) -> Path:
        return self.folder / "home"

    def per_row(self, work: str, *arguments: object) -> float:
        run = command(self.home, *arguments)
        show(work, f"{run}, {self.rows / run.seconds:,.0f} rows/s")
        return run.seconds

    def words(self) -> list[str]:
        """To search for, each as often as the answers use it."""
        return [word for _, _, answers in stock.pairs(self.file, 50) for word in answers[0].split() if word.isalpha()]


def push(bench: Bench) -> None:
    arguments = "push", NAME, bench.file, "--limit", bench.rows
    first = bench.per_row("push without vectors", *arguments, "--no-vectors")
    again = command(bench.home, *arguments, "--no-vectors")
    show("the same push again", f"{again}, 1/{first / again.seconds:.1f} of the first")
    show("--help", command(bench.home, "--help"))
    show("status", command(bench.home, "status"))


def vectors(bench: Bench) -> None:
    bench.per_row("adding vectors and categories", "push", NAME)


def export(bench: Bench) -> None:
    for name in FORMATS:
        bench.per_row(f"export {name}", "export", NAME, bench.folder / "out", "--format", name)
        shutil.rmtree(bench.folder / "out")


def part(bench: Bench) -> None:
    """An export of the first 3% of the rows, and its `diff` with that of all."""
    whole, some = bench.folder / "whole", bench.folder / "some"
    for_all = command(bench.home, "export", NAME, whole)
    for_some = command(bench.home, "export", NAME, some, "--where", f"id<{round(0.03 * bench.rows)}")
    show("export of a 3% slice", f"{for_some}, 1/{for_all.seconds / for_some.seconds:.1f} of {for_all}")
    show(
        "diff",
        f"{command(bench.home, 'diff', whole, some)}; from Python {seconds(lambda: api.diff(whole, some)):.2f} s",
    )
    for folder in (whole, some):
        shutil.rmtree(folder)


def commands(bench: Bench) -> None:
    """In a copy of the home, since it adds answers."""
    shutil.copytree(bench.home, home := bench.folder / "worked-on")
    each_command.measure(home, NAME, bench.folder / "files")
    for made in (home, bench.folder / "files"):
        shutil.rmtree(made)


def serve(bench: Bench) -> None:
    began = time.perf_counter()
    with servers.ours(bench.home) as server:
        show("server start", f"{time.perf_counter() - began:.1f} s, {peak_megabytes(server.process.pid):.0f} MB")
        rng = random.Random(0)
        people = team(server, bench.home, NAME)

        person, records = people[0], people[0].page(limit=100)
        measure_pages(person, bench.words())

        def similar() -> None:
            record = rng.choice(records)["id"]
            person.http.get(f"/records/{record}").raise_for_status()
            person.page(limit=50, query={"vector": {"name": "preferred-answer-vector", "record_id": record}})

        if records and api.status(NAME, home=bench.home)[0].has_vectors:
            durations = [seconds(similar) for _ in range(REQUESTS)]
            show("find similar", f"p95 {p95(durations):.0f} ms, slowest {1000 * max(durations):.0f} ms")
        show(f"{TEAM} annotators, submit", crowd(people, CROWD_SECONDS, checks_in=True))
        show("server's peak memory", f"{peak_megabytes(server.process.pid):.0f} MB")

        pushing = start(bench.home, "push", NAME, bench.file, "--name", "second", "--no-vectors", "--limit", 40_000)
        servers.wait_until(lambda: any(s.records for s in api.status(home=bench.home) if s.name == "second"), pushing)
        show("the same crowd while a push writes", crowd(people, CROWD_SECONDS, checks_in=True))
        pushing.wait()
        count = min(bench.rows, bench.stock_rows)
        elapsed = seconds(lambda: stock.push(server, f"sdk-{time.time_ns()}", bench.file, count, vectors=False))
        show("the stock SDK against our server", f"{count / elapsed:.0f} rows/s")
    api.delete("second", home=bench.home)


def lead(bench: Bench) -> None:
    with servers.ours(bench.home) as server:
        people, dataset = team(server, bench.home, NAME), Dataset.open(Home(bench.home), NAME)
        if dataset.manifest.items >= LARGE_ITEMS:  # the server works them out after a push
            waited = seconds(lambda: servers.wait_until(lambda: bool(stored_figures(dataset)), server.process))
            show("from the server's start to its first figures", f"{waited:.0f} s")
        lead_page.measure(server, Home(bench.home).credentials.password, NAME, people, bench.words())


def keys(bench: Bench) -> None:
    with servers.ours(bench.home) as server, browser.chromium() as chromium:
        page = browser.signed_in(chromium, server.url, "owner", Home(bench.home).credentials.password)
        browser.open_dataset(page, server.url, server.dataset_id(NAME))
        shown = """number => document.querySelector('[aria-label="Current Record"]').innerText == number
            && document.querySelector('.markdown-render img')?.complete && document.querySelector('input:focus')
            && !document.querySelector('.ws-busy')"""
        durations = []
        for number in range(2, 2 + min(KEY_PRESSES, bench.rows - 1)):
            page.wait_for_timeout(300)
            began = time.perf_counter()
            page.keyboard.press("5")
            while not page.evaluate(shown, number) and time.perf_counter() < began + 5:
                time.sleep(0.005)
            durations.append(time.perf_counter() - began)
    show("key press to next picture", f"p95 {p95(durations):.0f} ms, slowest {1000 * max(durations):.0f} ms")


def first_answer(bench: Bench) -> None:
    """In a home of its own. The push is broken off there."""
    home, port = bench.folder / "fresh", servers.free_port()
    began, process = time.perf_counter(), start(home, "push", NAME, bench.file, "--serve", "--port", port)
    try:
        url = f"http://127.0.0.1:{port}"
        servers.wait_until(lambda: httpx.get(url).is_success, process, seconds=900)
        login = Home(home).credentials
        person = Annotator(url, servers.Server(url, login.api_key, process).dataset_id(NAME), "owner", login.password)
        servers.wait_until(person.next, process)
        person.answer(person.fetched[0], {"preference": "a"}).raise_for_status()
        show("from `push --serve` to the first answer", f"{time.perf_counter() - began:.0f} s")
    finally:
        servers.kill(process)
    shutil.rmtree(home)


def baseline(bench: Bench) -> None:
    count, datasets = min(bench.rows, bench.stock_rows), []
    with servers.stock() as server:
        stock.push(server, "warm-up", bench.file, 100, vectors=False)
        for name, with_vectors in (("without vectors", False), ("with vectors", True)):
            began = time.perf_counter()
            datasets.append(stock.push(server, name, bench.file, count, with_vectors))
            show(f"stock: push {name}", f"{count / (time.perf_counter() - began):.1f} rows/s")
        elapsed = seconds(lambda: datasets[0].records.to_datasets().to_parquet(bench.folder / "stock.parquet"))
        show("stock: export", f"{count / elapsed:.1f} rows/s")
        os.environ.update(ARGILLA_API_URL=server.url, ARGILLA_API_KEY=server.api_key)
        home = bench.folder / "remote"  # through Python, as the SDK is, so that neither pays for its imports
        elapsed = seconds(lambda: api.push(NAME, bench.file, limit=count, remote=True, vectors=False, home=home))
        show("our push --remote to stock, without vectors", f"{count / elapsed:.1f} rows/s")
        show(f"stock: {TEAM} annotators", crowd(stock.annotators(server, "without vectors", TEAM), CROWD_SECONDS))


def others(bench: Bench) -> None:
    """The peers that are installed, and a copy of the file with Arrow, which no export can beat."""
    for peer in peers.installed():
        for work, elapsed in peers.run(peer, bench.file, bench.rows, bench.folder / "peer").items():
            show(f"{peer}: {work}", f"{elapsed:.2f} s")
        shutil.rmtree(bench.folder / "peer")
    show("a plain Arrow copy", f"{seconds(lambda: _copy(bench.file, bench.folder / 'copy.parquet')):.2f} s")
    (bench.folder / "copy.parquet").unlink()


def _copy(file: Path, to: Path) -> None:
    with pq.ParquetFile(file) as source, pq.ParquetWriter(to, source.schema_arrow) as copy:
        for batch in source.iter_batches(1000):
            copy.write_batch(batch)


_IN_ORDER = push, vectors, export, part, commands, keys, serve, lead, first_answer, baseline, others
PARTS = {function.__name__: function for function in _IN_ORDER}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--file", type=Path, help="a Parquet file in the mix's layout; by default one is made up")
    parser.add_argument("--rows", type=int, help="by default all of the file, or 20,000")
    parser.add_argument("--stock-rows", type=int, default=1000, help="the prefix that stock Argilla gets")
    parser.add_argument("--folder", type=Path, help="work here and keep the result, so that parts can be run again")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    if "baseline" in options.only and not servers.stock_prefix():
        parser.error(f"for the baseline, {servers.HOW_TO_INSTALL}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        file = options.file or write_mix(folder / "mix.parquet", mix_rows(options.rows or 20_000, side=448))
        bench = Bench(file, options.rows or pq.read_metadata(file).num_rows, options.stock_rows, folder)
        for name in options.only:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
