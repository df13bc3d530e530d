"""Exporting rows in the source's own columns, with their images and people's corrections put in."""

import re
from collections.abc import Sequence

import pyarrow as pa

from workspace.layouts.cells import Cells
from workspace.layouts.layout import Revision
from workspace.layouts.prompts import IMAGES_COLUMN
from workspace.layouts.reader import RowReader
from workspace.model import Json, Row
from workspace.tasks.task import IMAGE

# A column of this name stays text, and the picture goes beside it.
_ONLY_A_NAME = re.compile(r".*(path|url|name)", re.IGNORECASE)


def with_image_types(reader: RowReader, source: pa.Schema) -> pa.Schema:
    types = dict(zip(source.names, source.types, strict=True))
    if single := _single_image_column(reader, source.names):
        types[single] = IMAGE
    if IMAGES_COLUMN in types:
        types[IMAGES_COLUMN] = pa.list_(IMAGE)
    return pa.schema(types)


def revised_row(reader: RowReader, values: Row, images: list[Json | None], revision: Revision | None) -> Row:
    cells = Cells(reader.columns, values)
    if revision:
        layout = reader.layout_of(cells)
        assert layout.revise is not None
        layout.revise(cells, revision)
        if revision.is_overruled:
            exchange_twins(cells.row, [cells.column(role) for role in layout.needs])
    row, single = cells.row, _single_image_column(reader, list(values))
    is_list = row.get(IMAGES_COLUMN) is not None or single is None
    if single:
        row[single] = None if is_list or not images else images[0]
    row[IMAGES_COLUMN] = images if is_list else None
    return row


def exchange_twins(row: Row, done: Sequence[str] = ()) -> None:
    """Swap the columns that describe the two sides, such as `score_chosen` and `score_rejected`."""
    for name in [name for name in row if "chosen" in name and name not in done]:
        twin = name.replace("chosen", "rejected")
        if twin in row:
            row[name], row[twin] = row[twin], row[name]


def _single_image_column(reader: RowReader, names: Sequence[str]) -> str | None:
    _, roles = reader.columns.match(tuple(names))
    matched = [name for name in roles.get("image", []) if name != IMAGES_COLUMN]
    if not matched:
        return None
    return "image" if _ONLY_A_NAME.fullmatch(matched[0]) and "image" not in names else matched[0]
