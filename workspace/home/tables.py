"""A dataset's rows and items as columns, read without decoding any item."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workspace.home.ids import NO_ITEM, IdIndex, coded_ids
from workspace.home.manifest import StoredSource
from workspace.home.parts import ITEM_COLUMNS, NARROW, REPETITIVE, Part, as_numpy, read_table
from workspace.memory import release_unused
from workspace.model import Column, Json, Labels, Mask, Positions
from workspace.model.items import origin_of

READERS = 2  # threads, between which Arrow releases the GIL


class RowTable:
    """A line for each row of the given sources, in their order."""

    def __init__(self, sources: Sequence[StoredSource], parts: Sequence[Part]) -> None:
        self.sources = list(sources)
        self.parts = list(parts)
        self.part_sizes, self._table = _read_columns(parts, NARROW)
        # Each row's item, or NO_ITEM if it is invalid.
        self.positions, self.ids = coded_ids(self._table["item_id"])
        self._table = self._table.drop_columns("item_id")
        release_unused()
        # Each row's place in `sources`.
        self.source = np.repeat(np.arange(len(sources), dtype=np.int32), [source.rows for source in sources])
        self.withdrawn: Mask = np.array([source.withdrawn for source in sources], bool)[self.source]

    def __len__(self) -> int:
        return len(self._table)

    @cached_property
    def numbers(self) -> Positions:
        return self.integers("number")

    @cached_property
    def judges(self) -> Column[str]:
        return self.column("judge")

    @cached_property
    def labels(self) -> Column[Labels]:
        return self.decoded("labels")

    @cached_property
    def swapped(self) -> Mask:
        return self.column("swapped").where(bool)

    @cached_property
    def repeated(self) -> Positions:
        """The rows whose item has several, withdrawn ones aside."""
        live = np.flatnonzero((self.positions != NO_ITEM) & ~self.withdrawn)
        return live[(np.bincount(self.positions[live]) > 1)[self.positions[live]]]

    @property
    def images(self) -> list[str]:
        """The hashes of the rows' pictures, in the order of their first rows."""
        shas = self._cells("pictures").combine_chunks().flatten().unique()
        return [sha for sha in shas.to_pylist() if sha]

    @cached_property
    def image_shas(self) -> set[str]:
        return set(self.images)

    @cached_property
    def has_pictures(self) -> bool:
        cells = (read_table(part.items, ["pictures"])["pictures"] for part in self.parts)
        return any(len(some.combine_chunks().flatten()) for some in cells)

    def column(self, name: str) -> Column[Any]:
        coded = self._cells(name).dictionary_encode(null_encoding="encode").combine_chunks()
        return Column(as_numpy(coded.indices).copy(), coded.dictionary.to_pylist())

    def decoded(self, name: str) -> Column[Any]:
        return self.column(name).map(msgspec.json.decode)

    def integers(self, name: str) -> NDArray[Any]:
        return as_numpy(self._cells(name).combine_chunks())

    def _cells(self, name: str) -> pa.ChunkedArray:
        table = self._table if name in NARROW else _read_columns(self.parts, [name])[1]
        return table[name]


class ItemTable:
    """A line for each item, in the order of their first rows. An item's position is its line here."""

    def __init__(self, rows: RowTable) -> None:
        self._rows = rows
        self.ids = rows.ids
        # Codes count up in the order of their first rows, so each first row sets a new highest code.
        highest = np.maximum.accumulate(rows.positions)
        self.first_rows: Positions = np.flatnonzero(np.diff(highest, prepend=NO_ITEM))
        # Withdrawn rows come last, so an item's first row is withdrawn only if they all are.
        self.withdrawn: Mask = rows.withdrawn[self.first_rows]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def position(self) -> IdIndex:
        return IdIndex(self.ids)

    def positions(self, ids: Iterable[str]) -> Positions:
        """The positions of those of the ids that are items."""
        wanted = list(ids)
        found = self.position.find(wanted) if wanted else np.zeros(0, np.int64)
        return found[found != NO_ITEM]

    def mask(self, ids: Iterable[str]) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[self.positions(ids)] = True
        return mask

    def ids_of(self, mask: Mask) -> list[str]:
        return self.ids.take(np.flatnonzero(mask))

    @cached_property
    def metadata(self) -> Column[Json]:
        return self._rows.decoded("metadata").take(self.first_rows)

    @cached_property
    def origins(self) -> Column[str]:
        return self.metadata.map(origin_of)

    @cached_property
    def evidence(self) -> Column[Json]:
        return self._rows.decoded("evidence").take(self.first_rows)

    @cached_property
    def models(self) -> Column[list[str]]:
        return self._rows.decoded("models").take(self.first_rows)

    @cached_property
    def swapped(self) -> Mask:
        return self._rows.swapped[self.first_rows]

    @cached_property
    def lengths(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The characters in each item's first and second answer."""
        return self.integers("length_a"), self.integers("length_b")

    def integers(self, name: str) -> NDArray[Any]:
        return self._rows.integers(name)[self.first_rows]

    @cached_property
    def labels(self) -> Column[Labels]:
        """What the source says of each item: its first row's labels or, if it has judges, their majority's."""
        rows, by_judges = self._rows, {}
        for position, members in self._repeated.items():
            if last_votes := {rows.judges[row]: rows.labels[row] for row in members if rows.judges[row]}:
                by_judges[position] = _majority(list(last_votes.values()))
        return rows.labels.take(self.first_rows).replacing(by_judges)

    @cached_property
    def unvoted(self) -> Mask:
        """The battles between models on which the source has no vote."""
        rows, unvoted = self._rows, self.models.where(bool)
        unvoted[rows.positions[rows.judges.where(bool) & ~rows.withdrawn]] = False
        return unvoted & self.labels.where(lambda labels: not labels)

    @cached_property
    def contested(self) -> set[str]:
        """The items whose rows name no judges and yet have different labels."""
        rows = self._rows
        return {
            self.ids[position]
            for position, members in self._repeated.items()
            if not any(rows.judges[row] for row in members)
            and any(rows.labels[row] != rows.labels[members[0]] for row in members)
        }

    @cached_property
    def _repeated(self) -> dict[int, list[int]]:
        """The rows, withdrawn ones aside, of each item that has several."""
        rows, members = self._rows.repeated, defaultdict(list)
        for row, position in zip(rows.tolist(), self._rows.positions[rows].tolist(), strict=True):
            members[position].append(row)
        return members


def _read_columns(parts: Sequence[Part], names: list[str]) -> tuple[list[int], pa.Table]:
    """The number of lines in each part, and all of those lines."""
    with ThreadPoolExecutor(READERS) as pool:
        tables = list(pool.map(lambda part: _halved(read_table(part.items, names, REPETITIVE)), parts))
    return [len(table) for table in tables], pa.concat_tables(tables) if tables else ITEM_COLUMNS.empty_table()


def _halved(table: pa.Table) -> pa.Table:
    """Rows' numbers and lengths fit in 32 bits."""
    fields = [field.with_type(pa.int32()) if field.type == pa.int64() else field for field in table.schema]
    return table.cast(pa.schema(fields))


def _majority(votes: list[Labels]) -> Labels:
    counts = Counter(answer for labels in votes for answer in labels.items())
    return {question: label for (question, label), count in counts.items() if 2 * count > len(votes)}
