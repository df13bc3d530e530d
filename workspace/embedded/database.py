"""Transactions and small statements on Argilla's SQLite database."""

import itertools
import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
import numpy as np

from workspace.home.connections import LOCK_WAIT_SECONDS
from workspace.model.basics import batched

T = TypeVar("T")

ACTIVE_SECONDS = 600
ROWS_WHEN_ALONE = 500
ROWS_BESIDE_PEOPLE = 40
PAUSE_SECONDS = 0.002  # between transactions, which lets a waiting writer in
MOST_PARAMETERS = 32_000

_writers = threading.Lock()
_ticks = itertools.count()


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    with _writers:
        _begin(db)
        with db:
            yield


def _begin(db: sqlite3.Connection) -> None:
    """SQLite's own wait backs off to 100 ms, and so sleeps through the gaps that a bulk writer leaves."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    db.execute("PRAGMA busy_timeout = 0")
    try:
        while True:
            try:
                db.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
    finally:
        db.execute(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000}")


def are_people_working(db: sqlite3.Connection) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM ws_visits WHERE seen > ?", time.time() - ACTIVE_SECONDS))


def in_turns(db: sqlite3.Connection, things: Sequence[T], when_alone: int = ROWS_WHEN_ALONE) -> Iterator[Sequence[T]]:
    """Slices for one transaction each. While people are working they are small, with a pause after each."""
    start = 0
    while start < len(things):
        busy = are_people_working(db)
        size, began = ROWS_BESIDE_PEOPLE if busy else when_alone, time.monotonic()
        yield things[start : start + size]
        start += size
        time.sleep(min(time.monotonic() - began, 0.05) if busy else PAUSE_SECONDS)


def scalar(db: sqlite3.Connection, query: str, *parameters: Any) -> Any:
    row = db.execute(query, parameters).fetchone()
    return row[0] if row else None


def insert(db: sqlite3.Connection, table: str, **values: Any) -> str:
    """Add a row to one of Argilla's tables, and return its id."""
    moment = now()
    row = {"id": new_id(), "inserted_at": moment, "updated_at": moment} | values
    columns = ", ".join(f'"{name}"' for name in row)
    db.execute(f"INSERT INTO {table} ({columns}) VALUES ({', '.join('?' * len(row))})", _cells(row.values()))
    return row["id"]


def insert_many(db: sqlite3.Connection, into: str, rows: Sequence[Sequence[Any]]) -> None:
    """In few statements. `executemany` takes the GIL back after each row, and so waits on any other thread."""
    for some in batched(rows, MOST_PARAMETERS // len(rows[0])) if rows else ():
        placeholders = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        db.execute(f"INSERT INTO {into} VALUES {placeholders}", list(itertools.chain.from_iterable(some)))


def update(db: sqlite3.Connection, table: str, row_id: str, **values: Any) -> None:
    row = values | {"updated_at": now()}
    assignments = ", ".join(f'"{name}" = ?' for name in row)
    db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", [*_cells(row.values()), row_id])


def new_ids(count: int) -> list[str]:
    """UUIDs that start with the time and a count, so that bulk inserts append to Argilla's indexes."""
    start, random = f"{time.time_ns() // 1_000_000:012x}4", os.urandom(8 * count).hex()
    return [f"{start}{next(_ticks) % 4096:03x}a{random[at + 1 : at + 16]}" for at in range(0, len(random), 16)]


def new_id() -> str:
    return new_ids(1)[0]


def now() -> str:
    return moments(1)[0]


def moments(count: int) -> list[str]:
    """From now on, a microsecond apart, as Argilla stores times."""
    times = np.datetime64(time.time_ns() // 1000, "us") + np.arange(count)
    return [moment.replace("T", " ") for moment in np.datetime_as_string(times).tolist()]


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _cells(values: Iterable[Any]) -> list[Any]:
    return [as_json(value) if isinstance(value, dict | list) else value for value in values]
