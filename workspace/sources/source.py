"""What every kind of source is read into."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from workspace.errors import InvalidRowError
from workspace.model import Row


@dataclass
class Batch:
    rows: list[Row | InvalidRowError]
    types: pa.Schema | None = None


@dataclass
class Source:
    key: str
    label: str
    signature: str
    batches: Callable[[], Iterator[Batch]]
    total: int | None = None
    config: str | None = None
    # Where the images that its rows name may be looked for.
    folder: Path | None = None


def fold(column: str) -> str:
    """A column's name without the differences that people's spelling makes."""
    return re.sub(r"[\s_-]+", "_", column.strip().casefold())
