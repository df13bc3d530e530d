"""Items' ids and where each one stands. As Python strings in a list and a dict, two million would take 310 MB."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from operator import ne
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash
from numpy.typing import NDArray

from workspace.home.parts import as_arrow, as_numpy
from workspace.model import Positions

NO_ITEM = -1
AT_ONCE = 20_000


class Ids(Sequence[str]):
    """Distinct texts, as Arrow packs them."""

    def __init__(self, array: pa.Array) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, position: Any) -> Any:
        found = self._array[position]
        return found.to_pylist() if isinstance(position, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self[start : start + AT_ONCE] for start in range(0, len(self), AT_ONCE))

    def take(self, positions: Positions) -> list[str]:
        """With None for NO_ITEM."""
        found = self._array.take(as_arrow(positions.clip(min=0))).to_pylist()
        for place in np.flatnonzero(positions == NO_ITEM).tolist():
            found[place] = None
        return found

    def alphabetical(self) -> Positions:
        """The positions in the order of their ids."""
        return as_numpy(pc.sort_indices(self._array)).astype(np.int64)

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        return id_hashes(self)


class IdIndex(Mapping[str, int]):
    """The position of each id, found by its hash."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids
        self._positions = np.argsort(ids.hashes).astype(np.int32)
        self._hashes = ids.hashes[self._positions]

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __getitem__(self, item_id: str) -> int:
        wanted, hashes = xxhash.xxh3_64_intdigest(item_id.encode()), self._hashes.data
        place = bisect_left(hashes, wanted)
        while place < len(hashes) and hashes[place] == wanted:
            position = self._positions.item(place)
            if self._ids[position] == item_id:
                return position
            place += 1
        raise KeyError(item_id)

    def find(self, item_ids: Sequence[str]) -> Positions:
        """Several times faster than one at a time. What is no id has NO_ITEM."""
        if not self._ids:
            return np.full(len(item_ids), NO_ITEM)
        found = self._positions.take(np.searchsorted(self._hashes, id_hashes(item_ids)), mode="clip").astype(np.int64)
        is_wrong = np.fromiter(map(ne, self._ids.take(found), item_ids), bool, len(found))
        found[is_wrong] = [self.get(item_ids[place], NO_ITEM) for place in np.flatnonzero(is_wrong).tolist()]
        return found


def coded_ids(column: pa.ChunkedArray) -> tuple[Positions, Ids]:
    """Each cell's position among the distinct ids, which are in the order of their first cells. A null has NO_ITEM."""
    coded = column.dictionary_encode(null_encoding="encode").combine_chunks()
    positions, distinct = as_numpy(coded.indices).astype(np.int64), coded.dictionary
    if not distinct.null_count:
        return positions, Ids(distinct)
    null = as_numpy(distinct.is_null().cast(pa.uint8())).argmax()
    return np.where(positions == null, NO_ITEM, positions - (positions > null)), Ids(distinct.drop_null())


def id_hashes(item_ids: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, item_ids)), np.uint64)
