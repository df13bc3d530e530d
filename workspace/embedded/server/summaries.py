"""Stock queries that read every response or suggestion, or count answers that we do not, from the side tables."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from argilla_server.enums import RecordStatus
from sqlalchemy import text
from starlette.concurrency import run_in_threadpool

from workspace.embedded.server.context import db


async def users_progress(session: Any, dataset: Any) -> list[dict[str, Any]]:
    query = """
        SELECT username, record_status, status, count FROM (
            SELECT user_id, ws_records.status AS record_status, ws_answers.status, count(*) AS count
            FROM ws_datasets JOIN ws_answers USING (d) JOIN ws_records USING (n) WHERE dataset_id = ? GROUP BY 1, 2, 3
        ) JOIN users ON users.id = user_id ORDER BY users.inserted_at
    """
    people: dict[str, dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    for username, record_status, status, count in await _rows(query, dataset.id):
        people[username][record_status][status] = count
    return [{"username": username, **progress} for username, progress in people.items()]


async def suggestion_agents(session: Any, dataset_id: UUID) -> list[dict[str, Any]]:
    query = """
        SELECT questions.id, questions.name,
            (SELECT group_concat(value, char(31)) FROM (SELECT DISTINCT value FROM ws_facets WHERE key = ws_keys.key))
        FROM questions JOIN ws_keys ON owner_id = questions.id AND part = 'agent'
        WHERE questions.dataset_id = ? ORDER BY questions.inserted_at
    """
    return [
        {"question_id": identity, "question_name": name, "suggestion_agents": agents.split("\x1f") if agents else []}
        for identity, name, agents in await _rows(query, dataset_id)
    ]


async def update_status(session: Any, record: Any) -> Any:
    """In the stock route's own transaction, which may hold answers that no other connection sees yet."""
    due = await session.scalar(text("SELECT due FROM ws_due_status WHERE record_id = :id"), {"id": record.id.hex})
    record.status = RecordStatus(due)
    return await record.save(session, autocommit=False)


async def _rows(query: str, dataset_id: UUID) -> list[Any]:
    return await run_in_threadpool(lambda: db().execute(query, [dataset_id.hex]).fetchall())
