"""Source rows on disk: Parquet parts that hold each row as read, beside the item that it became."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from workspace.home.files import replacing
from workspace.model import Item, Row

NUMBER, ITEM_ID, ITEM, PROBLEM = OURS = ("workspace:row", "workspace:item_id", "workspace:item", "workspace:problem")

_decode_item = msgspec.json.Decoder(Item).decode


class StoredRow(msgspec.Struct, gc=False):
    """A row of a source. An invalid one has a `problem` in place of an item and values."""

    source: str
    number: int
    item: Item | None = None
    problem: str = ""
    values: Row = {}


def write_part(path: Path, rows: Sequence[StoredRow], types: pa.Schema | None = None) -> None:
    # A task can put what a text cell stands for in its place, such as a boolean, so text columns are not held to type.
    known = {field.name: field.type for field in types or [] if field.type not in (pa.string(), pa.large_string())}
    names = dict.fromkeys(name for row in rows for name in row.values if name not in OURS)
    columns = {name: column([row.values.get(name) for row in rows], known.get(name)) for name in names} | {
        NUMBER: pa.array([row.number for row in rows], pa.int64()),
        ITEM_ID: pa.array([row.item and row.item.id for row in rows], pa.string()),
        ITEM: pa.array([row.item and msgspec.json.encode(row.item) for row in rows], pa.binary()),
        PROBLEM: pa.array([row.problem for row in rows], pa.string()),
    }
    with replacing(path) as file:
        pq.write_table(pa.table(columns), file, compression="zstd", use_dictionary=False, write_statistics=False)


def read_part(path: Path, source: str, with_values: bool) -> Iterator[StoredRow]:
    with pq.ParquetFile(path) as file:
        table = file.read(None if with_values else [NUMBER, ITEM, PROBLEM], use_threads=False)
    values = table.drop_columns(list(OURS)).to_pylist() if with_values else []
    ours = zip(*(table[name].to_pylist() for name in (NUMBER, ITEM, PROBLEM)), strict=True)
    for index, (number, item, problem) in enumerate(ours):
        yield StoredRow(source, number, item and _decode_item(item), problem, values[index] if values else {})


def read_item_ids(path: Path) -> list[str | None]:
    with pq.ParquetFile(path) as file:
        return file.read([ITEM_ID], use_threads=False)[ITEM_ID].to_pylist()


def common_schema(paths: Iterable[Path]) -> pa.Schema:
    """One schema for the source columns of all parts. A column whose types cannot be reconciled becomes text."""
    types: dict[str, pa.DataType] = {}
    for path in paths:
        for field in pq.read_schema(path):
            if field.name not in OURS:
                types[field.name] = _common_type(types.get(field.name, field.type), field.type)
    return pa.schema(types)


def column(values: list[Any], kind: pa.DataType | None = None) -> pa.Array:
    """Values as an Arrow column, or as JSON text where they have no one type that Parquet can store."""
    try:
        array = pa.array(values, kind)
        if "struct<>" not in str(array.type):
            return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    texts = [v if v is None or isinstance(v, str) else json.dumps(v, ensure_ascii=False, default=str) for v in values]
    return pa.array(texts, pa.string())


def _common_type(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    if first == second:
        return first
    try:
        schemas = [pa.schema({"column": kind}) for kind in (first, second)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()
