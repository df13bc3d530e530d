"""One dataset on any Argilla 2.8 server."""

import secrets
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

import msgspec

from workspace import limits
from workspace.enrich.images import data_url, preview
from workspace.errors import InputError, WorkspaceError
from workspace.home import Home
from workspace.home.images import image_path
from workspace.home.manifest import Location
from workspace.model import Json, Record, Response, Schema, changed_parts, imported_username
from workspace.model.argilla import PART_KEYS, Written
from workspace.remote.client import Client, RefusedError, ServerError
from workspace.workers import threads

BATCH_BYTES = 4 * limits.MEBIBYTE
BATCH_RECORDS = 100
CONCURRENT_BATCHES = 2
PAGE_SIZES = (250, 331, 1000)
PREVIEW_SIDE = 512
PATHS = {"fields": "fields", "questions": "questions", "metadata": "metadata-properties", "vectors": "vectors-settings"}


class RemoteStore:
    """A `Store` that uses the REST API."""

    def __init__(self, home: Home, name: str, location: Location) -> None:
        self._home = home
        self._client = Client(str(location.api_url))
        self._name = name
        self._workspace = location.workspace
        self._id = location.dataset_id
        self._dataset: Json = {}

    def locate(self) -> str | None:
        datasets, workspace = self._client.items("/me/datasets"), self._workspace_id()
        by_id = [dataset for dataset in datasets if dataset["id"] == self._id]
        by_name = [d for d in datasets if (d["name"], d["workspace_id"]) == (self._name, workspace)]
        self._dataset = next(iter(by_id + by_name), {})
        self._id = self._dataset.get("id")
        # A draft is one whose creation was interrupted. `create` finishes it.
        return self._id if self._dataset.get("status") == "ready" or (self._id and not self.recipe()) else None

    def created_at(self) -> datetime:
        return datetime.fromisoformat(self._dataset["inserted_at"])

    def recipe(self) -> Json | None:
        return (self._dataset.get("metadata") or {}).get("workspace")

    def schema(self) -> Schema:
        dataset = self._client.call("GET", f"/datasets/{self._id}")
        parts = {kind: [{key: part[key] for key in PART_KEYS[kind]} for part in self._parts(kind)] for kind in PATHS}
        overlap = dataset["distribution"]["min_submitted"]
        return Schema(**parts, guidelines=dataset["guidelines"], overlap=overlap, recipe=self.recipe())

    def create(self, schema: Schema) -> None:
        if not self._workspace_id():
            self._client.call("POST", "/workspaces", {"name": self._workspace})
        if not self._id:
            attributes = {"name": self._name, "workspace_id": self._workspace_id()} | schema.dataset_attributes()
            self._client.call("POST", "/datasets", attributes)
            self.locate()
        self._apply_parts(Schema([], []), schema)
        self._client.call("PUT", f"/datasets/{self._id}/publish")
        self.locate()

    def update(self, before: Schema, after: Schema) -> None:
        self._apply_parts(before, after)
        was = before.dataset_attributes()
        if changed := {name: value for name, value in after.dataset_attributes().items() if value != was[name]}:
            self._client.call("PATCH", f"/datasets/{self._id}", changed)

    def count(self) -> int:
        return self._client.call("GET", f"/datasets/{self._id}/records", limit=1)["total"]

    def record_ids(self) -> set[str]:
        return {record["external_id"] for record in self._records()}

    def deleted(self, written: Collection[str]) -> set[str]:
        return set() if self.count() == len(written) else set(written) - self.record_ids()

    def write(self, batches: Iterable[list[Record]], in_bulk: bool = False) -> Iterator[Written]:
        questions = self._ids("questions")
        with threads(CONCURRENT_BATCHES) as workers:
            for records, refused in workers.map(self._send, self._by_bytes(batches, questions)):
                yield Written([record.id for record in records if record.id not in refused], refused)

    def remove(self, item_ids: Collection[str]) -> None:
        ids = [record["id"] for record in self._records() if record["external_id"] in item_ids]
        for start in range(0, len(ids), 100):
            self._client.call("DELETE", f"/datasets/{self._id}/records", ids=",".join(ids[start : start + 100]))

    def withdraw(self, item_ids: Collection[str]) -> set[str]:
        """Another server cannot be told to skip a record, so one that has answers may get more."""
        if not item_ids:
            return set()
        answered = {response.item_id for response in self.responses()}
        self.remove(set(item_ids) - answered)
        return answered.intersection(item_ids)

    def responses(self) -> list[Response]:
        responses = [
            Response.from_argilla(
                record["external_id"] or record["id"],
                UUID(response["user_id"]).hex,
                response["status"],
                response["values"],
                self._usernames.get(response["user_id"], response["user_id"]),
                datetime.fromisoformat(response["updated_at"]),
            )
            for record in self._records(include="responses")
            for response in record["responses"]
        ]
        return sorted(responses, key=lambda response: response.at or datetime.min)

    def metadata(self) -> Iterator[tuple[str, Json]]:
        for record in self._records():
            yield record["external_id"], record["metadata"] or {}

    def count_metadata(self) -> int:
        terms = [part["id"] for part in self._parts("metadata") if part["settings"]["type"] == "terms"]
        return sum(self._client.call("GET", f"/metadata-properties/{part}/metrics")["total"] for part in terms)

    def tally(self, leaving_out: Collection[str] = ()) -> dict[str, int]:
        progress = self._client.call("GET", f"/datasets/{self._id}/progress")
        counts = Counter({status: progress[status] for status in ("pending", "completed")})
        for user in self._client.call("GET", f"/datasets/{self._id}/users/progress")["users"]:
            if user["username"] not in leaving_out:
                counts.update(user["pending"])
                counts.update(user["completed"])
        return dict(counts)

    def image_url(self, sha: str) -> str:
        return _inline_preview(image_path(self._home, sha))

    def rank(self, ranks: Mapping[str, float]) -> None:
        """Another server orders its own queue."""

    def delete(self) -> None:
        self._client.call("DELETE", f"/datasets/{self._id}")

    def _workspace_id(self) -> str | None:
        return next((w["id"] for w in self._client.items("/me/workspaces") if w["name"] == self._workspace), None)

    @cached_property
    def _usernames(self) -> dict[str, str]:
        users = self._client.items(f"/workspaces/{self._dataset['workspace_id']}/users")
        me = self._client.call("GET", "/me")
        users += self._client.items("/users") if me["role"] == "owner" else []
        return {user["id"]: user["username"] for user in users}

    def _parts(self, kind: str) -> list[Json]:
        prefix = "/me" if kind == "metadata" else ""
        return self._client.items(f"{prefix}/datasets/{self._id}/{PATHS[kind]}")

    def _ids(self, kind: str) -> dict[str, str]:
        return {part["name"]: part["id"] for part in self._parts(kind)}

    def _apply_parts(self, before: Schema, after: Schema) -> None:
        for kind, name, part in changed_parts(before, after):
            existing = self._ids(kind).get(name)
            try:
                if part and not existing:
                    self._client.call("POST", f"/datasets/{self._id}/{PATHS[kind]}", part)
                elif existing:
                    self._client.call("PATCH" if part else "DELETE", f"/{PATHS[kind]}/{existing}", part)
            except RefusedError as error:
                raise InputError(
                    f"{self._client.url} does not allow this change to `{kind}.{name}`: {error.detail}. "
                    "Undo it, or push under a new --name."
                ) from error

    def _records(self, **query: Any) -> Iterator[Json]:
        """Every record once, from the database: a search's pages shift as people answer, and its index can lag.

        Pages are ordered only by time of insertion, so a tie across a page's edge can hide a record. The total
        reveals that, and pages of another size find it.
        """
        seen: set[str] = set()
        for size in PAGE_SIZES:
            offset, total = 0, 1
            while offset < total:
                page = self._client.call("GET", f"/datasets/{self._id}/records", offset=offset, limit=size, **query)
                yield from (record for record in page["items"] if record["id"] not in seen)
                seen.update(record["id"] for record in page["items"])
                offset, total = offset + size, page["total"]
            if len(seen) >= total:
                return
        raise WorkspaceError(f"The records of {self._name} kept changing while they were read. Try again.")

    def _by_bytes(
        self, batches: Iterable[list[Record]], questions: dict[str, str]
    ) -> Iterator[tuple[list[Record], list[Json]]]:
        records: list[Record] = []
        payloads: list[Json] = []
        size = 0
        for record in (record for batch in batches for record in batch):
            payload = self._payload(record, questions)
            length = len(msgspec.json.encode(payload))
            if records and (size + length > BATCH_BYTES or len(records) == BATCH_RECORDS):
                yield records, payloads
                records, payloads, size = [], [], 0
            records.append(record)
            payloads.append(payload)
            size += length
        if records:
            yield records, payloads

    def _payload(self, record: Record, questions: dict[str, str]) -> Json:
        payload: Json = {"external_id": record.id, "fields": record.fields, "metadata": record.metadata}
        payload["vectors"] = record.vectors or None
        if record.suggestions is not None:
            payload["suggestions"] = [
                msgspec.to_builtins(suggestion) | {"question_id": questions[name]}
                for name, suggestion in record.suggestions.items()
            ]
        payload["responses"] = [
            {"user_id": self._user(response.user_id), "status": response.status, "values": response.wrapped()}
            for response in record.responses
        ] or None
        return {key: value for key, value in payload.items() if value is not None}

    def _user(self, user_id: str) -> str:
        """The id of an account for an imported annotator, made if the server does not know them."""
        identity = str(UUID(user_id))
        if identity not in self._usernames:
            name = self._usernames[identity] = imported_username(user_id)
            account = {"id": identity, "username": name, "first_name": name, "password": secrets.token_urlsafe(24)}
            self._client.call("POST", "/users", account | {"role": "annotator"})
        return identity

    def _send(self, payloads: list[Json], attempts: int | None = None) -> dict[str, str]:
        """Store a batch. One bad record fails all of it, so halve a refused batch until the bad ones stand alone."""
        try:
            stored = self._client.call("PUT", f"/datasets/{self._id}/records/bulk", {"items": payloads}, attempts)
        except (RefusedError, ServerError) as error:
            if isinstance(error, ServerError):
                self.count()  # raises if the server fails whatever it is sent
            elif error.status not in (400, 413, 422):
                raise
            if len(payloads) == 1:
                return {payloads[0]["external_id"]: getattr(error, "detail", "the server answers HTTP 500 to it")}
            half, attempts = len(payloads) // 2, 2 if isinstance(error, ServerError) else None
            return self._send(payloads[:half], attempts) | self._send(payloads[half:], attempts)
        for payload, record in zip(payloads, stored["items"], strict=True):
            wanted = {suggestion["question_id"] for suggestion in payload.get("suggestions", record["suggestions"])}
            if stale := [s["id"] for s in record["suggestions"] if s["question_id"] not in wanted]:
                self._client.call("DELETE", f"/records/{record['id']}/suggestions", ids=",".join(stale))
        return {}


@lru_cache(64)  # rows that share a picture are usually neighbours
def _inline_preview(path: Path) -> str:
    return data_url(preview(path, PREVIEW_SIDE, quality=50))
