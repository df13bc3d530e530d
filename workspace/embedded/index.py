"""Applying the text and vector changes that triggers have queued."""

import json
import sqlite3
from itertools import groupby

import msgspec
import numpy as np

from workspace.embedded.database import ROWS_WHEN_ALONE, insert_many, scalar, transaction
from workspace.embedded.text import TOKENIZER, visible
from workspace.model import Json


def catch_up(db: sqlite3.Connection) -> None:
    while scalar(db, "SELECT EXISTS (SELECT 1 FROM ws_queued_text) OR EXISTS (SELECT 1 FROM ws_queued_vectors)"):
        with transaction(db):
            apply_some(db)


def apply_some(db: sqlite3.Connection) -> None:
    """Inside a transaction, apply about as many changes as one bulk transaction makes."""
    _apply_text(db)
    _apply_vectors(db)


def text_table(d: int) -> str:
    return f"ws_text_{d}"


def text_columns(db: sqlite3.Connection, d: int) -> dict[str, Json]:
    """Each field's settings, in the order of the text table's columns. A published dataset's fields are fixed."""
    query = "SELECT name, settings FROM fields JOIN ws_datasets USING (dataset_id) WHERE d = ? ORDER BY name"
    return {name: json.loads(settings) for name, settings in db.execute(query, [d])}


def _apply_text(db: sqlite3.Connection) -> None:
    queued = db.execute(
        """
        SELECT queued.n, queued.d, records.fields FROM ws_queued_text AS queued
        LEFT JOIN ws_records USING (n) LEFT JOIN records ON records.id = ws_records.record_id ORDER BY queued.n LIMIT ?
        """,
        [ROWS_WHEN_ALONE],
    ).fetchall()
    for d, group in groupby(queued, key=lambda row: row[1]):
        table, columns, changes = text_table(d), text_columns(db, d), list(group)
        names = ", ".join(f"c{number}" for number in range(len(columns)))
        db.execute(f'CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5({names}, tokenize = "{TOKENIZER}")')
        # FTS5 writes out its buffer at the start of every statement, so each of these is one statement for all rows.
        db.execute(
            f"DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))", [str([c[0] for c in changes])]
        )
        rows = [
            [n, *(visible(values.get(name), settings) for name, settings in columns.items())]
            for n, _, fields in changes
            if fields and (values := json.loads(fields))
        ]
        insert_many(db, f"{table} (rowid, {names})", rows)
    if queued:
        db.execute("DELETE FROM ws_queued_text WHERE n <= ?", [queued[-1][0]])


def _apply_vectors(db: sqlite3.Connection) -> None:
    queued = db.execute(
        """
        SELECT queued.vector_id, ws_records.n, ws_keys.key, vectors.value FROM ws_queued_vectors AS queued
        LEFT JOIN vectors ON vectors.id = queued.vector_id
        LEFT JOIN ws_records ON ws_records.record_id = vectors.record_id
        LEFT JOIN ws_keys ON ws_keys.owner_id = vectors.vector_settings_id ORDER BY queued.vector_id LIMIT ?
        """,
        [5 * ROWS_WHEN_ALONE],
    ).fetchall()
    db.executemany(
        "INSERT OR REPLACE INTO ws_vectors (n, key, unit) VALUES (?, ?, ?)",
        ((n, key, _unit(value)) for _, n, key, value in queued if value),
    )
    if queued:
        db.execute("DELETE FROM ws_queued_vectors WHERE vector_id <= ?", [queued[-1][0]])


def _unit(value: str) -> bytes:
    try:
        vector = np.array(msgspec.json.decode(value), np.float32)
    except msgspec.DecodeError:  # Argilla stores NaN as it is given
        vector = np.nan_to_num(np.array(json.loads(value), np.float32), posinf=0, neginf=0)
    return (vector / (np.linalg.norm(vector) or 1)).tobytes()
