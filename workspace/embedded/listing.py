"""Reading what is in Argilla's tables, for datasets that we did not write."""

import json
import sqlite3
from collections.abc import Iterator

from workspace.model import Json

BATCH_RECORDS = 500


def datasets(db: sqlite3.Connection) -> list[tuple[str, str, str]]:
    """The id, name and workspace of each published dataset."""
    query = """
        SELECT datasets.id, datasets.name, workspaces.name FROM datasets JOIN workspaces ON workspaces.id = workspace_id
        WHERE status = 'ready' ORDER BY datasets.name
    """
    return db.execute(query).fetchall()


def records(db: sqlite3.Connection, dataset_id: str | None) -> Iterator[list[Json]]:
    """Batches of records as `to_disk` writes them, without their responses."""
    query = """
        SELECT coalesce(external_id, id), fields, metadata,
            (SELECT json_group_object(name, json_object('value', json(value), 'agent', agent, 'score', json(score)))
             FROM suggestions JOIN questions ON questions.id = question_id WHERE record_id = records.id),
            (SELECT json_group_object(name, value) FROM vectors
             JOIN vectors_settings ON vectors_settings.id = vector_settings_id WHERE record_id = records.id)
        FROM records WHERE dataset_id = ? ORDER BY inserted_at, rowid
    """
    cursor = db.execute(query, [dataset_id])
    while batch := cursor.fetchmany(BATCH_RECORDS):
        yield [_as_exported(*record) for record in batch]


def _as_exported(identity: str, fields: str, metadata: str | None, suggestions: str, vectors: str) -> Json:
    return {
        "id": identity,
        "fields": json.loads(fields),
        "metadata": json.loads(metadata or "null"),
        "suggestions": json.loads(suggestions),
        "vectors": {name: json.loads(vector) for name, vector in json.loads(vectors).items()},
    }
