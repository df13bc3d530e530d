"""Argilla's filters, sorts and text queries, over the side tables."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
from argilla_server.search_engine import (
    MetadataFilterScope,
    RangeFilter,
    RecordFilterScope,
    ResponseFilterScope,
    SuggestionFilterScope,
)
from numpy.typing import NDArray

from workspace.embedded.database import as_json, scalar
from workspace.embedded.selection import Keys, Queue, as_flags, parse, select, without
from workspace.embedded.server import context
from workspace.embedded.server.remembered import remembered, version_of
from workspace.embedded.text import parse_query
from workspace.embedded.text_search import Search

Query = tuple[str, list[Any]]
Reader = Callable[[sqlite3.Connection, Query], NDArray[Any]]


class Records:
    """A dataset's records in queue order, to be narrowed and sorted."""

    def __init__(self, db: sqlite3.Connection, dataset_id: str) -> None:
        self._db = db
        self._dataset_id = dataset_id
        self.d, self._order_version = db.execute(
            "SELECT d, order_version FROM ws_datasets WHERE dataset_id = ?", [dataset_id]
        ).fetchone()
        self._version = version_of(db, self.d)
        order = remembered(("order", self.d), self._order_version, self._in_order)
        self.queue = Queue(order, remembered(("flags", self.d), self._order_version, partial(as_flags, order)))

    @property
    def keys(self) -> Keys:
        return self.queue.whole()

    @keys.setter
    def keys(self, keys: Keys) -> None:
        self.queue = Queue.of(keys)

    def filter(self, condition: Any) -> None:
        scope = condition.scope
        if isinstance(scope, ResponseFilterScope) and not scope.question and hasattr(condition, "values"):
            self._filter_by_response_status(scope, condition.values)
        elif isinstance(scope, RecordFilterScope) and scope.property == "status" and hasattr(condition, "values"):
            self._filter_by_record_status(condition.values)
        else:
            (values, parameters), (test, operands) = self._values(scope), _test(condition)
            query = f"SELECT n FROM ({values}) WHERE {test}", [*parameters, *operands]
            self._narrow(self._result(_bits, query, self._is_steady(scope)))

    def match(self, text: str, field: str | None, ranked: bool) -> dict[int, float]:
        """Keep the records that match. With `ranked`, order them by BM25 and return their scores."""
        expression = parse_query(text)
        if text.strip() == "*" or not len(self.queue):
            return {}
        if expression is None:
            self.keys = self.queue.first(0)
            return {}
        search = Search.of(self._db, self.d, expression, field)
        if ranked and not expression.negated:
            scores = search.scores(self._db)
            self.keys = self.queue.holding(np.fromiter(scores, np.int64))
            return scores
        bits = remembered(search, self._version, partial(_matching_bits, search, self.queue.order))
        self._narrow(bits, expression.negated)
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
            places = self._result(_places, (query, parameters), self._is_steady(order.scope))
            keys = self.keys
            self.queue = Queue(keys[np.argsort(places.take(keys, mode="clip"), kind="stable")], self.queue.flags)

    def _in_order(self) -> Keys:
        """Few records are ranked, so a new ranking does not take reading them all again."""
        every = self._result(_sorted_keys, ("SELECT n FROM ws_records WHERE d = ?", [self.d]), is_steady=True)
        front, back = (
            self._select(f"SELECT n FROM ws_records WHERE d = ? AND rank {sign} 0 ORDER BY rank, n") for sign in "<>"
        )
        back = without(back, front)  # it was ranked again between the two
        return np.concatenate([front, without(every, np.concatenate([front, back])), back])

    def _narrow(self, bits: NDArray[np.uint8], inversely: bool = False) -> None:
        self.queue = self.queue.narrowed(np.unpackbits(bits).view(np.bool_), inversely)

    def _result(self, read: Reader, query: Query, is_steady: bool) -> NDArray[Any]:
        compute, (text, parameters) = partial(read, self._db, query), query
        return remembered((text, *parameters), self._version, compute) if is_steady else compute()

    def _is_steady(self, scope: Any) -> bool:
        """Whether answers leave its values as they are."""
        if isinstance(scope, RecordFilterScope):
            return scope.property in ("id", "external_id", "inserted_at")
        return isinstance(scope, MetadataFilterScope | SuggestionFilterScope)

    def _select(self, query: str, *parameters: Any) -> Keys:
        return select(self._db, query, self.d, *parameters)

    def _filter_by_record_status(self, statuses: list[str]) -> None:
        completed = self._select("SELECT n FROM ws_records WHERE d = ? AND status = 'completed'")
        if "pending" not in statuses:
            self.queue = self.queue.narrowed(as_flags(completed))
        if "completed" not in statuses:
            self.queue = self.queue.without(completed)

    def _filter_by_response_status(self, scope: Any, statuses: list[str]) -> None:
        answers, parameters = self._values(scope)
        query = f"SELECT n FROM ({answers}) WHERE value IN (SELECT value FROM json_each(?))"
        chosen = select(self._db, query, *parameters, as_json(statuses))
        if "pending" in statuses:
            self.queue = self.queue.without(without(select(self._db, answers, *parameters), chosen))
        else:
            self.queue = self.queue.narrowed(as_flags(chosen))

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


def _sorted_keys(db: sqlite3.Connection, query: Query) -> Keys:
    return np.sort(select(db, query[0], *query[1]))


def _bits(db: sqlite3.Connection, query: Query) -> NDArray[np.uint8]:
    return np.packbits(as_flags(select(db, query[0], *query[1])))


def _matching_bits(search: Search, keys: Keys) -> NDArray[np.uint8]:
    return np.packbits(as_flags(search.keys_on_every_core(context.db, keys)))


def _places(db: sqlite3.Connection, query: Query) -> NDArray[Any]:
    """For each key, the first of the query's groups that holds it. The last stands for all higher keys."""
    groups = db.execute(*query).fetchall()
    keys = parse(",".join(members for members, _ in groups))
    # In as few bytes as will do, since NumPy sorts one or two by counting.
    numbers = np.arange(len(groups) + 1, dtype=np.min_scalar_type(len(groups)))
    places = np.full(keys.max(initial=0) + 2, numbers[-1])
    np.minimum.at(places, keys, np.repeat(numbers[:-1], [size for _, size in groups]))
    return places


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
