"""Hub ids, files and folders, as batches of rows."""

import re
from collections.abc import Collection
from pathlib import Path

from workspace.errors import InputError
from workspace.sources.files import open_path
from workspace.sources.hub import open_hub
from workspace.sources.source import Source

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def open_source(name: str, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    """`known_columns` tells a table's header from a title above it."""
    path = Path(name).expanduser()
    if path.exists():
        return open_path(path, known_columns, config, split)
    looks_like_file = path.suffix.lower() in (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".arrow", ".txt")
    if HUB_ID.fullmatch(name) and not looks_like_file:
        return open_hub(name, known_columns, config, split)
    raise InputError(f"{name} does not exist. Give a file, a folder or a Hub id such as owner/name.")
