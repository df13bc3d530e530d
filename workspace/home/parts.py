"""A source's rows on disk, in Parquet parts.

Each part is two files of one name, with a line for each row: in `rows/` its values as read, and in `items/` the item
that it became. Beside the whole item stand the few columns that fates, reports and the queue are worked out from.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash
from numpy.typing import NDArray

from workspace.home.files import replacing
from workspace.home.manifest import StoredSource
from workspace.model import Item, Labels, Positions, Row

# Gives a part's values their length even where no row has any.
NUMBER = "workspace:row"
ITEM_COLUMNS = pa.schema(
    {
        "number": pa.int64(),
        "problem": pa.string(),
        "item_id": pa.string(),
        "item": pa.binary(),
        "shown": pa.uint64(),  # a hash of what its record is made from
        "judge": pa.string(),
        "source_id": pa.string(),
        "swapped": pa.bool_(),
        "labels": pa.binary(),
        "metadata": pa.binary(),
        "evidence": pa.binary(),
        "models": pa.binary(),
        "prompt": pa.uint64(),  # a hash
        "length_a": pa.int64(),
        "length_b": pa.int64(),
        "pictures": pa.list_(pa.string()),
    }
)
# Read with every table of rows. Few commands need the others, which would double its size.
NARROW = [name for name in ITEM_COLUMNS.names if name not in ("item", "shown", "source_id", "pictures")]
REPETITIVE = ["problem", "judge", "labels", "metadata", "evidence", "models"]

decode_item = msgspec.json.Decoder(Item).decode
_encode = msgspec.json.Encoder().encode
_NO_ITEM = Item("")


class StoredRow(msgspec.Struct, gc=False):
    """A row of a source, numbered from 0. An invalid one has a `problem` in place of an item and values."""

    number: int
    item: Item | None = None
    problem: str = ""
    values: Row = {}


class Part(NamedTuple):
    """The two files that hold some rows of a source."""

    source: StoredSource
    items: Path
    values: Path


class Lines(NamedTuple):
    """Some items of one part, with what their whole source says of them. Another process can read them too."""

    part: Part
    places: Positions
    labels: list[Labels]

    def encoded(self) -> pa.ChunkedArray:
        return read_table(self.part.items, ["item"])["item"].take(as_arrow(self.places))

    def values(self) -> pa.Table:
        return read_table(self.part.values).take(as_arrow(self.places)).drop_columns(NUMBER)

    def decode(self, encoded: pa.ChunkedArray) -> Iterator[Item]:
        for content, labels in zip(encoded.to_pylist(), self.labels, strict=True):
            item = decode_item(content)
            item.labels = labels
            yield item


def part_name(first_number: int) -> str:
    return f"{first_number:012}.parquet"


def write_values(path: Path, rows: Sequence[StoredRow], types: pa.Schema | None = None) -> None:
    # A layout can put what a text cell stands for in its place, such as a boolean, so text is not held to its type.
    known = {field.name: field.type for field in types or [] if field.type not in (pa.string(), pa.large_string())}
    names = dict.fromkeys(name for row in rows for name in row.values)
    columns = {name: column([row.values.get(name) for row in rows], known.get(name)) for name in names}
    columns[NUMBER] = pa.array([row.number for row in rows], pa.int64())
    write_table(path, pa.table(columns))


def write_items(path: Path, rows: Sequence[StoredRow]) -> None:
    items = [row.item or _NO_ITEM for row in rows]
    lengths = [[len(answer) for answer in item.answers] for item in items]
    columns = {
        "number": [row.number for row in rows],
        "problem": [row.problem for row in rows],
        "item_id": [row.item and row.item.id for row in rows],
        "item": [row.item and _encode(row.item) for row in rows],
        "shown": [xxhash.xxh3_64_intdigest(_encode((item.fields, item.metadata, item.brought))) for item in items],
        "judge": [item.judge for item in items],
        "source_id": [item.source_id for item in items],
        "swapped": [item.swapped for item in items],
        "labels": [_encode(item.labels) for item in items],
        "metadata": [_encode(item.metadata) for item in items],
        "evidence": [_encode(item.evidence) for item in items],
        "models": [_encode(item.models) for item in items],
        "prompt": [xxhash.xxh3_64_intdigest(item.prompt.encode()) for item in items],
        "length_a": [sum(sides[:1]) for sides in lengths],
        "length_b": [sum(sides[1:2]) for sides in lengths],
        "pictures": [[picture.sha for picture in item.pictures] for item in items],
    }
    write_table(path, pa.table(columns, ITEM_COLUMNS))


def write_table(path: Path, table: pa.Table) -> None:
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd", use_dictionary=False, write_statistics=False)


def read_table(path: Path, columns: list[str] | None = None, coded: list[str] | None = None) -> pa.Table:
    """The `coded` columns come as dictionaries."""
    with pq.ParquetFile(path, read_dictionary=coded) as file:
        return file.read(columns, use_threads=False)


def read_items(path: Path) -> list[StoredRow]:
    """A part's rows, without their values."""
    columns = read_table(path, ["number", "item", "problem"]).to_pydict()
    return [
        StoredRow(number, item and decode_item(item), problem)
        for number, item, problem in zip(*columns.values(), strict=True)
    ]


def common_schema(paths: Iterable[Path]) -> pa.Schema:
    """One schema for the values of all parts. A column whose types cannot be reconciled becomes text."""
    fields = [(path, field) for path in paths for field in pq.read_schema(path) if field.name != NUMBER]
    types: dict[str, pa.DataType] = {}
    for _, field in fields:
        types[field.name] = _common_type(types.get(field.name, field.type), field.type)
    # A wider type need not hold the values: a float has no room for a 64-bit id.
    for path, field in fields:
        if field.type != pa.null() and types[field.name] not in (field.type, pa.string()):
            values = read_table(path, [field.name])[field.name].to_pylist()
            types[field.name] = column(values, types[field.name]).type
    return pa.schema(types)


def column(values: list[Any], kind: pa.DataType | None = None) -> pa.Array:
    """Values as an Arrow column, or as JSON text where they have no one type that Parquet can store."""
    try:
        array = pa.array(values, kind)
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    return pa.array([_as_text(value) for value in values], pa.string())


def as_numpy(array: pa.Array) -> NDArray[Any]:
    # Arrow's own conversions, both ways, import pandas, which takes longer than a small report does.
    return np.from_dlpack(array)


def as_arrow(positions: Positions) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(positions), [None, pa.py_buffer(np.ascontiguousarray(positions))])


def _as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    try:
        schemas = [pa.schema({"column": kind}) for kind in (first, second)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
