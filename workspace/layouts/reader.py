"""Reading rows through a dataset's settings and its task's layouts."""

import math
import re
from functools import lru_cache
from typing import Any, get_args

from workspace import limits
from workspace.errors import InvalidRowError
from workspace.home.files import digest
from workspace.layouts import LAYOUTS
from workspace.layouts.cells import Cells, Columns, NoLayoutError
from workspace.layouts.layout import Layout
from workspace.model import Item, Review, Row
from workspace.model.items import EARLIER_REVIEW
from workspace.settings import Settings
from workspace.sources.source import Source

REVIEWS = get_args(Review)
_ITEM_ID = re.compile("[0-9a-f]{24}")


class RowReader:
    """Turns a source's rows into items."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        tasks = (settings.task, "pairs") if settings.task == "vision-mix" else (settings.task,)
        self.layouts = [layout for layout in LAYOUTS if layout.task in tasks]
        defaults = {role: name for layout in self.layouts for role, name in layout.columns.items()}
        self.columns = Columns(settings, defaults)
        self._fitting = lru_cache(64)(self._layouts_with_columns)
        # Each layout that has read a row, with each set of columns that it met.
        self.used: dict[tuple[int, tuple[str, ...]], Layout] = {}

    @property
    def roles(self) -> list[str]:
        """The keys that the settings' `columns` can have."""
        roles = [role for layout in self.layouts for role in (*layout.needs, *layout.optional)]
        return [*dict.fromkeys(roles), "other"]

    def read(self, row: Row, source: Source) -> tuple[Item, Cells]:
        """The row's item and cells. Raises InvalidRowError."""
        cells = Cells(self.columns, row)
        layout = self.layout_of(cells)
        item = layout.parse(cells, source)
        self.used[id(layout), tuple(row)] = layout
        cells.characters = sum(map(len, item.texts()))
        if cells.characters > limits.TEXT_CHARACTERS:
            raise InvalidRowError(f"has more than the limit of {limits.TEXT_CHARACTERS:,} characters of text")
        for entry in self._settings.metadata:
            if entry.column and cells.filled(role := f"metadata:{entry.name}"):
                item.metadata[entry.name] = _metadata_value(cells, role, entry.type)
        item.source_id = source_id(cells)
        if review := _take_earlier_review(cells):
            item.evidence[EARLIER_REVIEW] = review
        return item, cells

    def layout_of(self, cells: Cells) -> Layout:
        fitting = self._fitting(tuple(cells.row))
        if not fitting:
            raise NoLayoutError(f"fits no layout of {self._settings.task} data")
        # A file that mixes layouts has every column on every row, so look for values before settling for columns.
        for layout in fitting if len(fitting) > 1 else ():
            if cells.filled(*layout.needs):
                return layout
        return fitting[0]

    def _layouts_with_columns(self, names: tuple[str, ...]) -> list[Layout]:
        cells = Cells(self.columns, dict.fromkeys(names))
        return [layout for layout in self.layouts if cells.has(*layout.needs)]


def reading(settings: Settings) -> str:
    """A digest of the settings that decide which item a row becomes. Manifests hold it."""
    columns = [(entry.name, entry.type, entry.column) for entry in settings.metadata if entry.column]
    parts = [settings.columns, settings.values, settings.seed, settings.periods, columns]
    if settings.task == "custom":
        parts.append([(field.name, field.type, field.column, field.required) for field in settings.fields])
        parts.append([(question.name, question.column) for question in settings.questions if question.column])
    return digest(*parts)


def source_id(cells: Cells) -> str:
    value = cells.get("id") if cells.has("id") else cells.row.get("id")
    return str(value).strip().removesuffix(".0") if isinstance(value, str | int | float) else ""


def _take_earlier_review(cells: Cells) -> str | None:
    """What one of our own exports said of a row. Its two columns are ours, and the next export writes them anew."""
    review = cells.row.get("review")
    if review is None or review not in REVIEWS:
        return None
    if not _ITEM_ID.fullmatch(str(cells.row.get("item_id") or cells.row.get("id"))):
        return None
    del cells.row["review"]
    cells.row.pop("item_id", None)
    return None if review == "unreviewed" else review


def _metadata_value(cells: Cells, role: str, kind: str) -> Any:
    value = cells.get(role)
    if kind == "terms":
        return str(value).lower() if isinstance(value, bool) else cells.text(role).strip()
    try:
        number = float(cells.text(role))
    except ValueError:
        number = math.nan
    if kind == "float":
        if not math.isfinite(number):
            raise cells.error(role, "is not a finite number")
        return number
    if not number.is_integer():
        raise cells.error(role, "is not a whole number")
    return int(number)
