"""Sets of records as NumPy arrays of their integer keys."""

import sqlite3
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workspace.embedded.database import scalar

Keys = NDArray[np.int64]


def select(db: sqlite3.Connection, query: str, *parameters: Any) -> Keys:
    """The column `n` of a query, in its order. One joined string is ten times faster to fetch than a row each."""
    return parse(scalar(db, f"SELECT group_concat(n) FROM ({query})", *parameters) or "")


def parse(joined: str) -> Keys:
    return np.fromstring(joined, np.int64, sep=",")


def among(keys: Keys, others: Keys) -> NDArray[np.bool_]:
    """One pass over `keys`, where `np.isin` takes five."""
    return as_flags(others).take(keys, mode="clip")


def as_flags(keys: Keys) -> NDArray[np.bool_]:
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
    """Keys in order, less some. A page takes only its head, so nothing here passes over them all."""

    order: Keys
    flags: NDArray[np.bool_]  # `as_flags(order)`
    left_out: Keys  # distinct, and all in `order`

    @classmethod
    def of(cls, order: Keys, flags: NDArray[np.bool_] | None = None) -> "Queue":
        return cls(order, as_flags(order) if flags is None else flags, order[:0])

    def __len__(self) -> int:
        return len(self.order) - len(self.left_out)

    def holding(self, keys: Keys) -> Keys:
        """Those of the keys that are in it."""
        return without(keys[self.flags.take(keys, mode="clip")], self.left_out)

    def without(self, keys: Keys) -> "Queue":
        return Queue(self.order, self.flags, np.concatenate([self.left_out, np.unique(self.holding(keys))]))

    def first(self, count: int) -> Keys:
        return without(self.order[: count + len(self.left_out)], self.left_out)[:count]

    def whole(self) -> Keys:
        return without(self.order, self.left_out)
