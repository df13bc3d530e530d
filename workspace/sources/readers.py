"""Which reader a file gets, by its name."""

import lzma
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath

import pyarrow as pa

from workspace.errors import InputError
from workspace.sources import spreadsheet
from workspace.sources.arrow import read_arrow, read_parquet
from workspace.sources.source import Batch
from workspace.sources.text import DECOMPRESSORS, read_json, read_table

# A split is read as the first of these kinds that it has.
READERS: dict[str, Callable[[Path, Collection[str]], Iterator[Batch]]] = {
    ".arrow": read_arrow,
    ".parquet": read_parquet,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".csv": read_table,
    ".tsv": read_table,
    ".json": read_json,
    **dict.fromkeys(spreadsheet.SUFFIXES, spreadsheet.read_spreadsheet),
    ".txt": read_table,
}


def kind_of(name: str) -> str:
    """A file's suffix in lower case, looking through compression: `.jsonl` for `a.JSONL.gz`."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in DECOMPRESSORS else path.suffix


def read_file(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    try:
        yield from READERS[kind_of(path.name)](path, known_columns)
    except (OSError, EOFError, UnicodeError, pa.ArrowException, lzma.LZMAError, zlib.error) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} cannot be read: {str(error).rstrip('.')}. Check that it is whole and of that format.")
