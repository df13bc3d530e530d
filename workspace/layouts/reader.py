"""Reading rows through a dataset's settings and its task's layouts."""

import math
from typing import Any

from workspace import limits
from workspace.errors import InvalidRowError
from workspace.home.files import digest
from workspace.layouts import LAYOUTS
from workspace.layouts.cells import Cells, Columns, NoLayoutError
from workspace.layouts.layout import Layout
from workspace.model import Item, Row
from workspace.settings import Settings
from workspace.sources.source import Source


class RowReader:
    """Turns a source's rows into items."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._layouts = [layout for layout in LAYOUTS if layout.task == settings.task]
        defaults = {role: name for layout in self._layouts for role, name in layout.columns.items()}
        self.columns = Columns(settings, defaults)

    @property
    def roles(self) -> list[str]:
        """The keys that the settings' `columns` can have."""
        roles = [role for layout in self._layouts for role in (*layout.needs, *layout.optional)]
        return [*dict.fromkeys(roles), "other"]

    def read(self, row: Row, source: Source) -> tuple[Item, Cells]:
        """The row's item and cells. Raises InvalidRowError."""
        cells = Cells(self.columns, row)
        item = self._layout_of(cells).parse(cells, source)
        cells.characters = sum(map(len, item.texts()))
        if cells.characters > limits.TEXT_CHARACTERS:
            raise InvalidRowError(f"has more than the limit of {limits.TEXT_CHARACTERS:,} characters of text")
        for entry in self._settings.metadata:
            if entry.column and cells.filled(role := f"metadata:{entry.name}"):
                item.metadata[entry.name] = _metadata_value(cells, role, entry.type)
        item.source_id = source_id(cells)
        return item, cells

    def _layout_of(self, cells: Cells) -> Layout:
        # A file that mixes layouts has every column on every row, so look for values before settling for columns.
        for fits in (cells.filled, cells.has):
            for layout in self._layouts:
                if fits(*layout.needs):
                    return layout
        raise NoLayoutError("fits no layout of the mix or its sources, and has no prompt, chosen and rejected columns")


def reading(settings: Settings) -> str:
    """A digest of the settings that decide which item a row becomes. Manifests hold it."""
    columns = [(entry.name, entry.type, entry.column) for entry in settings.metadata if entry.column]
    return digest(settings.columns, settings.values, settings.seed, settings.periods, columns)


def source_id(cells: Cells) -> str:
    value = cells.get("id") if cells.has("id") else cells.row.get("id")
    return str(value).strip() if isinstance(value, str | int) else ""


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
