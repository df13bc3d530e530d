"""Results that hold until a dataset's records change. A person's next page asks for the same as their last."""

import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

from workspace import limits

MOST_BYTES = 96 * limits.MEBIBYTE
MOST_RESULTS = 1000

_results: OrderedDict[Hashable, tuple[Hashable, NDArray[Any]]] = OrderedDict()
_lock = threading.Lock()


def version_of(db: sqlite3.Connection, d: int) -> Hashable:
    """Changes with the records, their fields, metadata and suggestions. Answers and ranks leave it as it is."""
    query = """
        SELECT (SELECT sum(count) FROM ws_counts WHERE d = ?1 AND user_id = ''),
            (SELECT count FROM ws_edits WHERE d = ?1)
    """
    return db.execute(query, [d]).fetchone()


def remembered(name: Hashable, version: Hashable, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """The version must be read before anything that the result is computed from."""
    with _lock:
        if name in _results and _results[name][0] == version:
            _results.move_to_end(name)
            return _results[name][1]
    result = compute()
    result.flags.writeable = False
    with _lock:
        _results[name] = version, result
        _results.move_to_end(name)
        while len(_results) > MOST_RESULTS or sum(kept.nbytes for _, kept in _results.values()) > MOST_BYTES:
            _results.popitem(last=False)
    return result
