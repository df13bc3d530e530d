"""Records that leave the work. `removals.sql` has the tables."""

import sqlite3
from collections.abc import Collection, Sequence

from workspace.embedded import bulk
from workspace.embedded.database import in_turns, scalar, transaction


def deleted(db: sqlite3.Connection, dataset_id: str | None) -> list[str]:
    """The items whose records someone deleted, and nobody has added again."""
    query = """
        SELECT item_id FROM ws_deleted_records AS gone WHERE dataset_id = ?
        AND NOT EXISTS (SELECT 1 FROM records WHERE external_id = item_id AND records.dataset_id = gone.dataset_id)
    """
    return [item_id for (item_id,) in db.execute(query, [dataset_id])]


def remove(db: sqlite3.Connection, dataset_id: str | None, item_ids: Sequence[str]) -> None:
    """Inside a transaction, delete records without that counting as anyone's decision."""
    rows = [(dataset_id, item_id) for item_id in item_ids]
    db.executemany("DELETE FROM records WHERE dataset_id = ? AND external_id = ?", rows)
    db.executemany("DELETE FROM ws_deleted_records WHERE dataset_id = ? AND item_id = ?", rows)


def withdraw(db: sqlite3.Connection, dataset_id: str | None, item_ids: Collection[str]) -> set[str]:
    """Make exactly these items the withdrawn ones, and return those whose records stay because they have answers."""
    query = """
        SELECT external_id FROM ws_withdrawn CROSS JOIN ws_records USING (n)
        CROSS JOIN records ON records.id = record_id WHERE records.dataset_id = ?
    """
    closed = {item_id for (item_id,) in db.execute(query, [dataset_id])}
    for some in in_turns(db, list(closed.difference(item_ids))):
        with transaction(db):
            for record_id in bulk.record_ids(db, dataset_id, some).values():
                db.execute("DELETE FROM ws_withdrawn WHERE n = ?", [_key(db, record_id)])
                update_status(db, record_id)
    kept = closed.intersection(item_ids)
    for some in in_turns(db, list(set(item_ids) - closed)):
        # In one transaction, so that no answer can arrive between looking and deleting.
        with transaction(db):
            records = bulk.record_ids(db, dataset_id, some)
            answered = {item_id for item_id, record_id in records.items() if _is_answered(db, record_id)}
            remove(db, dataset_id, list(records.keys() - answered))
            for item_id in answered:
                db.execute("INSERT INTO ws_withdrawn VALUES (?)", [_key(db, records[item_id])])
                update_status(db, records[item_id])
        kept |= answered
    return kept


def _key(db: sqlite3.Connection, record_id: str) -> int:
    return scalar(db, "SELECT n FROM ws_records WHERE record_id = ?", record_id)


def _is_answered(db: sqlite3.Connection, record_id: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM responses WHERE record_id = ?", record_id))


def update_status(db: sqlite3.Connection, record_id: str) -> None:
    query = "UPDATE records SET status = (SELECT due FROM ws_due_status WHERE record_id = ?1) WHERE id = ?1"
    db.execute(query, [record_id])
