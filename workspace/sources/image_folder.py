"""Image folders: a metadata file whose `file_name` column names the pictures beside it."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from workspace import limits
from workspace.errors import InvalidRowError
from workspace.model import Row
from workspace.sources.readers import read_file
from workspace.sources.source import Batch
from workspace.sources.tree import Tree

METADATA = ("metadata.csv", "metadata.jsonl", "metadata.parquet")
IMAGES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff", ".avif")
# `file_name` fills `image`, `file_names` fills `images`, and `left_file_name` fills `left`.
NAMING_COLUMN = re.compile(r"(?:(.+)_)?file_name(s?)")
BATCH_ROWS = 32
CONCURRENT_FETCHES = 8


def metadata_files(tree: Tree, files: Sequence[str]) -> list[str]:
    """Those of `files` that describe images, if they make an image folder."""
    found = [name for name in files if posixpath.basename(name) in METADATA]
    if not found or not images_beside(tree, found):
        return []
    first = next(read_file(tree.fetch(found[0]), {"file_name"}), Batch([]))
    columns = {column for row in first.rows if isinstance(row, dict) for column in row}
    return found if any(map(NAMING_COLUMN.fullmatch, columns)) else []


def images_beside(tree: Tree, metadata: Sequence[str]) -> list[str]:
    places = tuple({posixpath.join(posixpath.dirname(name), "") for name in metadata})
    return sorted(name for name in tree.files if name.startswith(places) and name.lower().endswith(IMAGES))


def read_image_folder(tree: Tree, metadata: Sequence[str], known_columns: Collection[str]) -> Iterator[Batch]:
    """Rows with their images' bytes. An image is fetched only when its row is reached."""
    with ThreadPoolExecutor(CONCURRENT_FETCHES) as pool:
        for name in metadata:
            fill = partial(_with_images, tree, posixpath.dirname(name))
            for batch in read_file(tree.fetch(name), {*known_columns, "file_name"}):
                for start in range(0, len(batch.rows), BATCH_ROWS):
                    yield Batch(list(pool.map(fill, batch.rows[start : start + BATCH_ROWS])), batch.types)


def _with_images(tree: Tree, place: str, row: Row | InvalidRowError) -> Row | InvalidRowError:
    if isinstance(row, InvalidRowError):
        return row
    targets = {column: match[1] or f"image{match[2]}" for column in row if (match := NAMING_COLUMN.fullmatch(column))}
    filled: Row = {}
    for column, value in row.items():
        if column in targets and isinstance(value, list):
            filled[targets[column]] = [_image(tree, place, name) for name in value]
        elif column in targets:
            filled[targets[column]] = _image(tree, place, value)
        elif column in targets.values():  # often the address that the file was downloaded from
            filled[f"original_{column}"] = value
        else:
            filled[column] = value
    return filled


def _image(tree: Tree, place: str, name: Any) -> Any:
    if not isinstance(name, str) or not name.strip():
        return None
    path = posixpath.normpath(posixpath.join(place, name.strip().replace("\\", "/")))
    if path not in tree.files:
        return {"bytes": None, "path": path}
    local = tree.fetch(path)
    with local.open("rb") as file:
        return {"bytes": file.read(min(local.stat().st_size, limits.IMAGE_BYTES + 1)), "path": name}
