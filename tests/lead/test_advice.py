"""The next steps and the reasons for missing figures, which the page, the report and `status` share."""

import json
import shlex
from pathlib import Path

from tests.support import answer, arena_row, dataset, items, other_side, pair_row, run, write_jsonl
from workspace import api
from workspace.model import Record
from workspace.stores import open_store


def advice(name):
    said, reported = (json.loads(run(command, name, "--json")) for command in ("status", "report"))
    assert said["next_steps"] == reported["next_steps"]
    assert all(step["command"] in run("status", name) for step in said["next_steps"])
    return [step["kind"] for step in said["next_steps"]], said


def test_following_the_next_steps_leads_from_a_push_to_a_cut():
    rows = [pair_row(f"Question {n}?", f"Yes, {n}.", f"No, {n * n}.") for n in range(80)]
    api.push("pairs", write_jsonl("a.jsonl", rows), name="my pairs", vectors=False)
    kinds, said = advice("my pairs")
    assert kinds == ["users", "audit", "push"]
    assert said["missing"]["error rate"] == "No audit has been drawn."
    assert "overlap 1" in said["missing"]["agreement"]
    run("report", "my pairs", "--out", "page.html")
    assert all(words in Path("page.html").read_text() for words in ("Draw an audit", *said["missing"].values()))

    for step in said["next_steps"][:2]:
        run(*shlex.split(step["command"])[1:])
    kinds, said = advice("my pairs")
    assert kinds[0] == "answer"
    assert "has 0 of its 40 answers" in said["missing"]["error rate"]

    draws = dataset("my pairs").signals.values("workspace:audit")
    first, *others = (item for item in items("my pairs") if item.id in draws)
    answer("my pairs", [(item.id, 0, item.labels) for item in (first, *others)])
    answer("my pairs", [(first.id, 1, {"preference": other_side(first)})])
    kinds, said = advice("my pairs")
    assert kinds[:2] == ["review", "cut"]
    assert "error rate" not in said["missing"]

    api.push(
        "pairs", write_jsonl("b.jsonl", [pair_row(f"New {n}?") for n in range(20)]), name="my pairs", vectors=False
    )
    assert advice("my pairs")[1]["next_steps"][0]["title"] == "Draw the audit again"


def test_further_votes_on_an_item_are_no_loss():
    rows = [arena_row(f"Question {n}?", judge=f"judge-{judge}") for n in range(3) for judge in range(4)]
    api.push("arena", write_jsonl("a.jsonl", rows), vectors=False)
    assert api.report("arena", "page.html")["items"] == {"all": 3, "kept": 3}
    assert "of 3 items kept, 100.0%" in Path("page.html").read_text()


def test_an_answer_on_a_record_that_no_row_has_does_not_stop_status():
    api.push("pairs", write_jsonl("a.jsonl", [pair_row("Why?")]), vectors=False)
    list(open_store(dataset("pairs")).write([[Record("stray", {"prompt": "Who?", "answers": "Nobody."})]]))
    answer("pairs", [("stray", 0, {"preference": "a"})])
    assert "Next, " in run("status", "pairs")
