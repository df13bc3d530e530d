"""Notes to the lead. A person has at most one on a record, and reads only their own."""

import sqlite3
from datetime import datetime

from workspace.embedded.database import now, scalar, transaction
from workspace.model.people import Note

_ITEM = "SELECT dataset_id, coalesce(external_id, id) AS item_id FROM records WHERE id = ?1"


def own(db: sqlite3.Connection, record_id: str, user_id: str) -> str:
    query = f"SELECT text FROM ws_notes WHERE (dataset_id, item_id) = ({_ITEM}) AND user_id = ?2"
    return scalar(db, query, record_id, user_id) or ""


def save(db: sqlite3.Connection, record_id: str, user_id: str, text: str) -> None:
    """An empty text removes the note."""
    with transaction(db):
        db.execute(
            f"DELETE FROM ws_notes WHERE (dataset_id, item_id) = ({_ITEM}) AND user_id = ?2", [record_id, user_id]
        )
        if text:
            values = f"SELECT dataset_id, item_id, id, username, ?3, ?4 FROM ({_ITEM}), users WHERE id = ?2"
            db.execute(f"INSERT INTO ws_notes {values}", [record_id, user_id, text, now()])


def read(db: sqlite3.Connection, dataset_id: str | None) -> list[tuple[str, Note]]:
    """Each note with its item, oldest first."""
    query = """
        SELECT item_id, coalesce(users.username, ws_notes.username), text, at
        FROM ws_notes LEFT JOIN users ON users.id = user_id WHERE dataset_id = ? ORDER BY at
    """
    rows = db.execute(query, [dataset_id])
    return [(item_id, Note(name, text, datetime.fromisoformat(at))) for item_id, name, text, at in rows]
