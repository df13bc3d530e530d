"""Writing many records while nobody is working: SQLite takes one batch while the caller makes the next.

Item ids are random, so every commit rewrites most of the index on them. Transactions therefore grow with the dataset,
which keeps the time for a row level. While a server runs, someone may come at any moment, and each batch is committed.
"""

import sqlite3
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from workspace.embedded import bulk, index
from workspace.embedded.database import PAUSE_SECONDS, are_people_working, transaction
from workspace.home import Home
from workspace.model import Record

FEWEST_ROWS, MOST_ROWS = 10_000, 100_000
GROWTH = 0.1  # of the rows written so far


class Loader:
    def __init__(self, home: Home, db: sqlite3.Connection, dataset_id: str | None, d: int) -> None:
        self._home = home
        self._db = db
        self._dataset_id = dataset_id
        self._d = d
        self._columns = index.text_columns(db, d)
        self._is_alone = not are_people_working(db)
        self._transaction = ExitStack()
        self._uncommitted: list[str] = []
        self._committed = 0

    def load(self, batches: Iterator[list[Record]]) -> Iterator[list[str]]:
        """Yield the ids of each commit. Once someone comes to work, the rest of the batches is left to the caller."""
        writing: Future[list[str]] | None = None
        with _switching_quickly(), self._transaction, ThreadPoolExecutor(1) as writer:
            while self._is_alone and (batch := next(batches, None)):
                texts = {record.id: index.texts_of(record.fields, self._columns) for record in batch if record.fields}
                committed = writing.result() if writing else []
                writing = writer.submit(self._write, batch, texts)
                if committed:
                    yield committed
            committed = writing.result() if writing else []
        self._db.execute("PRAGMA shrink_memory")
        if rest := committed + self._uncommitted:
            yield rest

    def _write(self, records: list[Record], texts: dict[str, list[str]]) -> list[str]:
        if not self._db.in_transaction:
            self._transaction.enter_context(transaction(self._db))
        bulk.write_records(self._db, self._dataset_id, records)
        index.apply_known(self._db, self._d, texts)
        index.apply_some(self._db)
        self._uncommitted += [record.id for record in records]
        size = min(max(FEWEST_ROWS, GROWTH * self._committed), MOST_ROWS)
        return self._commit() if len(self._uncommitted) >= size or self._home.is_locked("serve") else []

    def _commit(self) -> list[str]:
        self._transaction.close()
        time.sleep(PAUSE_SECONDS)
        committed, self._uncommitted = self._uncommitted, []
        self._committed += len(committed)
        self._is_alone = not are_people_working(self._db)
        return committed


@contextmanager
def _switching_quickly() -> Iterator[None]:
    """After each statement the writer waits for the GIL, by default for 5 ms."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
