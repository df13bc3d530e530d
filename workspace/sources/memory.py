"""A pandas DataFrame or a `datasets.Dataset`."""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from workspace.errors import InputError
from workspace.sources.arrow import BATCH_ROWS, as_batches
from workspace.sources.source import Batch, Source

IMAGE_ROWS = 32


def open_in_memory(data: Any, config: str | None) -> Source:
    """It has no place that it is from, so the next one that a dataset is given is its new version."""
    batches, label = _reader(data)
    hasher, encode = xxhash.xxh3_128(), msgspec.msgpack.Encoder(enc_hook=str).encode
    for batch in batches():
        try:
            hasher.update(encode(batch.rows))
        except (OverflowError, UnicodeEncodeError, ValueError):
            hasher.update(ascii(batch.rows).encode())
    return Source("memory", label, hasher.hexdigest(), batches, len(data), config, Path.cwd())


def _reader(data: Any) -> tuple[Callable[[], Iterator[Batch]], str]:
    # Whoever has made one has imported its library, so there is no need to import the other.
    pandas, datasets = sys.modules.get("pandas"), sys.modules.get("datasets")
    if pandas and isinstance(data, pandas.DataFrame):
        if data.columns.has_duplicates:
            raise InputError(f"Two columns are named {data.columns[data.columns.duplicated()][0]!r}. Rename one.")
        return partial(_frame_batches, data.reset_index() if any(data.index.names) else data), "DataFrame"
    if datasets and isinstance(data, datasets.Dataset):
        return partial(_dataset_batches, data), "Dataset"
    if datasets and isinstance(data, datasets.DatasetDict):
        raise InputError(f"That has the splits {', '.join(map(str, data))}. Give one of them, as in data['train'].")
    raise InputError(f"A {type(data).__name__} is no source. Give a path, a Hub id, a DataFrame or a datasets.Dataset.")


def _frame_batches(frame: Any) -> Iterator[Batch]:
    for start in range(0, len(frame), BATCH_ROWS):
        part = frame.iloc[start : start + BATCH_ROWS]
        records = part.astype(object).where(part.notna(), None).to_dict("records")
        yield Batch([{str(name): _plain(cell) for name, cell in record.items()} for record in records])


def _dataset_batches(dataset: Any) -> Iterator[Batch]:
    import datasets

    has_images = "Image" in str(dataset.features)
    # An image can be a path in this machine's cache. Neither an item's id nor an export may hold that.
    for table in dataset.with_format("arrow").iter(IMAGE_ROWS if has_images else BATCH_ROWS):
        embedded = datasets.table.embed_table_storage(table) if has_images else table
        yield from as_batches(embedded, dataset.features.arrow_schema)


def _plain(cell: Any) -> Any:
    """A cell as JSON or Parquet would have given it."""
    if isinstance(cell, str | bytes | int | float | None):
        return cell
    if isinstance(cell, dict):
        return {key: _plain(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return [_plain(value) for value in cell]
    if hasattr(cell, "getbands"):
        return _image_bytes(cell)
    if hasattr(cell, "tolist"):
        return _plain(cell.tolist())
    return str(cell) if isinstance(cell, Path) else cell


def _image_bytes(image: Any) -> dict[str, Any]:
    """A Pillow image may have been changed since it was opened, so it is stored as it is now, without loss."""
    encoded = io.BytesIO()
    (image.convert("RGB") if image.mode in ("CMYK", "YCbCr", "HSV") else image).save(encoded, "PNG")
    return {"bytes": encoded.getvalue(), "path": None}
