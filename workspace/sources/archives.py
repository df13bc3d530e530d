"""Data in archives, such as a zipped image folder or WebDataset's shards, which `datasets` unpacks."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workspace import limits
from workspace.errors import InputError
from workspace.sources.arrow import as_batches
from workspace.sources.source import Batch
from workspace.sources.tree import Tree

ARCHIVES = (".zip", ".tar", ".zst", ".lz4")
BATCH_ROWS = 32


def read_archives(tree: Tree, files: Sequence[str]) -> Iterator[Batch]:
    import datasets

    # The links give it these files alone: no card with counts to verify, and no other split to prepare.
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve().as_posix()
        for number, name in enumerate(files):
            Path(folder, f"{number:06}{''.join(Path(name).suffixes[-2:])}").symlink_to(tree.fetch(name).resolve())
        try:
            dataset = datasets.load_dataset(folder, split="train", streaming=True).decode(False)
            for table in dataset.with_format("arrow").iter(BATCH_ROWS):
                for batch in as_batches(table, table.schema):
                    yield Batch([_unzipped(row, folder) for row in batch.rows], batch.types)
        except Exception as error:  # its builders share no base class for their failures
            cause = str(error.__cause__ or error).replace(folder, tree.name).strip().partition("\n")[0][:300]
            raise InputError(
                f"{tree.name}: no rows can be read from {files[0]} ({cause}). Unpack it, and give that folder."
            ) from error


def _unzipped(value: Any, folder: str) -> Any:
    """With each image's bytes, in place of an address on this machine that neither an id nor an export may hold."""
    from datasets.utils.file_utils import xopen

    if isinstance(value, list):
        return [_unzipped(entry, folder) for entry in value]
    if not isinstance(value, dict):
        return value
    # Only in these archives: a row's own cell could give any address.
    member = re.fullmatch(rf"zip://([^:]+)::{re.escape(folder)}/[^/:]+", str(value.get("path")))
    if not member:
        return {key: _unzipped(entry, folder) for key, entry in value.items()}
    try:
        with xopen(value["path"], "rb") as file:
            return {"bytes": file.read(limits.IMAGE_BYTES + 1), "path": member[1]}
    except (FileNotFoundError, KeyError):
        return {"bytes": None, "path": member[1]}
