"""A file of a model's answers, joined to the benchmark."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import NamedTuple

from workspace.errors import InputError, InvalidRowError
from workspace.intake.comparison.benchmark import Benchmark
from workspace.layouts.cells import Cells, Columns
from workspace.layouts.reader import RowReader
from workspace.model import Picture, Row
from workspace.sources import open_source
from workspace.sources.source import Source, fold

_ANSWER_WORD = r"(?:prediction|pred|output|response|answer|completion|generation)s?"
_NAMES_AN_ANSWER = re.compile(rf"(?:^|[\s_.-]+){_ANSWER_WORD}$|^{_ANSWER_WORD}[\s_.-]+", re.IGNORECASE)
_NAMES_NO_ANSWER = re.compile(r"(.*_)?(id|idx|index|url|path|file_name|category|model|model_name)|unnamed.*")
# What is left of a column's name where it does not say whose answers it holds.
_NO_NAME = ("", "model", "text", "generated", "predicted", "final", "raw", "assistant")


class Unmatched(NamedTuple):
    """A row of a file, counted from 0, that gave no answer."""

    row: int
    cause: str
    instruction: str = ""


@dataclass
class Predictions:
    """One model's answers, by the id of the instruction."""

    model: str
    source: Source
    column: str
    answers: dict[str, str] = field(default_factory=dict)
    unmatched: list[Unmatched] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The user gave the model's name.
    is_named: bool = False


class _Line(NamedTuple):
    number: int
    instruction: str
    pictures: list[Picture]
    values: Row


def read_predictions(benchmark: Benchmark, file: str, wanted: Sequence[str]) -> list[Predictions]:
    """One for each of the `wanted` columns that the file has, or else for its only column of answers."""
    columns = RowReader(benchmark.dataset.settings).columns
    source = open_source(file, columns.known, None, None)
    lines, unreadable = _read(source, columns)
    trusts_names = benchmark.knows_names([picture for line in lines for picture in line.pictures])
    found = []
    for column in _answer_columns(source, lines, columns.known, wanted):
        predictions = Predictions(_model_name(column, source), source, column, {}, [*unreadable], [*source.notes])
        if not trusts_names:
            predictions.notes.append("The benchmark has none of its images' names, so it was joined by instruction.")
        for line in lines:
            try:
                _join(predictions, benchmark, line, trusts_names)
            except InvalidRowError as error:
                predictions.unmatched.append(Unmatched(line.number, str(error), line.instruction))
        predictions.unmatched.sort()
        if not predictions.answers:
            row, cause, _ = predictions.unmatched[0]
            raise InputError(
                f"No row of {source.label} gives an answer to {benchmark.dataset.name}: row {row} {cause}. "
                "Check that it is for this benchmark."
            )
        found.append(predictions)
    return found


def _read(source: Source, columns: Columns) -> tuple[list[_Line], list[Unmatched]]:
    lines, unreadable, names = [], [], dict[str, None]()
    for number, row in enumerate(row for batch in source.batches() for row in batch.rows):
        try:
            if isinstance(row, InvalidRowError):
                raise row
            names |= dict.fromkeys(row)
            lines.append(_line(number, Cells(columns, row)))
        except InvalidRowError as error:
            unreadable.append(Unmatched(number, str(error)))
    if lines:
        return lines, unreadable
    if not unreadable:
        raise InputError(f"{source.label} has no rows. Check that it is the right file.")
    raise InputError(
        f"No row of {source.label} can be used: row 0 {unreadable[0].cause}. Its columns are: {_listed(names)}. "
        "It needs the benchmark's instruction and image, and a column of answers."
    )


def _line(number: int, cells: Cells) -> _Line:
    cells.require("instruction")
    pictures = cells.pictures("image") if cells.filled("image") else []
    scalars = {name: value for name, value in cells.row.items() if isinstance(value, str | int | float | list)}
    return _Line(number, cells.text("instruction"), pictures, scalars)


def _join(predictions: Predictions, benchmark: Benchmark, line: _Line, trusts_names: bool) -> None:
    pictures = line.pictures if trusts_names or all(picture.sha for picture in line.pictures) else []
    instruction = benchmark.find(line.instruction, pictures)
    answer = _answer(line.values.get(predictions.column))
    if predictions.answers.setdefault(instruction.id, answer) != answer:
        raise InvalidRowError("has a second answer to one instruction, and the first is used")


def _answer(value: object) -> str:
    if isinstance(value, list):
        if len(value) != 1:
            raise InvalidRowError(f"has a list of {len(value)} answers, not one")
        value = value[0]
    if isinstance(value, int | float) and value == value:  # not NaN
        return str(value)
    if not isinstance(value, str) or not value.strip():
        raise InvalidRowError("has no answer")
    return value


def _answer_columns(source: Source, lines: list[_Line], known: Collection[str], wanted: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(name for line in lines for name in line.values))
    if chosen := [name for name in names if fold(name) in map(fold, wanted)]:
        return chosen
    others = [name for name in names if fold(name) not in known and not _NAMES_NO_ANSWER.fullmatch(fold(name))]
    filled = [name for name in others if any(line.values.get(name) not in (None, "") for line in lines)]
    likely = [name for name in others if _NAMES_AN_ANSWER.search(name)] or list(_with_words(filled, lines)) or filled
    if len(likely) == 1:
        return likely
    if likely:
        raise InputError(
            f"{source.label} has several columns that could hold answers: {_listed(likely)}. "
            "Choose with --column, once for each model."
        )
    raise InputError(
        f"{source.label} has no column of answers besides the benchmark's own. Its columns are: {_listed(names)}. "
        "Add one, or choose one with --column."
    )


def _with_words(names: list[str], lines: list[_Line]) -> Iterator[str]:
    """Scores, times and counts of tokens are no answers."""
    for name in names:
        if any(re.search(r"[^\W\d_]{2}", str(line.values.get(name, ""))) for line in lines):
            yield name


def _model_name(column: str, source: Source) -> str:
    """`llava13b` for a column `llava13b_output`. For one that is just `output`, the file's stem."""
    name = _NAMES_AN_ANSWER.sub("", column.strip())
    if fold(name) not in _NO_NAME:
        return name
    return PurePath(re.sub(r"\.(gz|bz2|xz)$", "", source.label)).stem


def _listed(names: Collection[str]) -> str:
    return ", ".join(list(names)[:40])[:1000]
