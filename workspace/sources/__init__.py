"""Hub ids, files and folders, as batches of rows."""

import re
from collections.abc import Collection
from pathlib import Path

from workspace.errors import InputError
from workspace.sources.files import open_file, open_folder
from workspace.sources.hub import open_hub
from workspace.sources.readers import READERS, kind_of
from workspace.sources.source import Source

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def open_source(name: str, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    """`known_columns` tells a table's header from a title above it."""
    path = Path(name).expanduser()
    if path.is_dir():
        return open_folder(path, known_columns, config, split)
    if path.exists():
        return open_file(path, known_columns, config, split)
    if HUB_ID.fullmatch(name) and kind_of(name) not in READERS:
        return open_hub(name, known_columns, config, split)
    raise InputError(f"{name} does not exist. Give a file, a folder or a Hub id such as owner/name.")
