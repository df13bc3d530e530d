"""Argilla's filters, sorts and text queries, over the side tables."""

import sqlite3
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
from argilla_server.search_engine import (
    MetadataFilterScope,
    RangeFilter,
    RecordFilterScope,
    ResponseFilterScope,
    SuggestionFilterScope,
)

from workspace.embedded import index
from workspace.embedded.database import as_json, scalar
from workspace.embedded.selection import Keys, only, parse, select, without
from workspace.embedded.text import parse_query

Query = tuple[str, list[Any]]

_orders: dict[int, tuple[int, Keys]] = {}


class Records:
    """A dataset's records in queue order, to be narrowed and sorted."""

    def __init__(self, db: sqlite3.Connection, dataset_id: str) -> None:
        self._db = db
        self._dataset_id = dataset_id
        self.d, version = db.execute(
            "SELECT d, order_version FROM ws_datasets WHERE dataset_id = ?", [dataset_id]
        ).fetchone()
        if _orders.get(self.d, (None,))[0] != version:
            _orders[self.d] = version, select(db, "SELECT n FROM ws_records WHERE d = ? ORDER BY rank, n", self.d)
        self.keys = _orders[self.d][1]

    @property
    def keys(self) -> Keys:
        if self._left_out:
            self.keys = without(self._keys, np.concatenate(self._left_out))
        return self._keys

    @keys.setter
    def keys(self, keys: Keys) -> None:
        self._keys = keys
        # A queue leaves out several small sets. They are put together first, so that the dataset is copied once.
        self._left_out: list[Keys] = []

    def filter(self, condition: Any) -> None:
        scope = condition.scope
        if isinstance(scope, ResponseFilterScope) and not scope.question and hasattr(condition, "values"):
            self._filter_by_response_status(scope, condition.values)
        elif isinstance(scope, RecordFilterScope) and scope.property == "status" and hasattr(condition, "values"):
            self._filter_by_record_status(condition.values)
        else:
            (values, parameters), (test, operands) = self._values(scope), _test(condition)
            self.keys = only(
                self.keys, select(self._db, f"SELECT n FROM ({values}) WHERE {test}", *parameters, *operands)
            )

    def match(self, text: str, field: str | None, ranked: bool) -> dict[int, float]:
        """Keep the records that match. With `ranked`, order them by BM25 and return their scores."""
        index.catch_up(self._db)
        expression, table = parse_query(text), index.text_table(self.d)
        if text.strip() == "*" or not len(self.keys):
            return {}
        if expression is None:
            self.keys = self.keys[:0]
            return {}
        match = (
            f"c{list(index.text_columns(self._db, self.d)).index(field)} : ({expression.match})"
            if field
            else expression.match
        )
        matching = f"FROM {table} WHERE {table} MATCH ?"
        try:
            if ranked and not expression.negated:
                scores = dict(self._db.execute(f"SELECT rowid, -rank {matching} ORDER BY rank", [match]))
                self.keys = only(np.fromiter(scores, np.int64), self.keys)
                return scores
            found = select(self._db, f"SELECT rowid AS n {matching}", match)
        except sqlite3.OperationalError as error:
            if "fts5" not in str(error).lower():
                raise
            raise ValueError("This search has too many words or brackets. Shorten it.") from error
        self.keys = without(self.keys, found) if expression.negated else only(self.keys, found)
        return {}

    def sort(self, orders: list[Any]) -> None:
        """As Argilla's engines do: a list counts as its most extreme value, and records without a value come last."""
        for order in reversed(orders):
            values, parameters = self._values(order.scope)
            if isinstance(order.scope, ResponseFilterScope) and order.scope.question:
                mean = "iif(typeof(value) = 'text', min(value), round(avg(value)))"
                values = f"SELECT n, {mean} AS value FROM ({values}) GROUP BY n"
            direction = "DESC" if order.order == "desc" else "ASC"
            query = f"SELECT group_concat(n), count(*) FROM ({values}) GROUP BY value ORDER BY value {direction}"
            if not (groups := self._db.execute(query, parameters).fetchall()):
                continue
            members, sizes = zip(*groups, strict=True)
            keys = parse(",".join(members))
            place = np.full(max(keys.max(), self.keys.max(initial=0)) + 1, len(groups))
            np.minimum.at(place, keys, np.repeat(np.arange(len(groups)), sizes))
            self.keys = self.keys[np.argsort(place[self.keys], kind="stable")]

    def _select(self, query: str, *parameters: Any) -> Keys:
        return select(self._db, query, self.d, *parameters)

    def _filter_by_record_status(self, statuses: list[str]) -> None:
        completed = self._select("SELECT n FROM ws_records WHERE d = ? AND status = 'completed'")
        if "pending" not in statuses:
            self.keys = only(self.keys, completed)
        if "completed" not in statuses:
            self._left_out.append(completed)

    def _filter_by_response_status(self, scope: Any, statuses: list[str]) -> None:
        answers, parameters = self._values(scope)
        query = f"SELECT n FROM ({answers}) WHERE value IN (SELECT value FROM json_each(?))"
        chosen = select(self._db, query, *parameters, as_json(statuses))
        if "pending" in statuses:
            self._left_out.append(without(select(self._db, answers, *parameters), chosen))
        else:
            self.keys = only(self.keys, chosen)

    def _values(self, scope: Any) -> Query:
        """A query for `n` and `value`, with a row for each value that a record has in this scope."""
        if isinstance(scope, MetadataFilterScope | SuggestionFilterScope):
            is_metadata = isinstance(scope, MetadataFilterScope)
            part, name = ("metadata", scope.metadata_property) if is_metadata else (scope.property, scope.question)
            query = "SELECT key FROM ws_keys WHERE dataset_id = ? AND part = ? AND name = ?"
            return "SELECT n, value FROM ws_facets WHERE key = ?", [
                scalar(self._db, query, self._dataset_id, part, name)
            ]
        if isinstance(scope, RecordFilterScope):
            column = {name: name for name in ("id", "external_id", "inserted_at", "updated_at", "status")}[
                scope.property
            ]
            joined = "ws_records JOIN records ON records.id = record_id"
            return f"SELECT n, records.{column} AS value FROM {joined} WHERE d = ? AND records.{column} NOTNULL", [
                self.d
            ]
        whose, user = ("AND ws_answers.user_id = ?", [scope.user.id.hex]) if scope.user else ("", [])
        if not scope.question:
            return f"SELECT n, status AS value FROM ws_answers WHERE d = ? {whose}", [self.d, *user]
        query = f"""
            SELECT n, item.atom AS value FROM ws_answers CROSS JOIN ws_records USING (n)
            CROSS JOIN responses ON responses.record_id = ws_records.record_id
                AND responses.user_id = ws_answers.user_id
            CROSS JOIN json_each(responses."values") AS answer CROSS JOIN json_each(answer.value, '$.value') AS item
            WHERE answer.key = ? AND item.atom NOTNULL AND ws_answers.d = ? {whose}
        """
        return query, [scope.question, self.d, *user]


def _test(condition: Any) -> Query:
    if isinstance(condition, RangeFilter):
        bounds = {sign: bound for sign, bound in ((">=", condition.ge), ("<=", condition.le)) if bound is not None}
        return " AND ".join(f"value {sign} ?" for sign in bounds), [
            _typed(condition.scope, b)[-1] for b in bounds.values()
        ]
    operands = [operand for term in condition.values for operand in _typed(condition.scope, term)]
    return f"value IN ({', '.join('?' * len(operands))})", operands


def _typed(scope: Any, term: Any) -> list[Any]:
    """Terms arrive as text. Return the forms in which the value could be stored, the most specific last."""
    if isinstance(scope, RecordFilterScope):
        if scope.property in ("inserted_at", "updated_at"):
            moment = datetime.fromisoformat(str(term))
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
            return [moment.isoformat(" ", "microseconds")]
        return [str(term).replace("-", "") if scope.property == "id" else str(term)]
    with suppress(ValueError):
        return [term, float(term)]
    return [term]
