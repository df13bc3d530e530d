"""What an open page asks about its queue: which records are still its own, and why there are none."""

from uuid import UUID

import numpy as np
from argilla_server.api.policies.v1 import DatasetPolicy, authorize
from fastapi import APIRouter, Request
from pydantic import BaseModel
from starlette.concurrency import run_in_threadpool

from workspace.embedded import exclusions, routing
from workspace.embedded.database import as_json, scalar
from workspace.embedded.selection import Keys
from workspace.embedded.server.answers import find_dataset
from workspace.embedded.server.auth import signed_in
from workspace.embedded.server.context import db, routing_db
from workspace.embedded.server.disguise import find_dealer
from workspace.embedded.server.engine import counts

router = APIRouter()


class Screen(BaseModel):
    """The unanswered records that a page has fetched."""

    on_screen: list[UUID]
    waiting: list[UUID]
    moved_on: bool


@router.put("/me/datasets/{dataset_id}/screen")
async def check_in(request: Request, dataset_id: UUID, screen: Screen) -> dict[str, list[UUID]]:
    """Keep the records on screen for this person, and name those that are no longer theirs to answer."""
    person = await _person(request, dataset_id)
    return {"gone": await run_in_threadpool(_check_in, person, screen)}


@router.get("/me/datasets/{dataset_id}/outlook")
async def outlook(request: Request, dataset_id: UUID) -> dict[str, int]:
    """How many records there are, how many that need answers this person has not answered, and their drafts."""
    person = await _person(request, dataset_id)
    query = """
        SELECT count(*) FROM ws_answers CROSS JOIN ws_records USING (n)
        WHERE ws_answers.d = ? AND user_id = ? AND ws_records.status = 'pending'
    """
    answered = await run_in_threadpool(lambda: scalar(db(), query, person.d, person.user_id))
    records, mine = counts(dataset_id.hex), counts(dataset_id.hex, person.user_id)
    left = records.get("pending", 0) - answered
    if dealer := find_dealer(dataset_id, UUID(person.user_id)):
        left = dealer.apparent_pending(left, ("submitted", "discarded", "draft"), completing=False)
    return {
        "records": records["total"],
        "open": left,
        "drafts": mine.get("draft", 0),
        "paused": exclusions.is_excluded(db(), person.user_id),
    }


async def _person(request: Request, dataset_id: UUID) -> routing.Person:
    actor = signed_in(request)
    await authorize(actor, DatasetPolicy.get(find_dataset(dataset_id)))
    query = """
        SELECT d, json_extract(distribution, '$.min_submitted'), d IN (SELECT d FROM ws_checking)
        FROM ws_datasets JOIN datasets ON id = dataset_id WHERE dataset_id = ?
    """
    d, overlap, has_checks = db().execute(query, [dataset_id.hex]).fetchone()
    return routing.Person(d, actor.id.hex, overlap, bool(has_checks))


def _check_in(person: routing.Person, screen: Screen) -> list[UUID]:
    records = [*screen.on_screen, *screen.waiting]
    query = "SELECT record_id, n FROM ws_records WHERE record_id IN (SELECT value FROM json_each(?)) AND +d = ?"
    known = dict(db().execute(query, [as_json([record.hex for record in records]), person.d]))

    def keys(some: list[UUID]) -> Keys:
        return np.array([known[record.hex] for record in some if record.hex in known], np.int64)

    on_screen, waiting = keys(screen.on_screen), keys(screen.waiting)
    gone = set(routing.check_in(routing_db(), person, on_screen, waiting, screen.moved_on).tolist())
    return [record for record in records if record.hex not in known or known[record.hex] in gone]
