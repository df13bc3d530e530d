"""A lead's commands in the order of the job, each as a command and then from Python, on as much new work."""

import json
import os
import random
import shutil
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from benchmarks.measure import command, seconds, show
from harness.stand_in import http_server
from workspace import api
from workspace.embedded.store import LocalStore
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.model import PREFERENCE, Record, Response
from workspace.stores import open_store

AUDITED = 20  # of each origin
MOST_ANSWERED = 2000
ASKED_OF_A_MODEL = 100


class Job:
    def __init__(self, home: Path, name: str, folder: Path) -> None:
        self._home = home
        self._name = name
        self._folder = folder

    def before_answers(self) -> None:
        home, name, scores = self._home, self._name, self._folder / "scores.csv"
        self._both("check", ["check", name], lambda: api.check(name, home=home))
        self._report("report, before any answer")
        self._both("audit", ["audit", name, "--size", AUDITED], lambda: api.audit(name, 2 * AUDITED, home=home))
        show("the first `table`, which fits the risk", f"{seconds(lambda: api.table(name, home=home)):.2f} s")
        show("table", f"from Python {seconds(lambda: api.table(name, home=home)):.2f} s")
        table = pd.DataFrame({"item_id": self._dataset().items.ids})
        table["score"] = [random.Random(item_id).random() for item_id in table["item_id"]]
        table.to_csv(scores, index=False)
        self._both(
            "signal, for every row",
            ["signal", name, scores, "--on", "item_id"],
            lambda: api.add_signals(name, table.assign(score=1 - table["score"]), on="item_id", home=home),
        )
        self._both("users add", ["users", "add", "first"], lambda: api.add_users("second", home=home))
        self._both(
            "assign, a tenth of the rows",
            ["assign", name, "first", "--where", "score<0.1"],
            lambda: api.assign(name, "second", ["score>0.9"], home=home),
        )
        self._both(
            "override of every row; its undoing",
            ["override", name, "--fate", "kept", "--drop"],
            lambda: api.undo_override(name, home=home),
        )

    def answer(self) -> None:
        """Two simulated people answer the front of the queue, and each agrees with the source nine times in ten."""
        dataset, rng = self._dataset(), random.Random(0)
        store, items = open_store(dataset), dataset.items
        assert isinstance(store, LocalStore)
        people = [key for (key,) in store.db.execute("SELECT id FROM users WHERE role = 'annotator'")][-2:]
        records = []
        for item_id in store.front_of_queue()[: min(MOST_ANSWERED, len(items) // 2)]:
            source = items.labels[items.position[item_id]][PREFERENCE]
            choices = [source if rng.random() < 0.8 else rng.choice("ab") for _ in people]
            answers = zip(people, choices, strict=True)
            responses = [Response(item_id, person, "submitted", {PREFERENCE: choice}) for person, choice in answers]
            records.append(Record(item_id, responses=responses))
        show("items answered", sum(len(written.ids) for written in store.write([records])))

    def after_answers(self) -> None:
        home, name, out = self._home, self._name, self._folder / "out"
        self._report("report, with answers")
        self._both("status", ["status", name], lambda: api.next_steps(name, home=home))
        self._both("review", ["review", name], lambda: api.review(name, home=home))
        self._both(
            "users exclude; include", ["users", "exclude", "first"], lambda: api.include_users("first", home=home)
        )
        self._both(
            "export --keep 0.7; --max-error",
            ["export", name, out, "--keep", 0.7, "--balance", "origin"],
            lambda: api.export(name, out, max_error=0.5, overwrite=True, home=home),
        )
        shutil.rmtree(out)
        self._both(
            "starting hidden checks; ending them",
            ["push", name, "--hidden-checks", 0.05, "--no-vectors"],
            lambda: api.push(name, hidden_checks=0, vectors=False, home=home),
        )

    def suggest(self) -> None:
        """The stand-in for a model answers at once, so this is our own part of the time."""
        home, name = self._home, self._name
        message = {"role": "assistant", "content": json.dumps({"reasoning": "", PREFERENCE: "a"})}
        reply = {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}
        with http_server(lambda request, body: (200, reply, {})) as url:
            os.environ.update(OPENAI_BASE_URL=f"{url}/v1", OPENAI_API_KEY="none")
            self._both(
                f"suggest, on {ASKED_OF_A_MODEL} items",
                ["suggest", name, "--model", "one", "--limit", ASKED_OF_A_MODEL, "--yes"],
                lambda: api.suggest(name, "other", limit=ASKED_OF_A_MODEL, confirm=lambda plan: True, home=home),
            )

    def put_away(self) -> None:
        home, name, file, other = self._home, self._name, self._folder / "backup.zip", self._folder / "restored"
        self._both("backup", ["backup", file], lambda: api.backup(file, overwrite=True, home=home))
        self._both(
            "restore", ["restore", file, "--overwrite", "--destroy-answers"], lambda: api.restore(file, home=other)
        )
        self._both(
            "delete", ["delete", name, "--destroy-answers"], lambda: api.delete(name, destroy_answers=True, home=other)
        )

    def _report(self, work: str) -> None:
        page = self._folder / "report.html"
        self._both(work, ["report", self._name, "--out", page], lambda: api.report(self._name, page, home=self._home))

    def _both(self, work: str, arguments: list[object], call: Callable[[], object]) -> None:
        show(work, f"{command(self._home, *arguments)}; from Python {seconds(call):.2f} s")

    def _dataset(self) -> Dataset:
        return Dataset.open(Home(self._home), self._name)


def measure(home: Path, name: str, folder: Path) -> None:
    folder.mkdir()
    job = Job(home, name, folder)
    for step in (job.before_answers, job.answer, job.after_answers, job.suggest, job.put_away):
        step()
