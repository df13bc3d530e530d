"""Excel and OpenDocument workbooks. Every cell becomes text, as in a CSV saved from them."""

from collections.abc import Collection, Iterator
from datetime import datetime, time
from itertools import chain, islice
from pathlib import Path
from typing import Any

from workspace.errors import InputError, InvalidRowError
from workspace.sources.source import Batch, fold
from workspace.sources.text import LINES_ABOVE_HEADER, Sized, check_header, in_batches

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_spreadsheet(path: Path, known_columns: Collection[str], sheet: str | None = None) -> Iterator[Batch]:
    lines = ([_as_text(cell) for cell in line] for line in _sheet(path, sheet).iter_rows())
    filled = (cells for cells in lines if any(cell.strip() for cell in cells))
    top = list(islice(filled, LINES_ABOVE_HEADER))
    if not top:
        return
    start = max(range(len(top)), key=lambda line: (len(set(map(fold, top[line])) & set(known_columns)), -line))
    header = [cell.strip() for cell in top[start]]
    check_header(path, header)
    yield from in_batches(_row(header, cells) for cells in chain(top[start + 1 :], filled))


def _sheet(path: Path, name: str | None) -> Any:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_path(path)
        sheets = {title: workbook.get_sheet_by_name(title, load_merged_cells=False) for title in workbook.sheet_names}
    except CalamineError as error:
        raise InputError(f"{path} cannot be read as a workbook ({error}). Open it and save it again.") from error
    filled = {title: sheet for title, sheet in sheets.items() if sheet.height} or sheets
    if name is None and len(filled) == 1:
        return next(iter(filled.values()))
    if name not in sheets:
        raise InputError(f"{path} has the sheets {', '.join(filled)}. Choose one with --split.")
    return sheets[name]


def _row(header: list[str], cells: list[str]) -> Sized:
    if any(cell.strip() for name, cell in zip(header, cells, strict=True) if not name):
        return InvalidRowError("has a cell in a column with no header; name that column or empty it"), 0
    return {name: cell for name, cell in zip(header, cells, strict=True) if name}, sum(map(len, cells))


def _as_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))  # a workbook has only one kind of number
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)
