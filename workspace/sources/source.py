"""What every kind of source is read into."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from workspace.errors import InvalidRowError
from workspace.model import Row


@dataclass
class Batch:
    rows: list[Row | InvalidRowError]
    types: pa.Schema | None = None


@dataclass
class Download:
    """The bytes that reading a source has still to fetch, and the folder that they go to."""

    size: int
    cache: Path
    # Not where a limit leaves it open how many more files are reached.
    is_whole: bool = True


@dataclass
class Source:
    """Rows to read. A home stores `key` (where from), `label` (for people) and `signature` (of the content)."""

    key: str
    label: str
    signature: str
    batches: Callable[[], Iterator[Batch]]
    total: int | None = None
    config: str | None = None
    # Where the images that its rows name may be looked for.
    folder: Path | None = None
    # Sentences for the push's summary, on the configs, splits and files that are not read.
    notes: list[str] = field(default_factory=list)
    # The keys that it has under its other addresses, if it has moved.
    other_keys: list[str] = field(default_factory=list)
    # Given a limit on rows, or None.
    download: Callable[[int | None], Download] | None = None
    revision: str = ""  # its commit on the Hub


def fold(column: str) -> str:
    """A column's name without the differences that people's spelling makes."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())
