"""Writing many records while nobody is working: SQLite takes one batch while the caller makes the next.

Item ids are random, so every commit rewrites most of the index on them. Transactions therefore grow with the dataset,
which keeps the time for a row level. While a server runs, someone may come at any moment, and each batch is committed.
"""

import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import NamedTuple

from workspace.embedded import bulk, index
from workspace.embedded.database import PAUSE_SECONDS, are_people_working, scalar, transaction
from workspace.home import Home
from workspace.model import Record
from workspace.model.basics import batched
from workspace.workers import threads

FEWEST_ROWS, MOST_ROWS = 10_000, 100_000
GROWTH = 0.1  # of the rows written so far
BATCHES_AHEAD = 8  # so that neither thread waits while the other commits
BATCH_CHARACTERS = 2_000_000  # or those batches would fill the memory, where rows are long
# 64 MiB of pages. Debian's SQLite would write zeros over each segment of the text index that it has merged.
PRAGMAS = {"cache_size": -65536, "secure_delete": "FAST"}


class _Prepared(NamedTuple):
    """A batch with its Python done. The writer would do that at half speed, in turns with the caller's."""

    records: list[Record]
    inserts: bulk.Inserts
    texts: dict[str, list[str]]


class Loader:
    def __init__(self, home: Home, db: sqlite3.Connection, dataset_id: str | None, d: int) -> None:
        self._home = home
        self._db = db
        self._dataset_id = dataset_id
        self._d = d
        self._columns = index.text_columns(db, d)
        self._questions = bulk.ids_by_name(db, dataset_id, "questions")
        self._may_go_on = not are_people_working(db)
        self._transaction = ExitStack()
        self._uncommitted: list[str] = []
        self._committed = 0
        # Batches that were taken, and whose turn came after someone had come to work.
        self.left_over: list[list[Record]] = []

    def load(self, batches: Iterator[list[Record]]) -> Iterator[list[str]]:
        """Yield the ids of each commit. Once someone comes to work, the rest of the batches is left to the caller."""
        with _switching_quickly(), _tuned(self._db), self._transaction, threads(1) as writer:
            for _, committed in writer.map(self._write, self._prepared(batches), BATCHES_AHEAD):
                if committed:
                    yield committed
        if self._uncommitted:
            yield self._uncommitted

    def _prepared(self, batches: Iterator[list[Record]]) -> Iterator[tuple[None, _Prepared]]:
        while self._may_go_on and (records := next(batches, None)):
            texts = {record.id: index.texts_of(record.fields, self._columns) for record in records if record.fields}
            characters = sum(map(len, chain.from_iterable(texts.values())))
            for some in batched(records, max(1, len(records) * BATCH_CHARACTERS // max(characters, 1))):
                inserts = bulk.inserts_for(self._dataset_id, self._questions, some, existing={})
                yield None, _Prepared(some, inserts, texts)

    def _write(self, batch: _Prepared) -> list[str]:
        if not self._may_go_on:
            self.left_over.append(batch.records)
            return []
        try:
            return self._insert(batch)
        except BaseException:
            self._may_go_on = False  # the batches behind it must not commit its first half
            raise

    def _insert(self, batch: _Prepared) -> list[str]:
        if not self._db.in_transaction:
            self._transaction.enter_context(transaction(self._db))
        bulk.write_records(self._db, self._dataset_id, batch.records, batch.inserts)
        index.apply_known(self._db, self._d, batch.texts)
        index.apply_some(self._db)
        self._uncommitted += [record.id for record in batch.records]
        size = min(max(FEWEST_ROWS, GROWTH * self._committed), MOST_ROWS)
        return self._commit() if len(self._uncommitted) >= size or self._home.is_locked("serve") else []

    def _commit(self) -> list[str]:
        self._transaction.close()
        time.sleep(PAUSE_SECONDS)
        committed, self._uncommitted = self._uncommitted, []
        self._committed += len(committed)
        self._may_go_on = not are_people_working(self._db)
        return committed


@contextmanager
def _tuned(db: sqlite3.Connection) -> Iterator[None]:
    usual = {name: scalar(db, f"PRAGMA {name}") for name in PRAGMAS}
    _set_pragmas(db, PRAGMAS)
    try:
        yield
    finally:
        _set_pragmas(db, usual)


def _set_pragmas(db: sqlite3.Connection, pragmas: Mapping[str, object]) -> None:
    for name, value in pragmas.items():
        db.execute(f"PRAGMA {name} = {value}")


@contextmanager
def _switching_quickly() -> Iterator[None]:
    """After each statement the writer waits for the GIL, by default for 5 ms."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
