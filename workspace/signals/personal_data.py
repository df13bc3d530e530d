"""E-mail addresses, phone numbers and secret keys, in anything of a row that an export can hold."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from workspace.home.dataset import Dataset
from workspace.home.parts import read_table
from workspace.layouts.reader import RowReader
from workspace.model import Data, Item, Mask, Reading, Row
from workspace.signals import text_faults
from workspace.signals.signal import Signal, Survey

WITHHELD = "[withheld: personal data]"
# A licence obliges an export to name a picture's author, as the author asked to be named.
_CREDITS = re.compile(r"public.images.metadata|(.*[\W_])?(licen[cs]e|attribution|copyright|credits?)", re.IGNORECASE)
# Enough base64 spells any key by chance.
_ENCODED_FILE = re.compile(r";base64,[\w+/=]+")
_ESCAPE = re.compile(r"\\[nrt]")


def kinds_in(item: Item) -> Iterator[str]:
    """In what a person or a model is shown of an item."""
    data = [text for field in item.fields.values() if isinstance(field, Data) for text in _texts(field.value)]
    return text_faults.personal_data("\n".join(item.texts() + data))


def kind_in(value: Any) -> str | None:
    """The first kind in a text, or in the texts that a value is made of."""
    return next(text_faults.personal_data("\n".join(_texts(value))), None)


class Redactor:
    """Keeps personal data out of what an export holds besides the rows that were checked."""

    def __init__(self, dataset: Dataset) -> None:
        self._action = SIGNAL.action(dataset.settings)
        self._pseudonym = dataset.home.pseudonym
        self._judge_columns = _judge_columns(dataset)

    def withholding(self, value: Any) -> Any:
        """What someone typed, or an error that quotes a cell."""
        return WITHHELD if self._action == "drop" and isinstance(value, str) and kind_in(value) else value

    def with_judge_disguised(self, values: Row, item: Item) -> Row:
        """A judge who goes by an e-mail address gets the pseudonym that `votes/` has, and the row is kept."""
        if not self._judge_columns or self._action == "keep":
            return values
        exposed = [name for name in self._judge_columns if kind_in(values.get(name))]
        return values | dict.fromkeys(exposed, self._pseudonym("source", item.judge)) if exposed else values


def _find(survey: Survey) -> Iterator[Reading]:
    dataset = survey.dataset
    unchecked = {*_judge_columns(dataset), *filter(_CREDITS.fullmatch, dataset.value_types.names)}
    suspects = _suspect_rows(dataset, unchecked)[dataset.items.first_rows] & ~dataset.items.withdrawn
    for item, values in dataset.read_rows(suspects):
        # Only the kind: a finding is shown to annotators and published with the export.
        details = [f"the text holds {kind}" for kind in kinds_in(item)] or [
            f"the column {name} holds {kind}"
            for name, value in values.items()
            if name not in unchecked and (kind := kind_in({name: value}))
        ]
        if details:
            yield Reading(item.id, detail="; ".join(details))


def _judge_columns(dataset: Dataset) -> list[str]:
    _, roles = RowReader(dataset.settings).columns.match(tuple(dataset.value_types.names))
    return roles.get("judge", [])


def _suspect_rows(dataset: Dataset, unchecked: set[str]) -> Mask:
    """The few rows that are worth decoding, found by a search over whole columns."""
    suspects, start = np.zeros(len(dataset.rows), bool), 0
    for part, size in zip(dataset.rows.parts, dataset.rows.part_sizes, strict=True):
        if not part.source.withdrawn:
            values = read_table(part.values)
            columns = [values[name] for name in values.column_names if name not in unchecked]
            for column in (*columns, read_table(part.items, ["item"])["item"].cast(pa.string())):
                suspects[start + _suspect_cells(column.combine_chunks())] = True
        start += size
    return suspects


def _suspect_cells(cells: pa.Array) -> np.ndarray:
    """The places of those that hold a suspect text, at any depth."""
    import pyarrow.compute as pc  # a twentieth of a second, at every command's start

    kind = cells.type
    if pa.types.is_dictionary(kind):
        return _suspect_cells(cells.dictionary_decode())
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return np.flatnonzero(pc.match_substring_regex(cells, text_faults.SUSPECT).fill_null(False))
    if pa.types.is_struct(kind):
        return np.concatenate([np.empty(0, np.intp), *map(_suspect_cells, cells.flatten())])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return np.asarray(pc.list_parent_indices(cells))[_suspect_cells(cells.flatten())]
    if pa.types.is_nested(kind):
        return np.flatnonzero([kind_in(cell) is not None for cell in cells.to_pylist()])
    return np.empty(0, np.intp)


def _texts(value: Any, key: str = "") -> Iterator[str]:
    """Each text in a value, after its key, since `phone` says what the digits are."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        # A cell can hold JSON or a printed Python list, where an escaped line end runs into the word after it.
        text, value = value, _ESCAPE.sub("\n", value)
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(text)
    if isinstance(value, str):
        yield f"{key}: {_ENCODED_FILE.sub('', value)}"
    elif isinstance(value, dict):
        for name, part in value.items():
            yield from _texts(part, str(name))
    elif isinstance(value, list | tuple):
        for part in value:
            yield from _texts(part, key)


SIGNAL = Signal("personal-data", "it holds an e-mail address, phone number or secret key", of_dataset=_find, version=2)
