"""The routes that run at every key press: submit, progress and metrics.

Each is a few statements in one transaction, with Argilla's own schemas, validators and policies. A test compares them
with the stock handlers.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from argilla_server.api.policies.v1 import DatasetPolicy, RecordPolicy, ResponsePolicy, authorize
from argilla_server.api.schemas.v1.questions import QuestionSettings
from argilla_server.api.schemas.v1.responses import Response, ResponseCreate, ResponseUpdate
from argilla_server.errors.future import NotFoundError, NotUniqueError
from argilla_server.validators.responses import ResponseValidator
from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter

from workspace.embedded.database import as_json, insert, now, scalar, transaction, update
from workspace.embedded.server import webhooks
from workspace.embedded.server.auth import signed_in
from workspace.embedded.server.context import db
from workspace.embedded.server.engine import counts

router = APIRouter()
_writer = ThreadPoolExecutor(1, "answers")
_question_settings = lru_cache(1024)(TypeAdapter(QuestionSettings).validate_json)


@router.post("/records/{record_id}/responses", status_code=201, response_model=Response)
async def create_response(request: Request, record_id: UUID, body: ResponseCreate) -> Any:
    actor = signed_in(request)
    record = _record(record_id)
    await authorize(actor, RecordPolicy.create_response(record))

    def write() -> str:
        if scalar(db(), "SELECT 1 FROM responses WHERE record_id = ? AND user_id = ?", record_id.hex, actor.id.hex):
            raise NotUniqueError(
                f"Response already exists for record with id `{record_id}` and by user with id `{actor.id}`"
            )
        return insert(db(), "responses", record_id=record_id.hex, user_id=actor.id.hex, **_validated(body, record))

    return await _save(write, record, "response.created")


@router.put("/responses/{response_id}", response_model=Response)
async def update_response(request: Request, response_id: UUID, body: ResponseUpdate) -> Any:
    actor = signed_in(request)
    record_id, user_id = _row("Response", "SELECT record_id, user_id FROM responses WHERE id = ?", response_id)
    record = _record(UUID(record_id))
    await authorize(actor, ResponsePolicy.update(SimpleNamespace(user_id=UUID(user_id), record=record)))

    def write() -> str:
        update(db(), "responses", response_id.hex, **_validated(body, record))
        return response_id.hex

    return await _save(write, record, "response.updated")


@router.get("/datasets/{dataset_id}/progress")
async def progress(request: Request, dataset_id: UUID) -> JSONResponse:
    await authorize(signed_in(request), DatasetPolicy.get(_dataset(dataset_id)))
    query = """
        SELECT username FROM datasets_users JOIN users ON users.id = user_id WHERE dataset_id = ?
        ORDER BY datasets_users.inserted_at
    """
    users = [{"username": name} for (name,) in db().execute(query, [dataset_id.hex])]
    return JSONResponse({"completed": 0, "pending": 0} | counts(dataset_id.hex) | {"users": users})


@router.get("/me/datasets/{dataset_id}/metrics")
async def metrics(request: Request, dataset_id: UUID) -> JSONResponse:
    actor = signed_in(request)
    await authorize(actor, DatasetPolicy.get(_dataset(dataset_id)))
    mine, total = counts(dataset_id.hex, actor.id.hex), counts(dataset_id.hex)["total"]
    nothing = {"submitted": 0, "discarded": 0, "draft": 0}
    return JSONResponse({"responses": nothing | mine | {"total": total, "pending": total - mine["total"]}})


async def _save(write: Any, record: Any, event: str) -> Any:
    def commit() -> dict[str, Any]:
        with transaction(db()):
            response_id = write()
            db().execute("UPDATE datasets SET last_activity_at = ? WHERE id = ?", [now(), record.dataset.id.hex])
            cursor = db().execute("SELECT * FROM responses WHERE id = ?", [response_id])
            row = dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))
        return row | {"values": json.loads(row["values"])}

    response = await asyncio.get_running_loop().run_in_executor(_writer, commit)
    await webhooks.announce_response(event, UUID(response["id"]))
    return response


def _validated(body: Any, record: Any) -> dict[str, str]:
    ResponseValidator.validate(body, record)
    return {"status": body.status.value, "values": as_json(body.model_dump(mode="json")["values"])}


def _dataset(dataset_id: UUID) -> Any:
    (workspace_id,) = _row("Dataset", "SELECT workspace_id FROM datasets WHERE id = ?", dataset_id)
    return SimpleNamespace(id=dataset_id, workspace_id=UUID(workspace_id))


def _record(record_id: UUID) -> Any:
    dataset_id, fields = _row("Record", "SELECT dataset_id, fields FROM records WHERE id = ?", record_id)
    dataset = _dataset(UUID(dataset_id))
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
