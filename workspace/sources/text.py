"""CSV, TSV, JSON and JSONL as people save them. Every cell of a table stays text."""

import bz2
import csv
import gzip
import json
import lzma
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from workspace import limits
from workspace.errors import InputError, InvalidRowError
from workspace.model import Row
from workspace.sources.source import Batch, fold

SEPARATORS = ",\t;|"
LINES_ABOVE_HEADER = 30
BATCH_ROWS = 1000
BATCH_CHARACTERS = 16 * limits.MEBIBYTE
DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}

Sized = tuple[Row | InvalidRowError, int]

_NOT_TEXT = "holds bytes that are not UTF-8 text; save the file as UTF-8"
_TOO_DEEP = f"is nested deeper than the limit of {limits.JSON_DEPTH} levels"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SPACE = re.compile(r"\s*")
_decoder = json.JSONDecoder(strict=False)

csv.field_size_limit(limits.ROW_CHARACTERS)


def read_table(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    with _open(path) as file:
        lines = _lines(file, path)
        blank, top = _top_lines(lines)
        if not top:
            return
        start, separator, header = _find_header(top, known_columns)
        check_header(path, header)
        # A space after each separator is padding only if the header has it too. Otherwise it is the cell's text.
        padded = top[start].count(f"{separator} ") >= len(header) - 1
        reader = csv.reader(chain(top[start + 1 :], lines), delimiter=separator, skipinitialspace=padded, strict=True)
        yield from in_batches(_table_rows(reader, header, lines_above=blank + start + 1))


def check_header(path: Path, header: list[str]) -> None:
    if not _is_text("".join(header)):
        raise InputError(f"{path}: the header {_NOT_TEXT}.")
    named = [fold(name) for name in header if name]
    if repeated := [name for name in named if named.count(name) > 1]:
        raise InputError(f"{path}: two columns are named {repeated[0]!r}. Rename or remove one.")


def read_json(path: Path, known_columns: Collection[str]) -> Iterator[Batch]:
    with _open(path) as file:
        is_array = re.match(r"\s*\[\s*[{\]]", file.read(4096))
        file.seek(0)
        yield from in_batches(_array_rows(file, path) if is_array else _line_rows(_lines(file, path)))


def parse_json(text: str) -> Any:
    """Parse a line or a cell. Bare NaN is accepted, since pandas writes it."""
    try:
        return _checked(_decoder.decode(text), text)
    except RecursionError:
        raise InvalidRowError(_TOO_DEEP) from None
    except InvalidRowError:
        raise
    except ValueError as error:
        raise InvalidRowError(f"is not valid JSON ({getattr(error, 'msg', error)})") from None


def _open(path: Path) -> TextIO:
    opener = DECOMPRESSORS.get(path.suffix.lower(), open)
    with opener(path, "rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return opener(path, "rt", encoding=encoding, errors="surrogateescape", newline="")


def _lines(file: TextIO, path: Path) -> Iterator[str]:
    number = 0
    while line := file.readline(limits.ROW_CHARACTERS + 1):
        number += 1
        if len(line) > limits.ROW_CHARACTERS:
            raise InputError(
                f"{path}: line {number} is longer than the limit of {limits.ROW_CHARACTERS:,} characters. "
                "Shorten it, or check that the file has line ends."
            )
        yield line


def _top_lines(lines: Iterator[str]) -> tuple[int, list[str]]:
    """How many blank lines a file starts with, and the lines after them that could be its header."""
    for blank, line in enumerate(lines):
        if line.strip():
            return blank, [line, *islice(lines, LINES_ABOVE_HEADER)]
    return 0, []


def _find_header(top: list[str], known_columns: Collection[str]) -> tuple[int, str, list[str]]:
    """The line and separator that give the most known column names, or failing that the first line's widest split."""
    candidates = [
        (
            number,
            separator,
            [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])],
        )
        for number, line in enumerate(top)
        if number == 0 or len(line) < 100_000
        for separator in SEPARATORS
    ]

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        number, _, cells = candidate
        return len({fold(cell) for cell in cells} & set(known_columns)), -number, len(cells)

    return max(candidates, key=merit)


def _table_rows(reader: Any, header: list[str], lines_above: int) -> Iterator[Sized]:
    width = max((position + 1 for position, name in enumerate(header) if name), default=0)
    while True:
        first = lines_above + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            lines = _line_span(first, lines_above + reader.line_num)
            yield InvalidRowError(f"has a misplaced or unclosed quote, and so takes up {lines} ({error})"), 0
            continue
        if cells is None:
            return
        text = "".join(cells)
        if not text.strip():
            continue
        if not _is_text(text):
            yield InvalidRowError(_NOT_TEXT), 0
        elif len(cells) < width or any(cell.strip() for cell in cells[len(header) :]):
            lines = _line_span(first, lines_above + reader.line_num)
            yield (
                InvalidRowError(f"has {len(cells)} cells where the header has {width}; check the quotes in {lines}"),
                0,
            )
        else:
            yield {name: cell for name, cell in zip(header, cells, strict=False) if name}, len(text)


def _line_span(first: int, last: int) -> str:
    return f"line {first} of the file" if first >= last else f"lines {first} to {last} of the file"


def _line_rows(lines: Iterable[str]) -> Iterator[Sized]:
    for line in lines:
        # Joining files that each start with a byte-order mark leaves marks inside.
        if line := line.lstrip("\ufeff").strip():
            try:
                yield _as_row(parse_json(line)), len(line)
            except InvalidRowError as error:
                yield error, 0


def _array_rows(file: TextIO, path: Path) -> Iterator[Sized]:
    """The elements of one JSON array, without holding the whole file."""
    buffer = file.read(limits.MEBIBYTE)
    position, number, expects_element = buffer.index("[") + 1, 0, True
    while True:
        position = match.end() if (match := _SPACE.match(buffer, position)) else position
        mark = buffer[position : position + 1]
        if mark == "]":
            if (buffer[position + 1 :] + file.read(4096)).strip():
                raise InputError(f"{path}: more follows the end of its JSON array. Put all rows in one array.")
            return
        if mark == "," and not expects_element:
            position, expects_element = position + 1, True
            continue
        try:
            value, end = _decoder.raw_decode(buffer, position)
        except RecursionError:
            raise InputError(f"{path}: row {number} {_TOO_DEEP}. Remove it.") from None
        except ValueError as error:
            buffer, position = _extended(buffer[position:], file, f"{path}: row {number}", error), 0
            continue
        try:
            yield _as_row(_checked(value, buffer[position:end])), end - position
        except InvalidRowError as error:
            yield error, 0
        position, number, expects_element = end, number + 1, False


def _extended(held: str, file: TextIO, row: str, error: ValueError) -> str:
    """The start of an element that does not parse yet, with more of the file."""
    more = file.read(max(len(held), limits.MEBIBYTE)) if len(held) <= limits.ROW_CHARACTERS else ""
    if not more:
        raise InputError(
            f"{row} is not valid JSON, is cut short or has over {limits.ROW_CHARACTERS:,} "
            f"characters ({getattr(error, 'msg', error)}). Repair the file or download it again."
        ) from None
    return held + more


def _as_row(value: Any) -> Row:
    if not isinstance(value, dict):
        raise InvalidRowError("is not a JSON object")
    return value


def _checked(value: Any, text: str) -> Any:
    if text.count("[") + text.count("{") > limits.JSON_DEPTH and _deeper_than(value, limits.JSON_DEPTH):
        raise InvalidRowError(_TOO_DEEP)
    if not _is_text(text):
        raise InvalidRowError(_NOT_TEXT)
    if _SURROGATE_ESCAPE.search(text) and not _is_text(json.dumps(value, ensure_ascii=False)):
        raise InvalidRowError("holds half of a character (a lone \\ud800 to \\udfff escape)")
    return value


def _deeper_than(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(child, levels - 1) for child in children if isinstance(child, dict | list))


def _is_text(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def in_batches(rows: Iterable[Sized]) -> Iterator[Batch]:
    batch, characters = Batch([]), 0
    for row, size in rows:
        batch.rows.append(row)
        characters += size
        if len(batch.rows) == BATCH_ROWS or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = Batch([]), 0
    if batch.rows:
        yield batch
