"""The store in the home's own database, whether or not the server is running."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from itertools import chain

from workspace.embedded import accounts, bulk, checks, index, notes, removals, second_opinions
from workspace.embedded.connection import connect
from workspace.embedded.database import as_json, in_turns, insert, now, scalar, transaction, update
from workspace.embedded.loading import Loader
from workspace.home import Home
from workspace.home.manifest import Location
from workspace.model import Json, Labels, Record, Response, Schema, changed_parts
from workspace.model.argilla import PART_KEYS, Written
from workspace.model.people import Check, CheckAnswer, Note

DELETED_WHEN_ALONE = 5000  # half a second, which someone who comes to work may wait once
TABLES = {
    "fields": "fields",
    "questions": "questions",
    "metadata": "metadata_properties",
    "vectors": "vectors_settings",
}


class LocalStore:
    """A `Store` that reads and writes Argilla's tables directly."""

    def __init__(self, home: Home, name: str, location: Location) -> None:
        self._home = home
        self._name = name
        self._workspace = location.workspace
        self._id = location.dataset_id

    @cached_property
    def db(self) -> sqlite3.Connection:
        db = connect(self._home)
        db.execute("PRAGMA wal_autocheckpoint = 8000")
        return db

    def locate(self) -> str | None:
        # By id first, since a dataset can be renamed in the UI.
        self._id = scalar(
            self.db,
            """
            SELECT datasets.id FROM datasets JOIN workspaces ON workspaces.id = workspace_id
            WHERE datasets.id = ?1 OR (datasets.name = ?2 AND workspaces.name = ?3) ORDER BY datasets.id IS NOT ?1
            """,
            self._id,
            self._name,
            self._workspace,
        )
        return self._id

    def created_at(self) -> datetime:
        return datetime.fromisoformat(scalar(self.db, "SELECT inserted_at FROM datasets WHERE id = ?", self._id))

    def recipe(self) -> Json | None:
        metadata = scalar(self.db, "SELECT metadata FROM datasets WHERE id = ?", self._id)
        return (json.loads(metadata or "null") or {}).get("workspace")

    def schema(self) -> Schema:
        query = "SELECT guidelines, json_extract(distribution, '$.min_submitted') FROM datasets WHERE id = ?"
        guidelines, overlap = self.db.execute(query, [self._id]).fetchone()
        parts = {kind: self._parts(kind) for kind in TABLES}
        return Schema(**parts, guidelines=checks.without_notice(guidelines), overlap=overlap, recipe=self.recipe())

    def create(self, schema: Schema) -> None:
        with transaction(self.db):
            self._id = insert(
                self.db,
                "datasets",
                name=self._name,
                status="ready",
                allow_extra_metadata=True,
                workspace_id=accounts.ensure_workspace(self.db, self._workspace),
                last_activity_at=now(),
                **schema.dataset_attributes(),
            )
            self._apply_parts(Schema([], []), schema)

    def update(self, before: Schema, after: Schema) -> None:
        was = before.dataset_attributes()
        with transaction(self.db):
            changed = {name: value for name, value in after.dataset_attributes().items() if value != was[name]}
            update(self.db, "datasets", str(self._id), **changed)
            self._apply_parts(before, after)
            checks.announce(self.db, self._d)

    def count(self) -> int:
        return scalar(self.db, "SELECT sum(count) FROM ws_counts WHERE d = ? AND user_id = ''", self._d) or 0

    def record_ids(self) -> set[str]:
        return {row[0] for row in self.db.execute("SELECT external_id FROM records WHERE +dataset_id = ?", [self._id])}

    def deleted(self, written: Collection[str]) -> set[str]:
        return set(removals.deleted(self.db, self._id))

    def write(self, batches: Iterable[list[Record]], in_bulk: bool = False) -> Iterator[Written]:
        remaining = iter(batches)
        if in_bulk:
            loader = Loader(self._home, self.db, self._id, self._d)
            yield from map(Written, loader.load(remaining))
            remaining = chain(loader.left_over, remaining)
        # On this thread: a transaction lasts far longer while it shares the GIL, and people's answers wait for it.
        for batch in remaining:
            for records in in_turns(self.db, batch):
                with transaction(self.db):
                    bulk.write_records(self.db, self._id, records)
                    index.apply_some(self.db)
            yield Written([record.id for record in batch])

    def remove(self, item_ids: Collection[str]) -> None:
        for some in in_turns(self.db, list(item_ids)):
            with transaction(self.db):
                removals.remove(self.db, self._id, some)

    def withdraw(self, item_ids: Collection[str]) -> set[str]:
        return removals.withdraw(self.db, self._id, item_ids)

    def responses(self) -> list[Response]:
        """Those of deleted records too. Answers to hidden checks are not among them."""
        rows = self.db.execute(
            """
            SELECT item_id, user_id, status, "values", username, updated_at, 0 AS position
            FROM ws_deleted_responses
            WHERE dataset_id = ?1 AND (item_id, user_id) NOT IN (SELECT item_id, user_id FROM ws_checks WHERE d = ?2)
            UNION ALL
            SELECT coalesce(records.external_id, records.id), users.id, responses.status, responses."values",
                users.username, responses.updated_at, responses.rowid
            FROM ws_answers CROSS JOIN ws_records USING (n) CROSS JOIN records ON records.id = ws_records.record_id
            CROSS JOIN responses ON responses.record_id = records.id AND responses.user_id = ws_answers.user_id
            CROSS JOIN users ON users.id = responses.user_id
            WHERE ws_answers.d = ?2
                AND NOT EXISTS (SELECT 1 FROM ws_checks WHERE n = ws_answers.n AND user_id = ws_answers.user_id)
            ORDER BY updated_at, position
            """,
            [self._id, self._d],
        )
        return [
            Response.from_argilla(item, user, status, json.loads(values or "null"), name, datetime.fromisoformat(at))
            for item, user, status, values, name, at, _ in rows
        ]

    def notes(self) -> list[tuple[str, Note]]:
        return notes.read(self.db, self._id)

    def leads(self) -> set[str]:
        """The ids of the owners and admins."""
        return {user_id for (user_id,) in self.db.execute("SELECT id FROM users WHERE role != 'annotator'")}

    def check_answers(self) -> list[CheckAnswer]:
        return checks.answers(self.db, self._d)

    def check_share(self) -> float:
        return checks.share(self.db, self._d)

    def set_check_share(self, share: float) -> None:
        checks.set_share(self.db, self._d, share)

    def offer_checks(self, offered: Mapping[str, Check], known: Collection[str]) -> None:
        checks.offer(self.db, self._d, offered, known)

    def metadata(self) -> Iterator[tuple[str, Json]]:
        for item_id, text in self.db.execute(
            "SELECT external_id, metadata FROM records WHERE +dataset_id = ?", [self._id]
        ):
            yield item_id, json.loads(text or "null") or {}

    def count_metadata(self) -> int:
        query = (
            "SELECT count(*) FROM ws_keys CROSS JOIN ws_facets USING (key) WHERE dataset_id = ? AND part = 'metadata'"
        )
        return scalar(self.db, query, self._id)

    def tally(self, leaving_out: Collection[str] = ()) -> dict[str, int]:
        """Answers to hidden checks are left out too."""
        query = """
            SELECT status, sum(count) FROM (
                SELECT user_id, status, count FROM ws_counts WHERE d = ?1
                UNION ALL SELECT user_id, status, -1 FROM ws_checks CROSS JOIN ws_answers USING (n, user_id)
                WHERE ws_checks.d = ?1
            ) WHERE user_id NOT IN (SELECT id FROM users WHERE username IN (SELECT value FROM json_each(?2))) GROUP BY 1
        """
        return dict(self.db.execute(query, [self._d, as_json(list(leaving_out))]))

    def activity(self) -> object:
        """Something that changes whenever the dataset's settings, records or answers do."""
        moments = self.db.execute("SELECT updated_at, last_activity_at FROM datasets WHERE id = ?", [self._id])
        return moments.fetchone(), self.tally(), self.notes()

    def image_url(self, sha: str) -> str:
        return f"/pictures/{sha}/{self._home.image_token(sha)}"

    def rank(self, ranks: Mapping[str, float]) -> None:
        query = "SELECT record_id, rank FROM ws_records WHERE d = ?1 AND rank < 0 OR d = ?1 AND rank > 0"
        current = dict(self.db.execute(query, [self._d]))
        wanted = dict.fromkeys(current, 0.0) | {
            record: ranks[item] for item, record in bulk.record_ids(self.db, self._id, ranks).items()
        }
        changes = [(rank, record) for record, rank in wanted.items() if rank != current.get(record, 0)]
        for some in in_turns(self.db, [changes[start : start + 10] for start in range(0, len(changes), 10)]):
            with transaction(self.db):
                self.db.executemany("UPDATE ws_records SET rank = ? WHERE record_id = ?", (c for s in some for c in s))

    def front_of_queue(self) -> list[str]:
        """The items that are ranked ahead of the rest, in their order."""
        query = """
            SELECT external_id FROM ws_records CROSS JOIN records ON records.id = record_id
            WHERE d = ? AND rank < 0 ORDER BY rank, n
        """
        return [item_id for (item_id,) in self.db.execute(query, [self._d])]

    def expect(self, labels: Mapping[str, Labels]) -> None:
        """Have these audit items answered once more, where a lone answer disagrees with their labels."""
        second_opinions.expect(self.db, self._id, labels)

    def delete(self) -> None:
        """In many short transactions, so that people working on other datasets are not held up."""
        d = self._d
        record_ids = self.db.execute("SELECT record_id FROM ws_records WHERE d = ?", [d]).fetchall()
        for some in in_turns(self.db, record_ids, DELETED_WHEN_ALONE):
            with transaction(self.db):
                self.db.executemany("DELETE FROM records WHERE id = ?", some)
                self.db.execute("DELETE FROM ws_queued_text WHERE d = ?", [d])
        with transaction(self.db):
            self.db.execute("DELETE FROM datasets WHERE id = ?", [self._id])
            self.db.execute(f"DROP TABLE IF EXISTS {index.text_table(d)}")

    @property
    def _d(self) -> int:
        return scalar(self.db, "SELECT d FROM ws_datasets WHERE dataset_id = ?", self._id)

    def _parts(self, kind: str) -> list[Json]:
        cursor = self.db.execute(f"SELECT * FROM {TABLES[kind]} WHERE dataset_id = ? ORDER BY inserted_at", [self._id])
        names = [column[0] for column in cursor.description]
        parts = []
        for row in cursor.fetchall():
            stored = dict(zip(names, row, strict=True))
            stored["settings"] = json.loads(stored.get("settings", "null"))
            stored["required"] = bool(stored.get("required"))
            stored["visible_for_annotators"] = "annotator" in stored.get("allowed_roles", "")
            parts.append({key: stored[key] for key in PART_KEYS[kind]})
        return parts

    def _apply_parts(self, before: Schema, after: Schema) -> None:
        for kind, name, part in changed_parts(before, after):
            table, existing = TABLES[kind], bulk.ids_by_name(self.db, self._id, TABLES[kind]).get(name)
            if part is None:
                self.db.execute(f"DELETE FROM {table} WHERE id = ?", [existing])
                continue
            values = dict(part)
            if kind == "metadata":
                values["allowed_roles"] = ["admin", "annotator"] if values.pop("visible_for_annotators") else ["admin"]
            if existing:
                update(self.db, table, existing, **values)
            else:
                insert(self.db, table, dataset_id=self._id, **values)
