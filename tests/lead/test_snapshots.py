"""What the desk keeps between requests must never outlive what it was made from."""

import pytest

from tests.support import answer, dataset, items, pair_row, write_jsonl
from workspace import api
from workspace.home import Home
from workspace.lead import desk, snapshots
from workspace.lead.messages import Request
from workspace.lead.stored_figures import stored_figures
from workspace.model import Record
from workspace.stores import open_store

ROWS = [pair_row(f"Question {n}?", f"Yes, {n}.", f"No, {n * n}.", id=n) for n in range(6)]


@pytest.fixture
def kept_snapshots():
    api.push("pairs", write_jsonl("a.jsonl", ROWS), vectors=False)
    return snapshots.Snapshots(Home())


def count(kept_snapshots, **query):
    reply = desk.answer(kept_snapshots, Request("pairs", "rows", query, visible=["pairs"]))
    assert reply.status == 200, reply.message
    return reply.html.count("<article"), reply.is_behind


def finish_rebuilding(kept_snapshots):
    with kept_snapshots._rebuilding:
        kept_snapshots._rested_at = 0


def test_a_small_dataset_shows_every_change_at_the_next_request(kept_snapshots):
    first, second, *_ = items("pairs")
    assert count(kept_snapshots, fate="kept") == (6, False)
    answer("pairs", [(first.id, 0, {"preference": "tie"})])
    assert count(kept_snapshots, reason="tie") == (1, False)
    api.override("pairs", second.id, decision="drop")
    assert count(kept_snapshots, fate="kept") == (4, False)
    for scores in ([0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 1]):
        api.add_signals("pairs", write_jsonl("s.jsonl", [{"id": n, "s": s} for n, s in enumerate(scores)]), on="id")
        assert count(kept_snapshots, where=["s=1"]) == (sum(scores), False)
    api.push("pairs", write_jsonl("a.jsonl", [*ROWS, pair_row("A zebra?")]), vectors=False)
    assert count(kept_snapshots, text="zebra") == (1, False)
    api.delete("pairs", destroy_answers=True)
    assert desk.answer(kept_snapshots, Request("pairs", "rows", {})).status == 400


def test_a_large_one_shows_the_leads_changes_at_once_and_says_when_answers_lag(kept_snapshots, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGE_ITEMS", 1)
    first, second, *_ = items("pairs")
    assert kept_snapshots.store_figures("pairs")
    answer("pairs", [(first.id, 0, {"preference": "tie"})])
    assert count(kept_snapshots, fate="kept") == (6, True)
    finish_rebuilding(kept_snapshots)
    assert count(kept_snapshots, fate="kept") == (5, False)

    dropping = Request("pairs", "override", {"decision": "drop", "items": [second.id]}, is_action=True)
    assert desk.answer(kept_snapshots, dropping).status == 200
    assert count(kept_snapshots, fate="kept")[0] == 4
    assert not kept_snapshots.store_figures("pairs")
    finish_rebuilding(kept_snapshots)
    assert stored_figures(kept_snapshots.current("pairs").dataset)["rows"]["kept"] == 4


def test_what_stops_a_large_one_being_worked_out_is_said(kept_snapshots, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGE_ITEMS", 1)
    count(kept_snapshots)
    list(open_store(dataset("pairs")).write([[Record("stray", {"prompt": "Who?", "answers": "Nobody."})]]))
    answer("pairs", [("stray", 0, {"preference": "a"})])
    count(kept_snapshots)
    finish_rebuilding(kept_snapshots)
    assert "match no row here" in desk.answer(kept_snapshots, Request("pairs", "rows", {})).message
