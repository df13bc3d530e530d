"""Pushes that take several long transactions."""

import sqlite3

import pytest

from tests.support import dataset, pair_row, write_jsonl
from workspace import api
from workspace.embedded import bulk, loading, text_search
from workspace.home import Home
from workspace.stores import open_store
from workspace.sync import publish


@pytest.fixture
def source(monkeypatch):
    monkeypatch.setattr(publish, "BATCH_ITEMS", 4)
    monkeypatch.setattr(loading, "FEWEST_ROWS", 10)
    return write_jsonl("pairs.jsonl", [pair_row(f"What is word{number}?") for number in range(50)])


def before_each_batch(monkeypatch, action):
    write, calls = bulk.write_records, []

    def spying(*arguments):
        calls.append(api.status("pairs")[0].records)
        action(len(calls))
        write(*arguments)

    monkeypatch.setattr(bulk, "write_records", spying)
    return calls


def assert_whole():
    store = open_store(dataset("pairs"))
    found = [len(text_search.matching(store.db, store.locate(), words)) for words in ("what", "word49")]
    assert (store.count(), len(dataset("pairs").records), found) == (50, 50, [50, 1])


@pytest.mark.parametrize("batch", [2, 5, 13])
def test_a_failure_keeps_what_was_committed_and_the_next_push_adds_the_rest(source, monkeypatch, batch):
    def fail(number):
        if number == batch:
            raise sqlite3.OperationalError("disk I/O error")

    committed = before_each_batch(monkeypatch, fail)
    with pytest.raises(Exception, match="disk I/O error"):
        api.push("pairs", source, vectors=False)
    assert api.status("pairs")[0].records == committed[-1] == (batch - 1) // 3 * 12
    api.push("pairs", source, vectors=False)
    assert_whole()


def test_once_a_server_starts_each_batch_is_committed(source, monkeypatch, home):
    lock = Home(home).lock("serve")
    committed = before_each_batch(monkeypatch, lambda number: number == 2 and lock.acquire())
    assert api.push("pairs", source, vectors=False).added == 50
    assert committed[:5] == [0, 0, 8, 12, 16]
    assert_whole()


def test_batches_that_were_prepared_when_someone_came_are_written_in_short_turns(source, monkeypatch):
    answers = iter([False, True])
    monkeypatch.setattr(loading, "are_people_working", lambda db: next(answers))
    committed = before_each_batch(monkeypatch, lambda number: None)
    assert api.push("pairs", source, vectors=False).added == 50
    assert committed == [0, 0, 0, *range(12, 50, 4)]
    assert_whole()


def test_long_rows_are_written_in_smaller_batches(source, monkeypatch):
    monkeypatch.setattr(loading, "BATCH_CHARACTERS", 1)
    batches = before_each_batch(monkeypatch, lambda number: None)
    assert api.push("pairs", source, vectors=False).added == len(batches) == 50
    assert_whole()
