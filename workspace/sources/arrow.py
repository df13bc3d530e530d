"""Parquet and Arrow files."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from workspace import limits
from workspace.sources.source import Batch

BATCH_ROWS = 1000
BATCH_BYTES = 4 * limits.MEBIBYTE


def read_parquet(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    with pq.ParquetFile(path, buffer_size=limits.MEBIBYTE, pre_buffer=False) as file:
        groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
        widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=1)
        size = max(1, min(BATCH_ROWS, BATCH_BYTES // max(widest, 1)))
        for index in range(file.num_row_groups):
            for batch in file.iter_batches(size, [index], use_threads=False):
                yield from as_batches(batch, file.schema_arrow)


def read_arrow(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    with pa.OSFile(str(path)) as file, pa.ipc.open_stream(file) as stream:
        for batch in stream:
            yield from as_batches(batch, stream.schema)


def as_batches(table: pa.RecordBatch | pa.Table, schema: pa.Schema) -> Iterator[Batch]:
    """Rows as Python values, with each Hugging Face ClassLabel as its name in place of its number."""
    features = json.loads((schema.metadata or {}).get(b"huggingface", "{}")).get("info", {}).get("features", {})
    labels = {
        name: dict(enumerate(feature["names"]))
        for name, feature in features.items()
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and name in schema.names
    }
    types = pa.schema(field for field in schema if field.name not in labels)
    step = max(1, min(BATCH_ROWS, 4 * BATCH_BYTES * len(table) // max(table.nbytes, 1)))
    for start in range(0, len(table), step):
        rows = table.slice(start, step).to_pylist()
        for name, names in labels.items():
            for row in rows:
                row[name] = names.get(row[name])
        yield Batch(rows, types)
