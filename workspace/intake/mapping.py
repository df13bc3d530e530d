"""What a source's columns were taken for. A mapping that cannot be what was meant is refused by name."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from workspace.errors import InputError
from workspace.layouts.cells import Cells
from workspace.layouts.reader import RowReader
from workspace.model import Row
from workspace.settings import TASKS, Settings, load_settings, settings_path
from workspace.sources.source import fold

_IMAGE_NAME = re.compile(r"data:image/.*|[^\n]{1,2000}\.(jpe?g|png|webp|gif|bmp|tiff?|avif)(\?\S*)?", re.I | re.S)


@dataclass
class Mapping:
    """One source's columns."""

    source: str
    # What each of those that are read was taken for.
    roles: dict[str, str] = field(default_factory=dict)
    # Those that are only kept, for the export and for conditions.
    unread: list[str] = field(default_factory=list)


def describe(label: str, reader: RowReader) -> Mapping:
    """From the layouts and columns of the rows that a reader has read."""
    mapping, seen = Mapping(label), {}
    extra = [role for role in reader.columns.names if ":" in role]
    for (_, names), layout in reader.used.items():
        spelled, matched = reader.columns.match(names)
        original = dict(zip(spelled, names, strict=True))
        seen.update(dict.fromkeys(names))
        for role in (*layout.needs, *layout.optional, *extra):
            for column in matched.get(role, [])[:1]:
                mapping.roles.setdefault(original[column], role.replace(":", " "))
    mapping.unread = [name for name in seen if name not in mapping.roles]
    return mapping


def refuse_unread_images(label: str, reader: RowReader, row: Row) -> None:
    """Judging answers about a picture without the picture is never what was meant."""
    cells = Cells(reader.columns, row)
    if "image" not in reader.roles or not cells.is_mapped("image") or cells.has("image"):
        return
    for name, value in cells.row.items():
        if fold(name) not in reader.columns.known and _looks_like_images(value):
            raise InputError(
                f"{label} has images in the column {name!r}, which would not be shown. Rename it to `image`, or in a "
                f"settings file (`workspace init {reader.columns.settings.task} FILE`) map it under `columns.image` "
                "or list it under `columns.other`."
            )


def refuse_absent_columns(settings: Settings, present: Collection[str]) -> None:
    """A column that the user's own settings name has to be in one of the sources."""
    folded = set(map(fold, present))
    for key, names in _own_mappings(settings):
        if names and not folded.intersection(map(fold, names)):
            raise InputError(
                f"`{key}` names the column {' or '.join(map(repr, names))}, which no source has. They have: "
                f"{', '.join(list(present)[:40])[:1000]}. Correct it and push again. Nothing was changed."
            )


def _own_mappings(settings: Settings) -> Iterator[tuple[str, list[str]]]:
    """Those that are not just a part of the task's own, which has every spelling that any source uses."""
    usual = RowReader(load_settings(settings_path(settings.task))).columns.known if settings.task in TASKS else {}
    mappings = {f"columns.{role}": names for role, names in settings.columns.items() if role != "other"}
    for kind in ("metadata", "questions"):
        mappings |= {f"{kind}.{part.name}.column": part.column for part in getattr(settings, kind) if part.column}
    for key, given in mappings.items():
        names = [given] if isinstance(given, str) else given
        if not all(fold(name) in usual for name in names):
            yield key, names


def _looks_like_images(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and _looks_like_images(value[0])
    if isinstance(value, dict):
        return set(value) == {"bytes", "path"}
    return isinstance(value, str) and len(value.split()) < 6 and bool(_IMAGE_NAME.fullmatch(value.strip()))
