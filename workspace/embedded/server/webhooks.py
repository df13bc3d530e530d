"""Argilla's webhooks without Redis, and without their cost when nobody listens."""

import functools
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from types import SimpleNamespace
from typing import Any
from uuid import UUID

import httpx
from argilla_server.database import AsyncSessionLocal
from argilla_server.models import Record, Response
from argilla_server.webhooks.v1.commons import notify_event
from argilla_server.webhooks.v1.records import notify_record_event
from argilla_server.webhooks.v1.responses import notify_response_event
from sqlalchemy.orm import selectinload
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from workspace.embedded.database import scalar
from workspace.embedded.server.context import db

_senders = ThreadPoolExecutor(4, "webhooks")


def anyone_listens() -> bool:
    return bool(scalar(db(), "SELECT 1 FROM webhooks WHERE enabled"))


def only_if_anyone_listens(notify: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[Any]]:
    """Argilla builds an event, at a dozen statements a record, before it looks for a receiver."""

    @functools.wraps(notify)
    async def guarded(*args: Any) -> Any:
        return await notify(*args) if anyone_listens() else []

    return guarded


async def announce_response(event: str, response_id: UUID) -> None:
    if not anyone_listens():
        return
    async with AsyncSessionLocal() as session:
        loaded = [selectinload(Response.record).selectinload(Record.dataset)]
        response = await Response.get_or_raise(session, response_id, options=loaded)
        record = response.record
        await notify_record_event(session, "record.updated", record)
        if record.is_completed():
            await notify_record_event(session, "record.completed", record)
        await notify_response_event(session, event, response)


def send_later(webhook_id: UUID, event: str, timestamp: datetime, data: dict[str, Any]) -> None:
    url, secret = db().execute("SELECT url, secret FROM webhooks WHERE id = ?", [webhook_id.hex]).fetchone()
    _senders.submit(_send, SimpleNamespace(url=url, secret=secret), event, timestamp, data)


@retry(retry=retry_if_exception_type(httpx.HTTPError), stop=stop_after_attempt(4), wait=wait_exponential())
def _send(*event: Any) -> None:
    notify_event(*event).raise_for_status()
