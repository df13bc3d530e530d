"""Sets of records as NumPy arrays of their integer keys."""

import sqlite3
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
    """One pass over `keys`, where `np.isin` takes five. Every page of a queue asks this of the whole dataset."""
    is_other = np.zeros(others.max(initial=0) + 2, np.bool_)
    is_other[others] = True
    return is_other.take(keys, mode="clip")


def only(keys: Keys, others: Keys) -> Keys:
    return keys[among(keys, others)]


def without(keys: Keys, others: Keys) -> Keys:
    return keys[~among(keys, others)] if len(others) else keys
