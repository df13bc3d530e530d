"""Sets of records as NumPy arrays of their integer keys."""

import sqlite3
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workspace.embedded.database import scalar

Keys = NDArray[np.int64]
Flags = NDArray[np.bool_]  # indexed by key


def select(db: sqlite3.Connection, query: str, *parameters: Any) -> Keys:
    """The column `n` of a query, in its order. One joined string is ten times faster to fetch than a row each."""
    return parse(scalar(db, f"SELECT group_concat(n) FROM ({query})", *parameters) or "")


def parse(joined: str) -> Keys:
    return np.fromstring(joined, np.int64, sep=",")


def among(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """One pass over `keys`, where `np.isin` takes five."""
    return as_flags(others).take(keys, mode="clip")


def as_flags(keys: Keys) -> Flags:
    """True at each key. The last is false, and stands for all higher keys."""
    flags = np.zeros(keys.max(initial=0) + 2, np.bool_)
    flags[keys] = True
    return flags


def only(keys: Keys, others: Keys) -> Keys:
    return keys[among(keys, others)]


def without(keys: Keys, others: Keys) -> Keys:
    return keys[~among(keys, others)] if len(others) else keys


@dataclass(frozen=True)
class Queue:
    """Some of the keys in an order. Narrowing it takes a byte for each key, and a page reads only its head."""

    order: Keys
    flags: Flags  # of the keys that are in it

    @classmethod
    def of(cls, order: Keys) -> "Queue":
        return cls(order, as_flags(order))

    def __len__(self) -> int:
        return int(np.count_nonzero(self.flags))

    def holding(self, keys: Keys) -> Keys:
        """Those of the keys that are in it."""
        return keys[self.flags.take(keys, mode="clip")]

    def without(self, keys: Keys) -> "Queue":
        flags = self.flags.copy()
        flags.put(keys, False, mode="clip")
        return Queue(self.order, flags)

    def narrowed(self, found: Flags, inversely: bool = False) -> "Queue":
        """To the keys that were found, or else to those that were not."""
        aligned = np.zeros_like(self.flags)
        aligned[: len(found)] = found[: len(aligned)]
        return Queue(self.order, self.flags & (~aligned if inversely else aligned))

    def first(self, count: int) -> Keys:
        end = count
        while len(head := self.holding(self.order[:end])) < count and end < len(self.order):
            end *= 4
        return head[:count]

    def whole(self) -> Keys:
        return self.holding(self.order)
