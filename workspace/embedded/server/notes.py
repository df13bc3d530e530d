"""A person's own note to the lead on a record."""

from typing import Annotated
from uuid import UUID

from argilla_server.api.policies.v1 import RecordPolicy, authorize
from fastapi import APIRouter, Request
from pydantic import BaseModel, StringConstraints
from starlette.concurrency import run_in_threadpool

from workspace.embedded import notes
from workspace.embedded.server.answers import find_record
from workspace.embedded.server.auth import signed_in
from workspace.embedded.server.context import db

NOTE_CHARACTERS = 2000  # mends/notes.js has the same limit

router = APIRouter()


class NoteText(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, max_length=NOTE_CHARACTERS)]


@router.get("/me/records/{record_id}/note")
async def read_note(request: Request, record_id: UUID) -> NoteText:
    return NoteText(text=notes.own(db(), record_id.hex, await _allowed(request, record_id)))


@router.put("/me/records/{record_id}/note")
async def save_note(request: Request, record_id: UUID, note: NoteText) -> NoteText:
    user_id = await _allowed(request, record_id)
    await run_in_threadpool(lambda: notes.save(db(), record_id.hex, user_id, note.text))
    return note


async def _allowed(request: Request, record_id: UUID) -> str:
    actor = signed_in(request)
    await authorize(actor, RecordPolicy.create_response(find_record(record_id)))
    return actor.id.hex
