"""Bytes by key, on disk, shared between processes."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from workspace.home.connections import open_database


class Cache:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = open_database(path)
        self._db.executescript(
            """
            PRAGMA page_size = 16384;
            PRAGMA cache_size = -16384;
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS entries (key TEXT NOT NULL UNIQUE, value BLOB NOT NULL);
            """
        )

    def close(self) -> None:
        self._db.close()

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        query = "SELECT key, value FROM entries WHERE key IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [json.dumps(list(keys))]))

    def lacking(self, keys: Iterable[str]) -> set[str]:
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM entries)"
        return {key for (key,) in self._db.execute(query, [json.dumps(list(keys))])}

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", entries.items())

    def discard(self, keys: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM entries WHERE key = ?", ((key,) for key in keys))
