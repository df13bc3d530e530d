"""Argilla's search engine interface, answered from the side tables."""

import sqlite3
from typing import Any
from uuid import UUID

import numpy as np
from argilla_server.search_engine import (
    FloatMetadataMetrics,
    IntegerMetadataMetrics,
    RecordFilterScope,
    ResponseFilterScope,
    SearchEngine,
    SearchResponseItem,
    SearchResponses,
    TermsMetrics,
)
from starlette.concurrency import run_in_threadpool

from workspace.embedded import index, routing
from workspace.embedded.database import scalar
from workspace.embedded.dealing import Dealer
from workspace.embedded.selection import Keys, Queue, select, without
from workspace.embedded.server.context import db, routing_db
from workspace.embedded.server.disguise import DisguisedRecords
from workspace.embedded.server.filters import Records
from workspace.embedded.similarity import vector_table

MOST_TERMS = 2**14


class Engine(SearchEngine):
    def __init__(self, asker: UUID | None = None) -> None:
        """Argilla does not say who asks for similar records, so our own route does."""
        self._asker = asker

    @classmethod
    async def new_instance(cls) -> "Engine":
        return cls()

    async def ping(self) -> bool:
        return True

    async def info(self) -> dict[str, Any]:
        return {"name": "SQLite", "version": {"number": sqlite3.sqlite_version}}

    async def _done_by_triggers(self, *args: Any, **kwargs: Any) -> None:
        """Argilla reports a change after it commits. By then side_tables.sql has recorded it."""

    close = create_index = delete_index = configure_metadata_property = _done_by_triggers
    index_records = partial_record_update = delete_records = _done_by_triggers
    update_record_response = delete_record_response = _done_by_triggers
    update_record_suggestion = delete_record_suggestion = _done_by_triggers

    async def get_dataset_progress(self, dataset: Any) -> dict[str, int]:
        return counts(dataset.id.hex)

    async def get_dataset_user_progress(self, dataset: Any, user: Any) -> dict[str, int]:
        return counts(dataset.id.hex, user.id.hex)

    async def search(self, dataset: Any, **request: Any) -> Any:
        return await run_in_threadpool(_search, dataset, **request)

    async def similarity_search(self, dataset: Any, **request: Any) -> Any:
        return await run_in_threadpool(_similarity_search, dataset, self._asker, **request)

    async def compute_metrics_for(self, metadata_property: Any) -> Any:
        return await run_in_threadpool(_metrics, metadata_property)


def counts(dataset_id: str, user_id: str = "") -> dict[str, int]:
    """Records by status, or a user's responses by status, with their total."""
    query = "SELECT status, count FROM ws_counts JOIN ws_datasets USING (d) WHERE dataset_id = ? AND user_id = ?"
    by_status = dict(db().execute(query, [dataset_id, user_id]))
    return by_status | {"total": sum(by_status.values())}


def _search(
    dataset: Any,
    query: Any = None,
    filter: Any = None,
    sort: Any = None,
    offset: int = 0,
    limit: int = 100,
    user_id: UUID | None = None,
) -> Any:
    is_queue, dealer = _is_pending_queue(filter), _dealer(dataset, user_id)
    records = _records(dataset, dealer)
    if isinstance(records, DisguisedRecords):
        if is_queue:
            sort = None  # a check would stand out of a sorted queue, or be left out of it
        else:
            records.keep_own()
    # For a person, matches come in queue order. Ranking "the" would take half a second at full size.
    scores = _narrow(records, query, filter, ranked=user_id is None and not sort)
    records.sort(sort or [])
    if user_id and is_queue:
        person = routing.Person(records.d, user_id.hex, dataset.distribution["min_submitted"], bool(dealer))
        view = routing.View(_describe(query, filter, sort), bool(sort), dealer)
        candidates = Queue.of(dealer.candidates(records.keys)) if dealer else records.queue
        page, total = routing.serve_page(routing_db(), person, view, candidates, offset, limit)
    else:
        page, total = records.queue.first(offset + limit)[offset:], len(records.queue)
    return _results(page, [None if sort else scores.get(n, 1.0) for n in page.tolist()], total)


def _similarity_search(
    dataset: Any,
    asker: UUID | None,
    vector_settings: Any,
    value: list[float] | None,
    record: Any,
    query: Any,
    order: str,
    max_results: int,
    filter: Any = None,
) -> Any:
    vector = np.array(value or record.vector_value_by_vector_settings(vector_settings), np.float32)
    if len(vector) != vector_settings.dimensions:
        raise ValueError(f"The vector must have {vector_settings.dimensions} elements, not {len(vector)}.")
    index.catch_up(db())
    records = _records(dataset, _dealer(dataset, asker))
    if isinstance(records, DisguisedRecords):
        records.keep_open()
    _narrow(records, query, filter, ranked=False)
    candidates = records.keys
    if record:
        candidates = without(candidates, select(db(), "SELECT n FROM ws_records WHERE record_id = ?", record.id.hex))
    table = vector_table(_key(vector_settings))
    page, cosines = table.nearest(db(), -vector if order == "least_similar" else vector, candidates, max_results)
    return _results(page, np.clip((1 + cosines) / 2, 0, 1).tolist(), len(page))


def _metrics(metadata_property: Any) -> Any:
    key = _key(metadata_property)
    if metadata_property.is_terms:
        query = "SELECT value, count(*) FROM ws_facets WHERE key = ? GROUP BY value ORDER BY 2 DESC, value"
        terms = db().execute(query, [key]).fetchall()
        values = [TermsMetrics.TermCount(term=term, count=count) for term, count in terms[:MOST_TERMS]]
        return TermsMetrics(total=sum(count for _, count in terms), values=values)
    low, high = (scalar(db(), f"SELECT {end}(value) FROM ws_facets WHERE key = ?", key) for end in ("min", "max"))
    return (IntegerMetadataMetrics if metadata_property.is_integer else FloatMetadataMetrics)(min=low, max=high)


def _dealer(dataset: Any, user_id: UUID | None) -> Dealer | None:
    """On the connection for holds, since it deals in their transaction."""
    return Dealer.find(routing_db(), dataset.id.hex, user_id.hex) if user_id else None


def _records(dataset: Any, dealer: Dealer | None) -> Records:
    return DisguisedRecords(db(), dataset.id.hex, dealer) if dealer else Records(db(), dataset.id.hex)


def _narrow(records: Records, query: Any, conditions: Any, ranked: bool) -> dict[int, float]:
    for condition in conditions.filters if conditions else []:
        records.filter(condition)
    return records.match(query.q, query.field, ranked) if query else {}


def _is_pending_queue(conditions: Any) -> bool:
    """The UI asks for work as records that are pending both for the user and for the dataset."""
    pending = {
        type(condition.scope)
        for condition in (conditions.filters if conditions else [])
        if getattr(condition.scope, "property", None) == "status" and getattr(condition, "values", None) == ["pending"]
    }
    return pending == {ResponseFilterScope, RecordFilterScope}


def _describe(query: Any, conditions: Any, sort: Any) -> str:
    parts = [
        vars(part) | vars(part.scope) | {"scope": None, "user": None} for part in (*conditions.filters, *(sort or []))
    ]
    return repr([query, parts])


def _key(owner: Any) -> int:
    return scalar(db(), "SELECT key FROM ws_keys WHERE owner_id = ?", owner.id.hex)


def _results(page: Keys, scores: list[Any], total: int) -> Any:
    query = "SELECT n, record_id FROM ws_records WHERE n IN (SELECT value FROM json_each(?))"
    ids = dict(db().execute(query, [str(page.tolist())]))
    items = [
        SearchResponseItem(record_id=ids[n], score=s) for n, s in zip(page.tolist(), scores, strict=True) if n in ids
    ]
    return SearchResponses(items=items, total=total)
