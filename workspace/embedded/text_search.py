"""Finding items by the words that their records show, with the syntax of Argilla's search box."""

import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from workspace.embedded import index
from workspace.embedded.database import scalar
from workspace.embedded.selection import Keys, select, without
from workspace.embedded.text import Expression, parse_query
from workspace.errors import InputError
from workspace.workers import usable_cores

HIGHEST_KEY = 2**63 - 1
KEYS_FOR_ONE_CORE = 100_000

_searchers = ThreadPoolExecutor(usable_cores())


class Search(NamedTuple):
    """The records that hold an expression's words. Whether it is negated is for the caller to apply."""

    table: str
    match: str

    @classmethod
    def of(cls, db: sqlite3.Connection, d: int, expression: Expression, field: str | None = None) -> "Search":
        index.catch_up(db)
        if not field:
            return cls(index.text_table(d), expression.match)
        column = list(index.text_columns(db, d)).index(field)
        return cls(index.text_table(d), f"c{column} : ({expression.match})")

    def keys(self, db: sqlite3.Connection, low: int = 0, end: int = HIGHEST_KEY) -> Keys:
        query = f"SELECT rowid AS n FROM {self.table}(?) WHERE rowid >= ? AND rowid < ?"
        with _refusing_long_searches():
            return select(db, query, self.match, low, end)

    def keys_on_every_core(self, connection: Callable[[], sqlite3.Connection], dataset_keys: Keys) -> Keys:
        """A word such as "the" is in nearly every record, so each thread lists one range, on its own `connection`.

        The keys only say where to cut. The ranges cover all records, since the result is remembered for everyone.
        """
        if len(dataset_keys) < KEYS_FOR_ONE_CORE:
            return self.keys(connection())
        cuts = np.linspace(dataset_keys.min(), dataset_keys.max(), usable_cores() + 1, dtype=np.int64)[1:-1]
        edges = [0, *cuts.tolist(), HIGHEST_KEY]
        found = _searchers.map(lambda low, end: self.keys(connection(), low, end), edges, edges[1:])
        return np.concatenate(list(found))

    def scores(self, db: sqlite3.Connection) -> dict[int, float]:
        """BM25 by key, best first."""
        with _refusing_long_searches():
            return dict(db.execute(f"SELECT rowid, -rank FROM {self.table}(?) ORDER BY rank", [self.match]))


def item_ids(db: sqlite3.Connection, dataset_id: str) -> dict[int, str]:
    """The item of each record's key."""
    query = """
        SELECT n, external_id FROM records CROSS JOIN ws_records ON record_id = records.id WHERE +dataset_id = ?
    """
    return dict(db.execute(query, [dataset_id]))


def matching(db: sqlite3.Connection, dataset_id: str, words: str) -> Keys:
    """The keys of the records that match."""
    d = scalar(db, "SELECT d FROM ws_datasets WHERE dataset_id = ?", dataset_id)
    try:
        expression = parse_query(words)
        if expression is None:
            raise ValueError("A search needs a letter or a digit.")
        found = Search.of(db, d, expression).keys(db)
    except (ValueError, sqlite3.OperationalError) as error:
        raise InputError(f"Cannot search for {words[:80]!r}. {error}") from error
    return without(select(db, "SELECT n FROM ws_records WHERE d = ?", d), found) if expression.negated else found


@contextmanager
def _refusing_long_searches() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if "fts5" not in str(error).lower():
            raise
        raise ValueError("This search has too many words or brackets. Shorten it.") from error
