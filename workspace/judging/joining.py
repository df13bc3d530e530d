"""Joining a user's table to items, on one key."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from workspace.errors import InputError, InvalidRowError
from workspace.judging.conditions import as_number
from workspace.model import Column, Reading, Row
from workspace.sources.source import fold

# What spreadsheets, R and pandas write for no value.
NO_VALUE = {"", "nan", "na", "n/a", "#n/a", "null", "none"}


class Join:
    """The values of each of a table's other columns, by key."""

    def __init__(self, label: str, on: str, keys: Column[Any]) -> None:
        self._label = label
        self._on = on
        self._keys = keys.map(_as_key)
        self._known = set(self._keys.counts()) - {None}
        self.columns: dict[str, dict[object, Any]] = defaultdict(dict)
        # Why a column cannot be a signal, for each that cannot.
        self.unusable: dict[str, str] = {}
        self.unmatched = 0

    def add(self, rows: Iterable[Row | InvalidRowError]) -> None:
        count = 0
        for count, row in enumerate(rows, 1):
            if isinstance(row, InvalidRowError):
                raise InputError(f"{self._label}: row {count - 1} {row}. Correct it. Nothing was changed.")
            self._add_row(count - 1, row)
        if self.unmatched == count:
            example = next(iter(self._known), "")
            raise InputError(
                f"No row of {self._label} has the {self._on} of an item, such as {example!r}. Check the file and --on."
            )

    def readings(self, column: str, item_ids: Sequence[str]) -> list[Reading]:
        """A column's values for the items: numbers if they all are, and otherwise labels."""
        cells = self.columns[column]
        filled = {key: cell for key, cell in cells.items() if str(cell).strip().casefold() not in NO_VALUE}
        values: dict[object, Any] = {key: _as_float(cell) for key, cell in filled.items()}
        if None in values.values():
            values = {key: _as_label(cell) for key, cell in cells.items() if str(cell).strip()}
        pairs = zip(item_ids, self._keys.to_list(), strict=True)
        return [Reading(item_id, values[key]) for item_id, key in pairs if key in values]

    def _add_row(self, number: int, row: Row) -> None:
        on = self._on if self._on in row else next((name for name in row if fold(name) == fold(self._on)), None)
        if on is None:
            raise InputError(
                f"{self._label} has no column {self._on!r} in row {number}. Give --on one of: {', '.join(row)}."
            )
        key = _as_key(row[on])
        if key not in self._known:
            self.unmatched += 1
            return
        for column, cell in row.items():
            if column == on or cell is None or (isinstance(cell, float) and math.isnan(cell)):
                continue
            if isinstance(cell, list | dict | bytes | tuple) or (hasattr(cell, "__array__") and cell.ndim):
                self.unusable[column] = "it holds more than one number or label"
            elif self.columns[column].setdefault(key, cell) != cell:
                raise InputError(
                    f"{self._label}: row {number} gives {on} {row[on]} a second, different {column}. "
                    "Keep one row for each, or join on item_id. Nothing was changed."
                )


def _as_key(cell: Any) -> object:
    """The same for 7, "7" and 7.0, as tables write one id. "007" stays itself."""
    if cell is None or isinstance(cell, list | dict | tuple):
        return None
    text = str(cell).strip()
    return (text.removesuffix(".0") if as_number(text) is not None else text) or None


def _as_float(cell: Any) -> float | None:
    """Infinities too, which a log-probability can be."""
    try:
        return None if isinstance(cell, bool) else float(cell)
    except (TypeError, ValueError, OverflowError):
        return None


def _as_label(cell: Any) -> str:
    text = str(cell).strip()
    return text.lower() if text.lower() in ("true", "false") else text
