"""The routes that run at every key press: submit, progress and metrics.

Each is a few statements in one transaction, with Argilla's own schemas, validators and policies. A test compares them
with the stock handlers. Our script sends the time at which an answer was given, and so can send it late, or twice.
"""

import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import lru_cache
from types import SimpleNamespace
from typing import Annotated, Any, NamedTuple
from uuid import UUID

from argilla_server.api.handlers.v1 import responses as stock_responses
from argilla_server.api.policies.v1 import DatasetPolicy, RecordPolicy, ResponsePolicy, authorize
from argilla_server.api.schemas.v1.questions import QuestionSettings
from argilla_server.api.schemas.v1.responses import Response, ResponseCreate, ResponseUpdate
from argilla_server.database import get_async_db
from argilla_server.errors.future import NotFoundError, NotUniqueError
from argilla_server.validators.responses import ResponseValidator
from fastapi import APIRouter, Depends, Header, Request
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter

from workspace.embedded.database import as_json, insert, now, scalar, transaction, update
from workspace.embedded.server import webhooks
from workspace.embedded.server.auth import PAGE_USER, signed_in
from workspace.embedded.server.context import db
from workspace.embedded.server.disguise import find_dealer
from workspace.embedded.server.engine import Engine, counts

GivenAt = Annotated[int | None, Header(alias="x-workspace-given-at", ge=0)]  # milliseconds, by the server's clock

router = APIRouter()
added = APIRouter()
_writer = ThreadPoolExecutor(1, "answers")
_question_settings = lru_cache(1024)(TypeAdapter(QuestionSettings).validate_json)


class _Stored(NamedTuple):
    id: str
    status: str
    values: str | None
    updated_at: str


@router.post("/records/{record_id}/responses", status_code=201, response_model=Response)
async def create_response(request: Request, record_id: UUID, body: ResponseCreate, given_at: GivenAt = None) -> Any:
    """With the time at which it was given, an answer replaces the person's earlier one, and never a later one."""
    actor = signed_in(request)
    record = find_record(record_id)
    await authorize(actor, RecordPolicy.create_response(record))

    def write() -> tuple[str, str | None]:
        stored = _stored(record_id, actor.id)
        if stored and given_at is None:
            raise NotUniqueError(
                f"Response already exists for record with id `{record_id}` and by user with id `{actor.id}`"
            )
        answer, moment = _validated(body, record), _moment(given_at)
        if stored:
            return _replace(stored, answer, moment)
        whose = {"record_id": record_id.hex, "user_id": actor.id.hex}
        return insert(db(), "responses", **whose, **answer, inserted_at=moment, updated_at=moment), "response.created"

    return await _save(write, record)


@added.delete("/records/{record_id}/responses", status_code=204)
async def take_back(
    request: Request, record_id: UUID, given_at: GivenAt = None, session: Any = Depends(get_async_db)
) -> None:
    """Remove the person's own answer, if there is one, unless it was given after they asked for this."""
    actor = signed_in(request)
    if stored := _stored(record_id, actor.id):
        _refuse_if_later(stored, _moment(given_at))
        await stock_responses.delete_response(
            db=session, search_engine=Engine(), response_id=UUID(stored.id), current_user=actor
        )


@router.put("/responses/{response_id}", response_model=Response)
async def update_response(request: Request, response_id: UUID, body: ResponseUpdate) -> Any:
    actor = signed_in(request)
    record_id, user_id = _row("Response", "SELECT record_id, user_id FROM responses WHERE id = ?", response_id)
    record = find_record(UUID(record_id))
    await authorize(actor, ResponsePolicy.update(SimpleNamespace(user_id=UUID(user_id), record=record)))

    def write() -> tuple[str, str]:
        update(db(), "responses", response_id.hex, **_validated(body, record))
        return response_id.hex, "response.updated"

    return await _save(write, record)


@router.get("/datasets/{dataset_id}/progress")
async def progress(request: Request, dataset_id: UUID) -> JSONResponse:
    actor = signed_in(request)
    await authorize(actor, DatasetPolicy.get(find_dataset(dataset_id)))
    query = """
        SELECT username FROM datasets_users JOIN users ON users.id = user_id WHERE dataset_id = ?
        ORDER BY datasets_users.inserted_at
    """
    users = [{"username": name} for (name,) in db().execute(query, [dataset_id.hex])]
    records = {"completed": 0, "pending": 0} | counts(dataset_id.hex)
    if PAGE_USER in request.headers:  # the SDK gets Argilla's own figures, which match the records' statuses
        settled = _settled_by_discards(dataset_id)
        records |= {"completed": records["completed"] + settled, "pending": records["pending"] - settled}
    if dealer := find_dealer(dataset_id, actor.id):
        done = ("submitted", "discarded") if PAGE_USER in request.headers else ("submitted",)
        pending = dealer.apparent_pending(records["pending"], done, completing=True)
        records |= {"completed": records["total"] - pending, "pending": pending}
    return JSONResponse(records | {"users": users})


@router.get("/me/datasets/{dataset_id}/metrics")
async def metrics(request: Request, dataset_id: UUID) -> JSONResponse:
    actor = signed_in(request)
    await authorize(actor, DatasetPolicy.get(find_dataset(dataset_id)))
    mine, total = counts(dataset_id.hex, actor.id.hex), counts(dataset_id.hex)["total"]
    nothing = {"submitted": 0, "discarded": 0, "draft": 0}
    return JSONResponse({"responses": nothing | mine | {"total": total, "pending": total - mine["total"]}})


async def _save(write: Callable[[], tuple[str, str | None]], record: Any) -> Any:
    """Run `write`, which returns a response's id and the webhook event that it caused, and return that response."""

    def commit() -> tuple[dict[str, Any], str | None]:
        with transaction(db()):
            response_id, event = write()
            db().execute("UPDATE datasets SET last_activity_at = ? WHERE id = ?", [now(), record.dataset.id.hex])
            cursor = db().execute("SELECT * FROM responses WHERE id = ?", [response_id])
            row = dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))
        return row | {"values": json.loads(row["values"] or "null")}, event

    response, event = await asyncio.get_running_loop().run_in_executor(_writer, commit)
    if event:
        await webhooks.announce_response(event, UUID(response["id"]))
    return response


def _stored(record_id: UUID, user_id: UUID) -> _Stored | None:
    query = 'SELECT id, status, "values", updated_at FROM responses WHERE record_id = ? AND user_id = ?'
    row = db().execute(query, [record_id.hex, user_id.hex]).fetchone()
    return _Stored(*row) if row else None


def _replace(stored: _Stored, answer: dict[str, str], moment: str) -> tuple[str, str | None]:
    is_same = (stored.status, json.loads(stored.values or "null")) == (answer["status"], json.loads(answer["values"]))
    if is_same and stored.updated_at >= moment:  # the reply to an earlier try was lost
        return stored.id, None
    _refuse_if_later(stored, moment)
    db().execute(
        'UPDATE responses SET status = ?, "values" = ?, updated_at = ? WHERE id = ?',
        [answer["status"], answer["values"], moment, stored.id],
    )
    return stored.id, "response.updated"


def _refuse_if_later(stored: _Stored, moment: str) -> None:
    if stored.updated_at > moment:
        raise NotUniqueError("You have answered this record again since, and that later answer stands.")


def _moment(given_at: int | None) -> str:
    """As Argilla stores times. One in the future would shut out the person's next answer."""
    if given_at is None or given_at > time.time() * 1000:
        return now()
    return datetime.fromtimestamp(given_at / 1000, UTC).strftime("%Y-%m-%d %H:%M:%S.%f")


def _settled_by_discards(dataset_id: UUID) -> int:
    """Records that Argilla leaves pending for ever, though enough people have submitted or discarded them."""
    query = """
        SELECT count(DISTINCT discards.n) FROM ws_datasets CROSS JOIN datasets ON datasets.id = dataset_id
        CROSS JOIN ws_counts ON ws_counts.d = ws_datasets.d AND ws_counts.status = 'discarded'
        CROSS JOIN ws_counted AS discards
            ON (discards.d, discards.user_id, discards.status) = (ws_counts.d, ws_counts.user_id, 'discarded')
        CROSS JOIN ws_records USING (n)
        WHERE dataset_id = ? AND ws_records.status = 'pending'
            AND (SELECT count(*) FROM ws_counted WHERE n = discards.n AND status != 'draft')
                >= json_extract(distribution, '$.min_submitted')
    """
    return scalar(db(), query, dataset_id.hex)


def _validated(body: Any, record: Any) -> dict[str, str]:
    ResponseValidator.validate(body, record)
    return {"status": body.status.value, "values": as_json(body.model_dump(mode="json")["values"])}


def find_dataset(dataset_id: UUID) -> Any:
    (workspace_id,) = _row("Dataset", "SELECT workspace_id FROM datasets WHERE id = ?", dataset_id)
    return SimpleNamespace(id=dataset_id, workspace_id=UUID(workspace_id))


def find_record(record_id: UUID) -> Any:
    dataset_id, fields = _row("Record", "SELECT dataset_id, fields FROM records WHERE id = ?", record_id)
    dataset = find_dataset(UUID(dataset_id))
    query = "SELECT name, required, settings FROM questions WHERE dataset_id = ? ORDER BY inserted_at"
    dataset.questions = [
        SimpleNamespace(name=name, required=required, parsed_settings=_question_settings(settings))
        for name, required, settings in db().execute(query, [dataset_id])
    ]
    return SimpleNamespace(id=record_id, dataset=dataset, fields=json.loads(fields))


def _row(model: str, query: str, identity: UUID) -> Any:
    if row := db().execute(query, [identity.hex]).fetchone():
        return row
    raise NotFoundError(f"{model} with id `{identity}` not found")
