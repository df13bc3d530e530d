"""Writing records straight into Argilla's tables.

Argilla's Python for each record is what makes its own bulk route slow. A test holds what this writes to what stock
Argilla would have stored.
"""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from workspace.embedded import accounts
from workspace.embedded.database import as_json, insert_many, moments, new_id, new_ids, now
from workspace.model import Json, Record


def ids_by_name(db: sqlite3.Connection, dataset_id: str | None, table: str) -> dict[str, str]:
    return dict(db.execute(f"SELECT name, id FROM {table} WHERE dataset_id = ?", [dataset_id]))


def record_ids(db: sqlite3.Connection, dataset_id: str | None, item_ids: Iterable[str]) -> dict[str, str]:
    """Argilla's ids for those of the items that have records."""
    query = """
        SELECT external_id, records.id FROM json_each(?) AS wanted
        CROSS JOIN records ON external_id = wanted.value AND dataset_id = ?
    """
    return dict(db.execute(query, [as_json(sorted(item_ids)), dataset_id]))


class Inserts(NamedTuple):
    """The lines that some records add to two of Argilla's tables, and the id that each record then has."""

    records: list[tuple[Any, ...]]
    suggestions: list[tuple[Any, ...]]
    ids: dict[str, str]


def inserts_for(
    dataset_id: str | None, questions: Mapping[str, str], records: Sequence[Record], existing: Mapping[str, str]
) -> Inserts:
    # A record deleted in Argilla since it was listed is left for the next push to add again.
    new = [record for record in records if record.fields and record.id not in existing]
    ids = {**existing, **dict(zip((record.id for record in new), new_ids(len(new)), strict=True))}
    new_records = [
        (ids[r.id], r.id, dataset_id, as_json(r.fields), as_json(r.metadata), at, at)
        for r, at in zip(new, moments(len(new)), strict=True)
    ]
    suggested = [
        (ids[record.id], questions[name], suggestion)
        for record in records
        if record.suggestions and record.id in ids
        for name, suggestion in record.suggestions.items()
    ]
    moment = now()
    suggestions = [
        (own_id, record, question, as_json(s.value), as_json(s.score), s.agent, s.type, moment, moment)
        for own_id, (record, question, s) in zip(new_ids(len(suggested)), suggested, strict=True)
    ]
    return Inserts(new_records, suggestions, ids)


def write_records(
    db: sqlite3.Connection, dataset_id: str | None, records: Sequence[Record], if_all_new: Inserts | None = None
) -> None:
    """Add or update records. Another thread can have worked out `if_all_new` while the database was busy."""
    existing = record_ids(db, dataset_id, [record.id for record in records])
    inserts = if_all_new
    if existing or inserts is None:
        inserts = inserts_for(dataset_id, ids_by_name(db, dataset_id, "questions"), records, existing)
    insert_many(db, "records (id, external_id, dataset_id, fields, metadata, inserted_at, updated_at)", inserts.records)
    _update(db, {existing[record.id]: record for record in records if record.id in existing})
    insert_many(
        db,
        "suggestions (id, record_id, question_id, value, score, agent, type, inserted_at, updated_at)",
        inserts.suggestions,
    )
    _write_vectors(db, dataset_id, [r for r in records if r.vectors and r.id in inserts.ids], inserts.ids)
    _write_responses(db, [r for r in records if r.responses and r.id in inserts.ids], inserts.ids)


def _update(db: sqlite3.Connection, by_id: Mapping[str, Record]) -> None:
    """Records that bring suggestions lose those that they had."""
    moment = now()
    db.executemany(
        "UPDATE records SET fields = coalesce(?, fields), metadata = coalesce(?, metadata), updated_at = ? "
        "WHERE id = ?",
        ((_json_or_null(r.fields), _json_or_null(r.metadata), moment, key) for key, r in by_id.items()),
    )
    replaced = [[key] for key, record in by_id.items() if record.suggestions is not None]
    db.executemany("DELETE FROM suggestions WHERE record_id = ?", replaced)


def _write_vectors(db: sqlite3.Connection, dataset_id: str | None, records: list[Record], ids: dict[str, str]) -> None:
    moment, vector_settings = now(), ids_by_name(db, dataset_id, "vectors_settings")
    db.executemany(
        """
        INSERT INTO vectors (id, record_id, vector_settings_id, value, inserted_at, updated_at)
        VALUES (?1, ?2, ?3, ?4, ?5, ?5)
        ON CONFLICT (record_id, vector_settings_id) DO UPDATE SET value = ?4, updated_at = ?5
        """,
        (
            (new_id(), ids[record.id], vector_settings[name], as_json(vector), moment)
            for record in records
            for name, vector in record.vectors.items()
            if name in vector_settings  # unless it was deleted in the settings page
        ),
    )


def _write_responses(db: sqlite3.Connection, records: list[Record], ids: dict[str, str]) -> None:
    moment = now()
    for response in (response for record in records for response in record.responses):
        accounts.ensure_imported_user(db, response.user_id)
        db.execute(
            """
            INSERT INTO responses (id, record_id, user_id, status, "values", inserted_at, updated_at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6)
            ON CONFLICT (record_id, user_id) DO UPDATE SET status = ?4, "values" = ?5, updated_at = ?6
            """,
            [
                new_id(),
                ids[response.item_id],
                response.user_id,
                response.status,
                as_json(response.wrapped()),
                response.at.isoformat(" ", "microseconds") if response.at else moment,
            ],
        )


def _json_or_null(value: Json | None) -> str | None:
    return None if value is None else as_json(value)
