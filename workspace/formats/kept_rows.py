"""What `diff` holds of one export: a few numbers for each kept row. Anything more is read when it is needed."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from workspace.errors import InputError
from workspace.formats.cells import Hashes, hashes
from workspace.formats.reading import Export
from workspace.model import Row

# A further row of an item says nothing of what became of the item.
FURTHER_ROWS = ("duplicate", "merged")


class KeptRows:
    """A line for each row of an export's `data/`, with a hash of its cell in each of the `compared` columns."""

    def __init__(self, export: Export, compared: Sequence[str]) -> None:
        self.export = export
        self.ids: list[str] = []
        self.splits: list[str] = []
        reviews: list[str] = []
        has_reviews = "review" in export.columns and export.format != "argilla"
        parts: dict[str, list[Hashes]] = {name: [np.zeros(0, np.uint64)] for name in compared}
        for split, batch in export.batches([export.id_column, *["review"] * has_reviews, *compared]):
            self.ids += map(str, batch[export.id_column].to_pylist())
            self.splits += [split] * len(batch)
            reviews += _values(batch["review"]) if has_reviews else ()
            for name in compared:
                parts[name].append(hashes(batch[name]))
        self.hashes = {name: np.concatenate(of_column) for name, of_column in parts.items()}
        self.line = dict(zip(self.ids, range(len(self.ids)), strict=True))
        if len(self.line) < len(self.ids):
            twice = next(item_id for line, item_id in enumerate(self.ids) if self.line[item_id] != line)
            raise InputError(f"{export.name} has the item {twice} twice, which no export does. Export it again.")
        self.ledger = self._ledger()
        self.reviews = reviews if has_reviews else self.ledger.get("review")

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, lines: Collection[int], columns: Sequence[str]) -> Iterator[tuple[int, Row]]:
        """The values of some lines, in their order."""
        wanted, start = np.array(sorted(lines), np.int64), 0
        for _, batch in self.export.batches(columns) if len(wanted) else ():
            here = wanted[slice(*np.searchsorted(wanted, [start, start + len(batch)]))]
            for line in here.tolist():
                yield line, batch.slice(line - start, 1).to_pylist()[0]
            start += len(batch)
            if start > wanted[-1]:
                return

    def dropped(self, item_ids: Collection[str]) -> dict[str, tuple[str, str]]:
        """The reason and detail for those of the items that `dropped/` has."""
        found: dict[str, tuple[str, str]] = {}
        for batch in self.export.dropped() if item_ids else ():
            for item_id, reason, detail in zip(*batch.to_pydict().values(), strict=True):
                if item_id in item_ids and reason not in FURTHER_ROWS:
                    found.setdefault(item_id, (reason, detail or ""))
        return found

    def _ledger(self) -> dict[str, list[Any]]:
        """Its columns, line by line. It is no use if it lacks a row, as when another export's shard was copied in."""
        import pyarrow.compute as pc

        table = self.export.ledger()
        if table is None:
            return {}
        places = pc.index_in(pa.array(self.ids, pa.string()), table["item_id"])
        if places.null_count:
            return {}
        return {name: _values(table[name].take(places).combine_chunks()) for name in table.column_names[1:]}


def _values(cells: pa.Array) -> list[Any]:
    """Equal values are one object, which takes a fraction of the memory."""
    coded = cells.dictionary_encode(null_encoding="encode")
    distinct = coded.dictionary.to_pylist()
    return [distinct[code] for code in np.from_dlpack(coded.indices).tolist()]
