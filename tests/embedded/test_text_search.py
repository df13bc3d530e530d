"""Searching a large dataset in ranges of keys."""

import pytest

from tests.support import dataset, pair_row, write_jsonl
from workspace import api
from workspace.embedded import text_search
from workspace.embedded.connection import connect
from workspace.embedded.selection import select
from workspace.embedded.text import parse_query


@pytest.mark.parametrize("cores", [1, 2, 7, 40])
def test_the_ranges_find_what_one_search_does(monkeypatch, cores):
    rows = [pair_row(f"Is {number} {'odd' if number % 2 else 'even'}?") for number in range(23)]
    for name in ("first", "second"):
        api.push("pairs", write_jsonl("pairs.jsonl", rows), name=name, vectors=False)
    monkeypatch.setattr(text_search, "KEYS_FOR_ONE_CORE", 0)
    monkeypatch.setattr(text_search, "usable_cores", lambda: cores)
    home = dataset("second").home
    db = connect(home)
    keys = select(db, "SELECT n FROM ws_records WHERE d = 2 ORDER BY n")
    for word, expected in {"is": keys, "even": keys[::2], "absent": keys[:0]}.items():
        search = text_search.Search.of(db, 2, parse_query(word))
        assert search.keys_on_every_core(lambda: connect(home), keys).tolist() == expected.tolist()
        assert search.keys_on_every_core(lambda: connect(home), keys[5:-5]).tolist() == expected.tolist()
