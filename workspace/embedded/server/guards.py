"""Routes that stand in front of stock ones which would leak, lose or stall."""

import shlex
from typing import Any
from uuid import UUID

from argilla_server.api.handlers.v1 import records as stock_records
from argilla_server.api.handlers.v1 import users as stock_users
from argilla_server.api.handlers.v1.datasets import datasets as stock_datasets
from argilla_server.api.policies.v1 import DatasetPolicy, UserPolicy, authorize
from argilla_server.api.schemas.v1.datasets import Dataset as DatasetSchema
from argilla_server.api.schemas.v1.datasets import UsersProgress
from argilla_server.api.schemas.v1.records import Record as RecordSchema
from argilla_server.api.schemas.v1.users import User as UserSchema
from argilla_server.database import get_async_db
from argilla_server.errors import ForbiddenOperationError
from argilla_server.errors.future import NotFoundError, NotUniqueError, UnprocessableEntityError
from argilla_server.models import Dataset
from argilla_server.webhooks.v1.datasets import build_dataset_event
from fastapi import APIRouter, Depends, Request
from starlette.concurrency import run_in_threadpool

from workspace.embedded.database import scalar
from workspace.embedded.server.auth import signed_in
from workspace.embedded.server.context import db, home
from workspace.embedded.server.disguise import disguise, find_dealer
from workspace.embedded.server.search import visible_metadata
from workspace.embedded.store import LocalStore
from workspace.errors import counted
from workspace.home.dataset import Dataset as OurDataset
from workspace.home.manifest import Location
from workspace.model import Vote

router = APIRouter()


@router.get("/records/{record_id}", response_model=None)
async def get_record(request: Request, record_id: UUID, session: Any = Depends(get_async_db)) -> Any:
    """The stock route gives an annotator everyone's answers and all hidden metadata."""
    actor = signed_in(request)
    stored = await stock_records.get_record(db=session, record_id=record_id, current_user=actor)
    for vector in stored.vectors:
        await vector.awaitable_attrs.vector_settings
    record = RecordSchema.model_validate(stored)
    if actor.role == "annotator":
        visible = visible_metadata(record.dataset_id)
        record.responses = [response for response in record.responses if response.user_id == actor.id]
        record.metadata = record.metadata and {k: v for k, v in record.metadata.items() if k in visible}
    shown = record.model_dump(mode="json")
    if dealer := find_dealer(record.dataset_id, actor.id):
        disguise({record_id.hex: shown}, record.dataset_id, dealer)
    return shown


@router.get("/records/{record_id}/suggestions", response_model=None)
async def get_suggestions(request: Request, record_id: UUID, session: Any = Depends(get_async_db)) -> Any:
    """The stock route would give a hidden check away."""
    return {"items": (await get_record(request, record_id, session))["suggestions"]}


@router.get("/datasets/{dataset_id}/users/progress", response_model=UsersProgress)
async def users_progress(request: Request, dataset_id: UUID, session: Any = Depends(get_async_db)) -> Any:
    """It counts a person's answers by their records' statuses, which would show the hidden checks. No page uses it."""
    actor = signed_in(request)
    if find_dealer(dataset_id, actor.id):
        raise ForbiddenOperationError()
    return await stock_datasets.get_dataset_users_progress(db=session, dataset_id=dataset_id, current_user=actor)


@router.delete("/users/{user_id}", response_model=UserSchema)
async def delete_user(request: Request, user_id: UUID, session: Any = Depends(get_async_db)) -> Any:
    actor = signed_in(request)
    await authorize(actor, UserPolicy.delete)
    if answers := scalar(db(), "SELECT count(*) FROM responses WHERE user_id = ?", user_id.hex):
        raise NotUniqueError(f"Deleting this user would delete {answers} answers. Use `workspace users disable`.")
    return await stock_users.delete_user(db=session, user_id=user_id, current_user=actor)


@router.delete("/datasets/{dataset_id}", response_model=DatasetSchema)
async def delete_dataset(request: Request, dataset_id: UUID, session: Any = Depends(get_async_db)) -> Any:
    """The stock route destroys answers without a word, and holds the write lock for the whole deletion."""
    actor = signed_in(request)
    dataset = await stock_datasets.get_dataset(db=session, dataset_id=dataset_id, current_user=actor)
    await authorize(actor, DatasetPolicy.delete(dataset))
    event = await build_dataset_event(session, "dataset.deleted", await Dataset.get_or_raise(session, dataset_id))
    await run_in_threadpool(_delete_unless_answered, dataset.name, dataset_id.hex)
    await event.notify(session)
    return dataset


@router.post("/datasets/{dataset_id}/import")
@router.post("/datasets/{dataset_id}/export")
async def hub_job(request: Request) -> None:
    """These would bypass the stored rows, and publish display HTML."""
    signed_in(request)
    raise UnprocessableEntityError("On this server, import with `workspace push` and export with `workspace export`.")


@router.get("/jobs/{job_id}")
async def job(request: Request, job_id: str) -> None:
    signed_in(request)
    raise NotFoundError(f"Job with id `{job_id}` not found")


def _delete_unless_answered(name: str, dataset_id: str) -> None:
    store = LocalStore(home(), name, Location("", dataset_id=dataset_id))
    responses = store.responses()
    answers = len(responses)
    for ours in OurDataset.all(home()):
        if ours.manifest.review and ours.manifest.review.dataset_id == dataset_id:
            # The review is only a screen: the lead's decisions are votes in the home.
            ours.votes.put(Vote.of(response, "lead") for response in responses)
            answers = 0
        elif ours.manifest.location.dataset_id == dataset_id:
            name, answers = ours.name, answers + _count_decisions(ours)
    if answers:
        raise NotUniqueError(
            f"{name} has {counted(answers, 'answer')}, which deleting it would destroy. To do so, run: "
            f"workspace delete {shlex.quote(name)} --destroy-answers"
        )
    store.delete()


def _count_decisions(ours: OurDataset) -> int:
    decided = {vote.item_id for vote in ours.votes.read() if vote.kind == "lead"}
    if ours.manifest.review:
        decided.update(response.item_id for response in LocalStore(home(), "", ours.manifest.review).responses())
    return len(decided) + len(ours.overrides.read())
