"""Opening the home's SQLite files so that they are closed when the process ends.

The last connection to close folds the write-ahead log into its file. A log that is left behind, which a push makes
a hundred megabytes long, is read again by every later command.
"""

import atexit
import sqlite3
from pathlib import Path
from typing import Any
from weakref import WeakSet

LOCK_WAIT_SECONDS = 120


class _Connection(sqlite3.Connection):
    """Unlike its base class, it can be referred to weakly."""


_open: WeakSet[_Connection] = WeakSet()


def open_database(path: Path, **options: Any) -> sqlite3.Connection:
    """One thread can open it and hand it to another."""
    db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False, factory=_Connection, **options)
    _open.add(db)
    return db


@atexit.register
def _close_all() -> None:
    for db in list(_open):
        db.close()
