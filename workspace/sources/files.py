"""A file, a folder of shards, or a dataset saved with `save_to_disk`."""

import json
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from workspace import limits
from workspace.errors import InputError
from workspace.sources.arrow import read_arrow, read_parquet
from workspace.sources.source import Batch, Source
from workspace.sources.text import read_json, read_table

# A folder is read as the first of these kinds that it has.
READERS: dict[str, Callable[[Path, Collection[str]], Iterator[Batch]]] = {
    ".arrow": read_arrow,
    ".parquet": read_parquet,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".json": read_json,
    ".txt": read_table,
}


def open_path(path: Path, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    files = _data_files(path, config, split) if path.is_dir() else [path]
    if files[0].suffix.lower() not in READERS:
        raise InputError(f"{path} is not a kind of file that can be read. Save it as CSV, TSV, JSON, JSONL or Parquet.")
    resolved = path.resolve()
    try:
        signature = _signature(files)
        parquet = files[0].suffix.lower() == ".parquet"
        total = sum(pq.read_metadata(file).num_rows for file in files) if parquet else None
    except (OSError, pa.ArrowException) as error:
        raise _unreadable(path, error) from error
    part = [name for name in (config, split) if name and path.is_dir()]
    return Source(
        key=" ".join([str(resolved), *part]),
        label="/".join([resolved.name, *part]),
        signature=signature,
        batches=lambda: (batch for file in files for batch in read_file(file, known_columns)),
        total=total,
        config=config,
        folder=resolved if path.is_dir() else path.absolute().parent.resolve(),
    )


def read_file(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    try:
        yield from READERS[path.suffix.lower()](path, known_columns)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise _unreadable(path, error) from error


def choose_split(source: object, splits: Collection[str], wanted: str | None) -> str:
    if wanted is None and len(splits) == 1:
        return next(iter(splits))
    if wanted not in splits:
        raise InputError(f"{source} has the splits {', '.join(splits)}. Choose one with --split.")
    return str(wanted)


def _data_files(folder: Path, config: str | None, split: str | None) -> list[Path]:
    if (index := folder / "dataset_dict.json").is_file():
        return _data_files(folder / choose_split(folder, json.loads(index.read_bytes())["splits"], split), None, None)
    if (state := folder / "state.json").is_file():
        # Beside its own files, a saved dataset can hold caches of filtered or mapped copies.
        return [folder / Path(file["filename"]).name for file in json.loads(state.read_bytes())["_data_files"]]
    for place in (folder / (config or "data"), folder / "data", folder):
        files = sorted(file for file in place.glob("*") if file.is_file() and not file.name.startswith("."))
        for suffix in READERS:
            if found := [f for f in files if f.suffix.lower() == suffix and (not split or f.name.startswith(split))]:
                return found
    wanted = f" whose name starts with {split!r}" if split else ""
    raise InputError(f"{folder} holds no CSV, TSV, JSON, JSONL, Parquet or Arrow file{wanted}. Give the file itself.")


def _signature(files: list[Path]) -> str:
    hasher = xxhash.xxh3_128()
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(limits.MEBIBYTE):
                hasher.update(chunk)
    return hasher.hexdigest()


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read: {str(error).rstrip('.')}. Check that it is whole and of that format.")
