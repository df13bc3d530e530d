"""A file or a folder on this machine."""

import posixpath
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from workspace import limits
from workspace.errors import InputError
from workspace.sources import spreadsheet
from workspace.sources.image_folder import images_beside
from workspace.sources.readers import READERS, kind_of, read_file, unreadable
from workspace.sources.selection import select
from workspace.sources.source import Source
from workspace.sources.tree import folder_tree


def open_file(path: Path, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    if kind_of(path.name) not in READERS:
        raise InputError(
            f"{path} is not a kind of file that can be read. Save it as CSV, XLSX, JSON, JSONL or Parquet."
        )
    resolved = path.resolve()
    source = Source(
        key=str(resolved),
        label=resolved.name,
        signature=_signature([path]),
        batches=partial(read_file, path, known_columns),
        total=_row_count([path]),
        config=config,
        folder=path.absolute().parent.resolve(),
    )
    if split and kind_of(path.name) in spreadsheet.SUFFIXES:
        source.key, source.label, source.signature = (
            f"{name}/{split}" for name in (resolved, path.name, source.signature)
        )
        source.batches = partial(spreadsheet.read_spreadsheet, path, known_columns, split)
    elif split:
        source.notes.append(f"{path} is one file, so --split does not apply and all of it is read.")
    return source


def open_folder(path: Path, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    tree = folder_tree(path)
    selection = select(tree, config, split)
    # Settings that map `file_name` themselves read it as a name, and their items' ids are made from that name.
    if "file_name" in known_columns and not any("/" in name for name in selection.files):
        selection.is_image_folder = False
    images = images_beside(tree, selection.files) if selection.is_image_folder else []
    # From the metadata's folder, so that the split's own folder is the same source as its parent.
    names = [posixpath.relpath(name, posixpath.dirname(selection.files[0]) or ".") for name in images]
    resolved, part = path.resolve(), [name for name in (config, split) if name]
    return Source(
        key=" ".join([str(resolved), *part]),
        label="/".join([resolved.name, *part]),
        signature=_signature(map(tree.fetch, selection.files + images), names),
        batches=partial(selection.read, tree, known_columns),
        total=_row_count([tree.fetch(name) for name in selection.files]),
        config=config,
        folder=resolved,
        notes=selection.notes,
    )


def _signature(files: Iterable[Path], names: Iterable[str] = ()) -> str:
    hasher = xxhash.xxh3_128("\n".join(names).encode(errors="replace"))
    for path in files:
        try:
            with path.open("rb") as file:
                while chunk := file.read(limits.MEBIBYTE):
                    hasher.update(chunk)
        except OSError as error:
            raise unreadable(path, error) from error
    return hasher.hexdigest()


def _row_count(files: list[Path]) -> int | None:
    """Known without reading them only for Parquet."""
    if files[0].suffix.lower() != ".parquet":
        return None
    total = 0
    for path in files:
        try:
            total += pq.read_metadata(path).num_rows
        except (OSError, pa.ArrowException) as error:
            raise unreadable(path, error) from error
    return total
