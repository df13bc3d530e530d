"""The cells of an export's rows, in any layout: their hashes, and the texts in them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import xxhash
from numpy.typing import NDArray
from rapidfuzz import fuzz
from rapidfuzz.distance import Prefix

from workspace.model import Row
from workspace.model.items import IMAGE_TAG

Hashes = NDArray[np.uint64]

EXCERPT_CHARACTERS, CHARACTERS_BEFORE = 100, 20
_ASKING = re.compile(r"prompt|instruction$|question$|conversation|messages", re.IGNORECASE)
_ANSWERING = re.compile(r"chosen|rejected|answer|response|completion|output|prediction|caption|text", re.IGNORECASE)
_NO_TEXT = re.compile(r"\.(responses|suggestion)|(^|_)(id|score|rating|model)s?($|_)|ratings", re.IGNORECASE)
_LABEL = re.compile(r"^winner|^human_ratings_|\.suggestion$")
# What says whose a message is, and not what it says.
_MARKUP_KEYS = ("role", "from", "type")


def is_text_column(name: str) -> bool:
    return bool(_ASKING.search(name) or _ANSWERING.search(name)) and not _NO_TEXT.search(name)


def is_label_column(name: str) -> bool:
    return bool(_LABEL.search(name))


def hashes(cells: pa.Array) -> Hashes:
    """One for each cell, whatever Arrow type holds its value. A null is 0, so a field of nulls is as good as none."""
    import pyarrow.compute as pc  # a twentieth of a second, at every command's start

    kind = cells.type
    found = np.zeros(len(cells), np.uint64)
    if pa.types.is_struct(kind):
        for field, part in zip(kind, cells.flatten(), strict=True):
            found += _mixed(hashes(part) * np.uint64(xxhash.xxh3_64_intdigest(field.name.encode()) | 1))
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        lengths = np.from_dlpack(pc.list_value_length(cells).fill_null(0)).astype(np.int64)
        rows = np.repeat(np.arange(len(cells)), lengths)
        places = np.arange(len(rows)) - (np.cumsum(lengths) - lengths)[rows]
        np.add.at(found, rows, _mixed(hashes(cells.flatten()) + places.astype(np.uint64) + np.uint64(1)))
    else:
        found[:] = [0 if value is None else xxhash.xxh3_64_intdigest(value) for value in _as_bytes(cells)]
    return found


def texts(value: Any) -> Iterator[str]:
    """Each text in a cell, in its order, without image tags. A cell can hold JSON."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(value)
    if isinstance(value, str):
        if plain := value.replace(IMAGE_TAG, "").strip():
            yield plain
    elif isinstance(value, dict):
        for key, part in value.items():
            if key not in _MARKUP_KEYS:
                yield from texts(part)
    elif isinstance(value, list):
        for part in value:
            yield from texts(part)


def excerpt(row: Row) -> str:
    """The start of a row's prompt or, where no column is plainly that, of its longest text."""
    asked = (text for name in row if _ASKING.search(name) and is_text_column(name) for text in texts(row[name]))
    return _cut(next(asked, None) or max(texts(_own(row)), key=len, default=""))


def changed_text(before: Row, after: Row) -> tuple[str, str]:
    """Among the texts that only one of two rows has, the two that are most alike."""
    old, new = list(texts(_own(before))), list(texts(_own(after)))
    gone, come = [text for text in old if text not in new], [text for text in new if text not in old]
    return max(product(gone or [""], come or [""]), key=lambda pair: fuzz.ratio(*pair) * min(map(len, pair)))


def where_they_part(before: str, after: str) -> tuple[str, str]:
    start = max(Prefix.similarity(before, after) - CHARACTERS_BEFORE, 0)
    return _cut(before, start), _cut(after, start)


def shown(value: Any) -> str:
    return _cut(value if isinstance(value, str) else str(value))


def _own(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in ("id", "item_id", "review")}


def _cut(text: str, start: int = 0) -> str:
    end = start + EXCERPT_CHARACTERS
    return f"{'…' if start else ''}{' '.join(text[start:end].split())}{'…' if text[end:] else ''}"


def _as_bytes(cells: pa.Array) -> list[bytes | None]:
    try:
        is_binary = pa.types.is_binary(cells.type) or pa.types.is_large_binary(cells.type)
        return (cells if is_binary else cells.cast(pa.large_string()).cast(pa.large_binary())).to_pylist()
    except pa.ArrowException:  # such as a map
        return [None if value is None else repr(value).encode() for value in cells.to_pylist()]


def _mixed(values: Hashes) -> Hashes:
    """So that a sum of them changes when two change places. 0 stays 0."""
    values = (values ^ (values >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))
