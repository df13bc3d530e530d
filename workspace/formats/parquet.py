"""Rows to Parquet shards that `datasets` opens, with images as Image features."""

import json
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from workspace import limits
from workspace.home.parts import column
from workspace.model import Column, Row
from workspace.tasks.task import IMAGE

GROUP_ROWS = 2000
GROUP_BYTES = 12 * limits.MEBIBYTE  # in larger groups each buffer is fresh memory, which costs more than it saves
SHARD_BYTES = 500 * limits.MEBIBYTE
_SHARED_IMAGES = pa.dictionary(pa.int32(), IMAGE)


class Shards(AbstractContextManager["Shards"]):
    """Writes nothing for no rows, since `load_dataset` fails on an empty file."""

    def __init__(self, folder: Path, split: str, schema: pa.Schema) -> None:
        self.count = 0
        self._folder = folder
        self._split = split
        images = {IMAGE: {"_type": "Image"}, pa.list_(IMAGE): [{"_type": "Image"}]}
        features = {field.name: images[field.type] for field in schema if field.type in images}
        self._schema = schema.with_metadata({"huggingface": json.dumps({"info": {"features": features}})})
        paths = {IMAGE: "{}.bytes", pa.list_(IMAGE): "{}.list.element.bytes"}
        self._heavy = [paths[field.type].format(field.name) for field in schema if field.type in paths]
        self._rows: list[Row] = []
        self._bytes = 0
        self._shards = 0
        self._file: Any = None
        self._writer: Any = None
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def add(self, row: Row, size: int = 0) -> None:
        self._rows.append(row)
        self.count += 1
        self._bytes += size
        if len(self._rows) == GROUP_ROWS or self._bytes > GROUP_BYTES:
            self._flush()

    def add_group(self, columns: Sequence[list[Any]]) -> None:
        """Rows that the caller has as columns, in the schema's order. Arrow writes them while Python goes on."""
        arrays = [_as_array(values, field.type) for values, field in zip(columns, self._schema, strict=True)]
        if self._writing:
            self._writing.result()
        self._writing = self._thread.submit(self._write, arrays) if columns[0] else None

    def __exit__(self, error: object, *_: object) -> None:
        with self._thread:
            if error is None:
                self._flush()
                self._flush()  # waits for the last group
        try:
            self._close_shard()
        except OSError:
            if error is None:
                raise

    def _flush(self) -> None:
        rows, self._rows, self._bytes = self._rows, [], 0
        self.add_group([[row.get(name) for row in rows] for name in self._schema.names])

    def _write(self, arrays: list[pa.Array]) -> None:
        spread = [array.dictionary_decode() if array.type == _SHARED_IMAGES else array for array in arrays]
        table = pa.Table.from_arrays(spread, schema=self._schema)
        if self._writer is None:
            self._folder.mkdir(exist_ok=True)
            self._file = pa.OSFile(str(self._folder / f"{self._split}-{self._shards:05}.parquet"), "wb")
            self._shards += 1
            # Images are compressed already, and a dictionary stores once a picture that neighbouring rows share.
            self._writer = pq.ParquetWriter(
                self._file,
                self._schema,
                compression={field.name: "snappy" for field in self._schema if not pa.types.is_nested(field.type)},
                use_dictionary=self._heavy,
                dictionary_pagesize_limit=4 * GROUP_BYTES,
                write_statistics=False,
            )
        self._writer.write_table(table)
        if self._file.tell() > SHARD_BYTES:
            self._close_shard()

    def _close_shard(self) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            with self._file:
                writer.close()


def _as_array(values: list[Any], kind: pa.DataType) -> pa.Array:
    """A picture that several rows share is copied once here, and for each of them on the writer's thread."""
    if kind != IMAGE:
        return column(values, kind)
    cells, coded = {id(cell): cell for cell in values}, Column.of(map(id, values))
    return pa.DictionaryArray.from_arrays(coded.codes, column([cells[key] for key in coded.values], kind))
