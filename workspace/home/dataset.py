"""One dataset's folder in the home: its manifest and its four tables of rows, items, votes and signals."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from workspace.errors import InputError
from workspace.home import Home, own_files
from workspace.home.database import OverrideTable, RecordTable, SignalTable, VoteTable, connect
from workspace.home.files import digest, remove_files, write_atomically
from workspace.home.ids import AT_ONCE
from workspace.home.images import Images
from workspace.home.manifest import Manifest, StoredSource
from workspace.home.parts import Lines, Part, common_schema, read_items, read_table
from workspace.home.tables import READERS, ItemTable, RowTable
from workspace.model import Column, Item, Mask, Row
from workspace.model.columns import in_pieces
from workspace.settings import Settings
from workspace.workers import threads

NAME = re.compile(r"\w([\w .-]{0,78}\w)?")


class Dataset:
    """What the home knows of one dataset. Tables are read when they are first used."""

    def __init__(self, home: Home, manifest: Manifest) -> None:
        self.home = home
        self.manifest = manifest
        self.name = manifest.name
        self.path = home.datasets / manifest.name

    @classmethod
    def find(cls, home: Home, name: str) -> "Dataset | None":
        path = home.datasets / name / "manifest.json"
        if not NAME.fullmatch(name) or not path.is_file():
            return None
        try:
            return cls(home, msgspec.json.decode(path.read_bytes(), type=Manifest))
        except msgspec.DecodeError as error:
            raise InputError(
                f"{path} is not a dataset's manifest ({error}). If it is yours, choose another --name or "
                "WORKSPACE_HOME. If it is damaged, restore a backup."
            ) from error

    @classmethod
    def open(cls, home: Home, name: str) -> "Dataset":
        if dataset := cls.find(home, name):
            return dataset
        if names := ", ".join(dataset.name for dataset in cls.all(home)):
            raise InputError(f"There is no dataset named {name!r} in {home.path}. Choose one of: {names}.")
        raise InputError(f"There is no dataset named {name!r}: {home.path} is empty. Run `workspace push` first.")

    @classmethod
    def all(cls, home: Home) -> list["Dataset"]:
        # A manifest.json with no database beside it is someone else's.
        names = sorted(path.parent.name for path in home.datasets.glob(f"*/{own_files.DATASET_DATABASE}"))
        return [dataset for name in names if (dataset := cls.find(home, name))]

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @property
    def is_remote(self) -> bool:
        return bool(self.manifest.location.api_url)

    @cached_property
    def images(self) -> Images:
        return Images(self.home)

    @cached_property
    def db(self) -> sqlite3.Connection:
        return connect(self.path / own_files.DATASET_DATABASE)

    @property
    def signals(self) -> SignalTable:
        return SignalTable(self.db)

    @property
    def votes(self) -> VoteTable:
        return VoteTable(self.db)

    @property
    def overrides(self) -> OverrideTable:
        return OverrideTable(self.db)

    @property
    def records(self) -> RecordTable:
        return RecordTable(self.db)

    @cached_property
    def rows(self) -> RowTable:
        return self.rows_of(self.manifest.sources)

    @cached_property
    def items(self) -> ItemTable:
        return ItemTable(self.rows)

    @property
    def content(self) -> str:
        """Changes whenever the rows or their images do."""
        return digest([(source.items_folder, source.withdrawn) for source in self.manifest.sources])

    def rows_of(self, sources: Sequence[StoredSource]) -> RowTable:
        return RowTable(sources, [part for source in sources for part in self.parts(source)])

    def items_folder(self, source: StoredSource) -> Path:
        return self.path / "items" / source.items_folder

    def rows_folder(self, source: StoredSource) -> Path:
        return self.path / "rows" / source.rows_folder

    def parts(self, source: StoredSource) -> list[Part]:
        paths = sorted(self.items_folder(source).glob(own_files.PART_NAME))
        return [Part(source, path, self.rows_folder(source) / path.name) for path in paths]

    def items_in(self, source: StoredSource) -> Iterator[Item]:
        """The item of each valid row of one source, as that row alone gives it."""
        for part in self.parts(source):
            yield from (row.item for row in read_items(part.items) if row.item)

    def read_items(self, wanted: Mask | None = None) -> Iterator[Item]:
        """Decode the wanted items, by default all that are not withdrawn. Their labels are the whole source's."""
        for item, _ in self.read_rows(~self.items.withdrawn if wanted is None else wanted, with_values=False):
            yield item

    @cached_property
    def value_types(self) -> pa.Schema:
        """The source's columns. Those that only withdrawn rows have are left out."""
        return common_schema(part.values for part in self.rows.parts if not part.source.withdrawn)

    def source_column(self, name: str) -> Column[Any]:
        """The value that each item's first row has in one of the source's columns."""
        cells: list[Any] = []
        for part, size in zip(self.rows.parts, self.rows.part_sizes, strict=True):
            table = read_table(part.values, [name])
            is_usable = name in table.column_names and not pa.types.is_nested(table[name].type)
            cells += table[name].to_pylist() if is_usable else [None] * size
        return Column.of(cells[row] for row in self.items.first_rows.tolist())

    def replace_sources(self, sources: Sequence[StoredSource]) -> None:
        """Take these as the dataset's sources. It counts once the manifest is saved."""
        self.manifest.sources = sorted(sources, key=lambda source: source.withdrawn)
        for derived in ("rows", "items", "value_types"):
            self.__dict__.pop(derived, None)
        items, live = self.items, np.flatnonzero(~self.items.withdrawn)
        digests = [digest(items.ids.take(at), items.labels.take(at).to_list()) for at in in_pieces(live, AT_ONCE)]
        self.manifest.items = len(live)
        self.manifest.items_digest = digest(digests)

    def save(self) -> None:
        self.db.commit()  # creates it, since `all` knows a dataset by its database
        write_atomically(self.path / "manifest.json", msgspec.json.encode(self.manifest))

    def finished(self, step: str, inputs: str) -> None:
        self.manifest.done[step] = inputs
        self.save()

    def files(self) -> list[Path]:
        """Ours, among whatever else the folder holds."""
        return list(own_files.matching(self.path, own_files.DATASET_FILES))

    def read_rows(self, wanted: Mask, with_values: bool = True) -> Iterator[tuple[Item, Row]]:
        """Each wanted item, with the values of its first row."""
        jobs = ((lines, lines) for lines in self.lines_of(wanted))
        with threads(READERS) as readers:
            for lines, (encoded, values) in readers.map(partial(_read_ahead, with_values), jobs):
                rows = [{}] * len(encoded) if values is None else values.to_pylist()
                yield from zip(lines.decode(encoded), rows, strict=True)

    def lines_of(self, wanted: Mask) -> Iterator[Lines]:
        """Where the wanted items lie, part by part."""
        positions = np.flatnonzero(wanted)
        rows, start = self.items.first_rows[positions], 0
        for part, size in zip(self.rows.parts, self.rows.part_sizes, strict=True):
            first, end = np.searchsorted(rows, [start, start + size])
            if first < end:
                yield Lines(part, rows[first:end] - start, self.items.labels.take(positions[first:end]).to_list())
            start += size


def remove_leftovers(home: Home, name: str) -> None:
    """Remove the files that a dataset's saved manifest does not name, or all of ours if it has none."""
    folder = home.datasets / name
    files = list(own_files.matching(folder, own_files.DATASET_FILES))
    if saved := Dataset.find(home, name):
        sources = saved.manifest.sources
        named = {folder, *map(saved.rows_folder, sources), *map(saved.items_folder, sources)}
        files = [file for file in files if file.parent not in named or file.name.startswith(".")]
    remove_files(files, home.datasets)


def _read_ahead(with_values: bool, lines: Lines) -> tuple[pa.ChunkedArray, pa.Table | None]:
    return lines.encoded(), lines.values() if with_values else None
