"""Telling a source's task from its first rows. Where none fits, or two do, it is refused."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from workspace.errors import InputError, InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout
from workspace.layouts.reader import RowReader
from workspace.model import Item, Row
from workspace.settings import Settings
from workspace.sources.source import Source

ROWS_TRIED = 20
# Their layouts read whatever they are given, so these are the roles that they are known by.
KNOWN_BY = {"arena": ("model-a", "model-b"), "visit-bench": ("image", "instruction", "caption", "prediction")}


class Fit(NamedTuple):
    """One way to read a row."""

    task: str
    layout: Layout
    columns: frozenset[str]
    texts: frozenset[str]

    def covers(self, other: "Fit") -> bool:
        """Whether nothing is lost by reading the row this way and not the other."""
        return other.columns < self.columns or other.texts <= self.texts

    def __str__(self) -> str:
        return f"{self.task} (from {', '.join(sorted(self.columns))})"


def detect_task(source: Source, candidates: Mapping[str, Settings]) -> str:
    """The task that most of the first rows fit. Of tasks that read a row alike, the earlier candidate is taken."""
    readers = {task: RowReader(settings) for task, settings in candidates.items()}
    rows, votes = first_rows(source), Counter[str]()
    for row in rows:
        if fit := best_fit(source, readers, row):
            votes[fit.task] += 1
    if not votes:
        raise _no_fit(source, readers, rows[0])
    return votes.most_common(1)[0][0]


def first_rows(source: Source) -> list[Row]:
    every = (row for batch in source.batches() for row in batch.rows)
    tried = list(islice(every, ROWS_TRIED))
    if not tried:
        raise InputError(f"{source.label} has no rows. Check that it is the right file.")
    if rows := [row for row in tried if isinstance(row, dict)]:
        return rows
    raise InputError(f"No row of {source.label} can be used: row 0 {tried[0]}. Correct it and push again.")


def best_fit(source: Source, readers: Mapping[str, RowReader], row: Row) -> Fit | None:
    """The one way to read a row that covers all others."""
    fits = [fit for task, reader in readers.items() for fit in _fits(source, task, reader, row)]
    for fit in fits:
        if all(fit.covers(other) for other in fits):
            return fit
    if not fits:
        return None
    other = next(fit for fit in fits if not fits[0].covers(fit))
    choice = (
        "name the task before the file"
        if fits[0].task != other.task
        else "say which under `columns` in a settings file"
    )
    raise InputError(
        f"{source.label} can be read in two ways: as {fits[0]} or as {other}. Its columns are: {_listed(row)}. "
        f"Remove or rename the columns that are not meant, or {choice}."
    )


def _fits(source: Source, task: str, reader: RowReader, row: Row) -> Iterator[Fit]:
    for layout in reader.layouts:
        for variant in _with_one_column_for_each_role(reader, layout, row):
            cells, roles = Cells(reader.columns, variant), layout.needs or KNOWN_BY[task]
            if not cells.has(*roles):
                continue
            columns = frozenset(cells.column(role) for role in (*roles, *layout.optional) if cells.has(role))
            with suppress(InvalidRowError):
                item = layout.parse(cells, source)
                if _is_for(task, cells, item):
                    yield Fit(task, layout, columns, frozenset(item.texts()))


def _is_for(task: str, cells: Cells, item: Item) -> bool:
    """The mix takes any pairs, but only its own and its sources' are taken to be meant for it."""
    if task != "vision-mix":
        return True
    return item.origin in cells.settings.origins or "preference_values" in str(cells.get("conversations"))


def _with_one_column_for_each_role(reader: RowReader, layout: Layout, row: Row) -> Iterator[Row]:
    """The row itself and, where several of its columns could fill a role, the row without the first of them."""
    yield row
    spelled, roles = reader.columns.match(tuple(row))
    for role in layout.needs:
        if len(roles.get(role, [])) > 1:
            yield {name: cell for name, cell in zip(spelled, row.values(), strict=True) if name != roles[role][0]}


def _no_fit(source: Source, readers: Mapping[str, RowReader], row: Row) -> InputError:
    hint = nearest(source, list(readers.values()), row)
    return InputError(
        f"{source.label} fits no layout. Its columns are: {_listed(row)}. {hint} "
        "Rename the columns, or map them in a settings file: see `workspace init --help`."
    )


def nearest(source: Source, readers: Sequence[RowReader], row: Row) -> str:
    """A sentence on the layout that a row comes closest to, and what keeps it from fitting."""
    ranked = []
    for reader in readers:
        cells, task = Cells(reader.columns, row), reader.columns.settings.task
        for layout in reader.layouts:
            roles = layout.needs or KNOWN_BY.get(task, ())
            present = sum(map(cells.has, roles))
            is_for_any_data = task == layout.task and task in ("pairs", "sft")
            ranked.append(((present, is_for_any_data, present == len(roles)), task, layout, roles, cells))
    _, task, layout, roles, cells = max(ranked, key=lambda entry: entry[0])
    try:
        cells.require(*roles)
        layout.parse(cells, source)
    except InvalidRowError as error:
        return f"The nearest is {layout.name or task} layout, for {task}, but the first row {_as_clause(error)}."
    return ""


def _as_clause(error: InvalidRowError) -> str:
    return f"is invalid: {error}" if str(error).startswith("`") else str(error)


def _listed(row: Row) -> str:
    return ", ".join(list(row)[:40])[:1000]
