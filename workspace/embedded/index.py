"""Applying the text and vector changes that triggers have queued."""

import json
import sqlite3
from collections.abc import Mapping
from itertools import groupby

import msgspec
import numpy as np

from workspace.embedded.database import ROWS_WHEN_ALONE, insert_many, scalar, transaction
from workspace.embedded.text import TOKENIZER, visible
from workspace.model import Json

# Segments merged at a time, and the most that may wait for that. FTS5's own 4 rewrites a large index twice as often.
MERGING = {"automerge": 16, "crisismerge": 32}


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


def texts_of(fields: Json, columns: Mapping[str, Json]) -> list[str]:
    """A record's line of the text table."""
    return [visible(fields.get(name), settings) for name, settings in columns.items()]


def apply_known(db: sqlite3.Connection, d: int, texts: Mapping[str, list[str]]) -> None:
    """Apply the queued changes to these items, whose lines the caller has, without reading their records back."""
    query = """
        SELECT json_group_object(external_id, n) FROM ws_queued_text AS queued
        CROSS JOIN ws_records USING (n) CROSS JOIN records ON records.id = record_id
        WHERE queued.d = ? AND external_id NOTNULL
    """
    queued = json.loads(scalar(db, query, d))
    _replace_lines(db, d, {n: texts[item_id] for item_id, n in queued.items() if item_id in texts})


def _apply_text(db: sqlite3.Connection) -> None:
    queued = db.execute(
        """
        SELECT queued.n, queued.d, records.fields FROM ws_queued_text AS queued
        LEFT JOIN ws_records USING (n) LEFT JOIN records ON records.id = ws_records.record_id ORDER BY queued.n LIMIT ?
        """,
        [ROWS_WHEN_ALONE],
    ).fetchall()
    for d, changes in groupby(queued, key=lambda row: row[1]):
        columns = text_columns(db, d)
        _replace_lines(db, d, {n: texts_of(json.loads(fields), columns) if fields else [] for n, _, fields in changes})


def _replace_lines(db: sqlite3.Connection, d: int, lines: Mapping[int, list[str]]) -> None:
    """A deleted record's line is empty."""
    table, keys = text_table(d), str(list(lines))
    names = ", ".join(f"c{number}" for number in range(len(text_columns(db, d))))
    if not scalar(db, "SELECT 1 FROM sqlite_schema WHERE name = ?", table):
        db.execute(f'CREATE VIRTUAL TABLE {table} USING fts5({names}, tokenize = "{TOKENIZER}")')
        db.executemany(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", MERGING.items())
    # FTS5 writes out its buffer at the start of every statement, so each of these is one statement for all rows.
    db.execute(f"DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(?))", [keys])
    insert_many(db, f"{table} (rowid, {names})", [[n, *lines[n]] for n in sorted(lines) if lines[n]])
    db.execute("DELETE FROM ws_queued_text WHERE n IN (SELECT value FROM json_each(?))", [keys])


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
