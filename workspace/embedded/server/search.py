"""A page of records, as the UI asks for it.

The stock route lets an annotator filter and sort on hidden metadata, and builds each record through the ORM, which
holds up everyone's answers for 15 ms. Argilla still validates and translates the query. A test compares the two.
"""

import json
from collections import defaultdict
from types import SimpleNamespace
from typing import Any
from uuid import UUID

from argilla_server.api.handlers.v1.datasets import records as stock
from argilla_server.api.policies.v1 import DatasetPolicy, authorize
from argilla_server.api.schemas.v1.records import SearchRecordsQuery
from argilla_server.database import get_async_db
from argilla_server.errors import ForbiddenOperationError
from fastapi import APIRouter, Depends, Query, Request
from fastapi.responses import JSONResponse

from workspace.embedded.database import as_json, scalar
from workspace.embedded.server.answers import find_dataset
from workspace.embedded.server.auth import Actor, signed_in
from workspace.embedded.server.context import db
from workspace.embedded.server.disguise import disguise, find_dealer
from workspace.embedded.server.engine import Engine
from workspace.model import Json

router = APIRouter()
_LISTED = "IN (SELECT value FROM json_each(?))"
_JSON_COLUMNS = {"fields", "metadata", "values", "value", "score"}


@router.post("/me/datasets/{dataset_id}/records/search", response_model=None)
async def search(
    request: Request,
    dataset_id: UUID,
    body: SearchRecordsQuery,
    include: Any = Depends(stock.parse_record_include_param),
    offset: int = Query(0, ge=0),
    limit: int = Query(stock.LIST_DATASET_RECORDS_LIMIT_DEFAULT, ge=1, le=stock.LIST_DATASET_RECORDS_LIMIT_LE),
    session: Any = Depends(get_async_db),
) -> JSONResponse:
    actor = signed_in(request)
    dataset = _with_distribution(find_dataset(dataset_id))
    await authorize(actor, DatasetPolicy.search_records(dataset))
    parts = [*((body.filters and body.filters.and_) or []), *(body.sort or [])]
    used = {part.scope.metadata_property for part in parts if part.scope.entity == "metadata"}
    if actor.role == "annotator" and used - visible_metadata(dataset_id):
        raise ForbiddenOperationError()
    await stock._validate_search_records_query(session, body, dataset)
    found = await stock._get_search_responses(session, Engine(actor.id), dataset, limit, offset, body, actor)
    scores = {item.record_id.hex: item.score for item in found.items}
    records = _records(list(scores), dataset_id, actor, include)
    items = [{"record": records[key], "query_score": score} for key, score in scores.items() if key in records]
    return JSONResponse({"items": items, "total": found.total})


def visible_metadata(dataset_id: UUID) -> set[str]:
    """The names of the metadata that annotators may see."""
    query = "SELECT name FROM metadata_properties WHERE dataset_id = ? AND allowed_roles LIKE '%\"annotator\"%'"
    return {name for (name,) in db().execute(query, [dataset_id.hex])}


def _with_distribution(dataset: Any) -> Any:
    distribution = scalar(db(), "SELECT distribution FROM datasets WHERE id = ?", dataset.id.hex)
    return SimpleNamespace(**vars(dataset), distribution=json.loads(distribution))


def _records(keys: list[str], dataset_id: UUID, actor: Actor, include: Any) -> dict[str, Json]:
    listed = as_json(keys)
    columns = "id, status, fields, metadata, external_id, dataset_id, inserted_at, updated_at"
    records = {key: found[0] for key, found in _read(f"id, {columns} FROM records WHERE id {_LISTED}", listed).items()}
    if actor.role == "annotator":
        visible = visible_metadata(dataset_id)
        for record in records.values():
            record["metadata"] = record["metadata"] and {k: v for k, v in record["metadata"].items() if k in visible}
    if include and include.with_responses:
        columns = 'id, "values", status, record_id, user_id, inserted_at, updated_at'
        query = f"record_id, {columns} FROM responses WHERE record_id {_LISTED} AND +user_id = ?"
        _attach(records, "responses", _read(query, listed, actor.id.hex))
    if include and include.with_suggestions:
        columns = "id, question_id, type, value, agent, score, inserted_at, updated_at"
        query = f"record_id, {columns} FROM suggestions WHERE record_id {_LISTED}"
        _attach(records, "suggestions", _read(query, listed))
    if include and (include.with_all_vectors or include.with_some_vector):
        _attach_vectors(records, listed, include.vectors)
    if dealer := find_dealer(dataset_id, actor.id):
        disguise(records, dataset_id, dealer)
    return records


def _attach(records: dict[str, Json], name: str, parts: dict[str, list[Json]]) -> None:
    for key, record in records.items():
        record[name] = parts.get(key, [])


def _attach_vectors(records: dict[str, Json], listed: str, names: list[str] | None) -> None:
    joined = "vectors CROSS JOIN vectors_settings ON vectors_settings.id = vector_settings_id"
    found = _read(f"record_id, name, value FROM {joined} WHERE record_id {_LISTED}", listed)
    for key, record in records.items():
        record["vectors"] = {v["name"]: v["value"] for v in found.get(key, []) if not names or v["name"] in names}


def _read(selection: str, *parameters: str) -> dict[str, list[Json]]:
    """Rows as the API writes them, grouped by the first column."""
    cursor = db().execute(f"SELECT {selection}", parameters)
    names = [column[0] for column in cursor.description[1:]]
    rows = defaultdict(list)
    for key, *cells in cursor:
        rows[key].append({name: _as_in_api(name, cell) for name, cell in zip(names, cells, strict=True)})
    return rows


def _as_in_api(column: str, cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    if column in _JSON_COLUMNS:
        return json.loads(cell)
    if column.endswith("_at"):
        return cell.replace(" ", "T")
    is_uuid = column == "id" or (column.endswith("_id") and column != "external_id")
    return str(UUID(cell)) if is_uuid else cell
