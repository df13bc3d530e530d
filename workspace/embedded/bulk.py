"""Writing records straight into Argilla's tables.

Argilla's Python for each record is what makes its own bulk route slow. A test holds what this writes to what stock
Argilla would have stored.
"""

import sqlite3
from collections.abc import Iterable, Sequence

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
    return dict(db.execute(query, [as_json(list(item_ids)), dataset_id]))


def write_records(db: sqlite3.Connection, dataset_id: str | None, records: Sequence[Record]) -> None:
    moment = now()
    questions, vector_settings = (
        ids_by_name(db, dataset_id, "questions"),
        ids_by_name(db, dataset_id, "vectors_settings"),
    )
    existing = record_ids(db, dataset_id, (record.id for record in records))
    # A record deleted in Argilla since it was listed is left for the next push to add again.
    new = [record for record in records if record.fields and record.id not in existing]
    ids = existing | dict(zip((record.id for record in new), new_ids(len(new)), strict=True))
    records = [record for record in records if record.id in ids]
    insert_many(
        db,
        "records (id, external_id, dataset_id, fields, metadata, inserted_at, updated_at)",
        [
            (ids[r.id], r.id, dataset_id, as_json(r.fields), as_json(r.metadata), at, at)
            for r, at in zip(new, moments(len(new)), strict=True)
        ],
    )
    old = [record for record in records if record.id in existing]
    db.executemany(
        "UPDATE records SET fields = coalesce(?, fields), metadata = coalesce(?, metadata), updated_at = ? "
        "WHERE id = ?",
        ((_json_or_null(r.fields), _json_or_null(r.metadata), moment, ids[r.id]) for r in old),
    )
    db.executemany(
        "DELETE FROM suggestions WHERE record_id = ?", ([ids[r.id]] for r in old if r.suggestions is not None)
    )
    suggested = [(ids[r.id], questions[name], s) for r in records for name, s in (r.suggestions or {}).items()]
    insert_many(
        db,
        "suggestions (id, record_id, question_id, value, score, agent, type, inserted_at, updated_at)",
        [
            (own_id, record, question, as_json(s.value), as_json(s.score), s.agent, s.type, moment, moment)
            for own_id, (record, question, s) in zip(new_ids(len(suggested)), suggested, strict=True)
        ],
    )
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
