"""`signal`: bringing in the user's own scores and labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from workspace.commands.opening import changing
from workspace.commands.table import FATE_COLUMNS
from workspace.errors import InputError, InvalidRowError
from workspace.home import HomePath
from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.judging.findings import Findings, meanings
from workspace.judging.joining import Join
from workspace.judging.keys import Keys
from workspace.model import Column, Progress, Row, silent
from workspace.signals.stored import CATEGORY
from workspace.sources import open_source
from workspace.sources.source import fold
from workspace.stores import open_store
from workspace.sync.refresh import refresh

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class SignalResult:
    # For each signal, the items that now have a value.
    signals: dict[str, int]
    items: int
    # Rows whose key no item has.
    unmatched: int
    # Signals that had values before, with how many.
    replaced: dict[str, int] = field(default_factory=dict)
    # Columns that did not become signals, with why.
    skipped: dict[str, str] = field(default_factory=dict)


def add_signals(
    name: str, data: "pd.DataFrame | str | Path", *, on: str, home: HomePath = None, progress: Progress = silent
) -> SignalResult:
    """Make each other column of a table a signal, in place of an earlier one of its name.

    `on` is the column that says which items a row is for: `item_id`, or any key that a condition can name.
    """
    label, rows = _read(data, on)
    with changing(name, home, progress) as dataset:
        store, keys = open_store(dataset), Findings(dataset).keys()
        join = Join(label, on, _key_column(dataset, keys, on))
        join.add(rows)
        skipped = join.unusable | dict.fromkeys(_taken(dataset, keys).intersection(join.columns), "the dataset has it")
        readings = {
            column: join.readings(column, dataset.items.ids) for column in join.columns if column not in skipped
        }
        if not readings:
            reasons = "".join(f" {column}: {why}." for column, why in skipped.items())
            raise InputError(f"{label} has no column besides {on} that can be a signal.{reasons} Add or rename one.")
        versions = dataset.signals.versions()
        replaced = {column: len(dataset.signals.values(column)) for column in readings if column in versions}
        following = {column: versions[column].version + 1 if column in versions else 1 for column in readings}
        dataset.signals.replace({c: (SignalVersion("user", following[c]), found) for c, found in readings.items()})
        refresh(dataset, store, progress)
    counts = {column: len(found) for column, found in readings.items()}
    return SignalResult(counts, dataset.manifest.items, join.unmatched, replaced, skipped)


def _read(data: "pd.DataFrame | str | Path", on: str) -> tuple[str, Iterator[Row | InvalidRowError]]:
    if isinstance(data, str | Path):
        source = open_source(str(data), {fold(on)}, None, None)
        return source.label, (row for batch in source.batches() for row in batch.rows)
    frame = data.reset_index() if on in data.index.names else data
    cells = frame.astype(object).where(frame.notna(), None)
    return "The DataFrame", ({str(key): cell for key, cell in row.items()} for row in cells.to_dict("records"))


def _key_column(dataset: Dataset, keys: Keys, on: str) -> Column[object]:
    if fold(on) == "item_id":
        return Column.of(dataset.items.ids)
    spelled = {fold(name): name for name in keys.lookups}
    return keys.column(on if on in keys.lookups else spelled.get(fold(on), on))


def _taken(dataset: Dataset, keys: Keys) -> set[str]:
    """The names that already mean something else."""
    versions = dataset.signals.versions()
    own = {name for name, version in versions.items() if version.kind == "user"}
    return {*keys.lookups, *versions, *meanings(dataset.settings), *FATE_COLUMNS, CATEGORY} - own
