"""Bringing a side table that has a row for some records into line, with only the writes that it takes."""

import sqlite3
from collections.abc import Callable, Mapping
from typing import Any

from workspace.embedded.database import in_turns, transaction

Rows = Mapping[str, tuple[Any, ...]]


def replace_rows(
    db: sqlite3.Connection,
    table: str,
    insertion: str,
    current: Rows,
    wanted: Rows,
    after_each: Callable[[str], object] = lambda record_id: None,
) -> None:
    """Rows are by record id. `insertion` takes a row's values and then that id, and `after_each` is in its commit."""
    changed = [record_id for record_id in {**current, **wanted} if current.get(record_id) != wanted.get(record_id)]
    for some in in_turns(db, changed):
        with transaction(db):
            for record_id in some:
                db.execute(f"DELETE FROM {table} WHERE n = (SELECT n FROM ws_records WHERE record_id = ?)", [record_id])
                if record_id in wanted:
                    db.execute(insertion, [*wanted[record_id], record_id])
                after_each(record_id)
