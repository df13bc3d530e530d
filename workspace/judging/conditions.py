"""Comparisons such as `origin!=x` or `rm_margin>=0.2`, for --where and for rules. Values are only ever data."""

import math
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from workspace.errors import InputError
from workspace.judging.keys import Keys
from workspace.model import Column, Mask

Where = str | Sequence[str] | Mapping[str, str | Sequence[str]]
"""One condition, several, or for each key the values that it may equal."""

ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
VALUES_LISTED = 40
_LISTS = (list, tuple, set)
_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==|=|<|>)(.*)", re.DOTALL)


class Condition(NamedTuple):
    key: str
    operator: str
    value: str

    def __str__(self) -> str:
        return "".join(self)

    def test(self) -> Callable[[Any], bool]:
        """Whether a cell meets it. A list does if one of its values does. No value at all is unequal to everything."""
        matches = _order_test(ORDERS[self.operator], self.value) if self.operator in ORDERS else _equality(self.value)
        is_wanted = self.operator != "!="

        def holds_for(cell: Any) -> bool:
            if isinstance(cell, _LISTS):
                return any(map(matches, cell)) == is_wanted
            return (cell is not None and matches(cell)) == is_wanted

        return holds_for


def parse(where: Where | None) -> list[Condition]:
    if isinstance(where, Mapping):
        return [Condition(key, "=", str(value).strip()) for key, values in where.items() for value in _values(values)]
    conditions = []
    for text in _values(where):
        match = _CONDITION.fullmatch(text.strip())
        if not match:
            raise InputError(
                f"{text!r} is not a condition. Give KEY=VALUE, or use !=, <, <=, > or >=, as in 'score>=0.2'. "
                "In a shell, put it in quotes."
            )
        key, sign, value = match.groups()
        conditions.append(Condition(key.strip(), sign.replace("==", "="), value.strip()))
    return conditions


def in_words(conditions: Iterable[Condition]) -> str:
    return " and ".join(" or ".join(map(str, group)) for group in _alternatives(conditions))


def matching(keys: Keys, conditions: Iterable[Condition]) -> Mask:
    """The items that meet all the conditions, where those that one key equals are alternatives."""
    mask = np.ones(keys.size, bool)
    for group in _alternatives(conditions):
        column = keys.column(group[0].key)
        mask &= np.any([column.where(condition.test()) for condition in group], axis=0)
    return mask


def select(keys: Keys, conditions: Sequence[Condition]) -> Mask:
    """The same for conditions that someone has just typed, so one that cannot be what they meant is refused."""
    for condition in conditions:
        if problem := _mistake(condition, keys.column(condition.key)):
            raise InputError(f"No item of {keys.dataset_name} has {problem}")
    return matching(keys, conditions)


def as_number(value: Any) -> float | None:
    """A finite number, though a table's cell holds it as text."""
    if isinstance(value, bool) or not isinstance(value, (str, int, float)):
        return None
    try:
        # Whole numbers stay exact, since ids are often longer than a float.
        number = int(value) if isinstance(value, int) or str(value).strip().lstrip("-").isdecimal() else float(value)
        return number if math.isfinite(number) else None
    except (ValueError, OverflowError):
        return None


def _equality(wanted: str) -> Callable[[Any], bool]:
    number = as_number(wanted)

    def equals(value: Any) -> bool:
        if isinstance(value, bool):
            return str(value).casefold() == wanted.casefold()
        return str(value).strip() == wanted or (number is not None and as_number(value) == number)

    return equals


def _order_test(order: Callable[[Any, Any], bool], bound: str) -> Callable[[Any], bool]:
    limit = as_number(bound)
    if limit is None:  # such as a date, which sorts as its text does
        return lambda value: as_number(value) is None and order(str(value).strip(), bound)
    return lambda value: (number := as_number(value)) is not None and order(number, limit)


def _mistake(condition: Condition, column: Column[Any]) -> str | None:
    def values() -> Iterator[Any]:
        return (value for cell in column.values for value in _values(cell))

    wants_number = as_number(condition.value) is not None
    if condition.operator in ORDERS:
        is_possible = any((as_number(value) is not None) == wants_number for value in values() if value != "")
        missing = f"{'a number' if wants_number else 'a text'} for {condition.key}, to compare with {condition.value}"
    else:
        equality = condition._replace(operator="=")
        is_possible = any(map(equality.test(), values()))
        missing = str(equality)
    if is_possible:
        return None
    known = sorted({str(value)[:80] for value in values()})[:VALUES_LISTED]
    return f"{missing}. Its values include: {', '.join(known)}."


def _alternatives(conditions: Iterable[Condition]) -> list[list[Condition]]:
    groups: dict[object, list[Condition]] = defaultdict(list)
    for condition in conditions:
        groups[condition.key if condition.operator == "=" else condition].append(condition)
    return list(groups.values())


def _values(cell: Any) -> Sequence[Any]:
    if isinstance(cell, _LISTS):
        return list(cell)
    return [] if cell is None else [cell]
