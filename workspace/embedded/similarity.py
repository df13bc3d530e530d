"""Exact cosine search over the vectors of one setting, held in memory as float32."""

import sqlite3
import threading
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workspace.embedded.selection import Keys

CHUNK = 8192


class VectorTable:
    def __init__(self, key: int) -> None:
        self._key = key
        self._chunks: list[tuple[Keys, NDArray[np.float32]]] = []
        self._position = 0
        self._lock = threading.Lock()

    def nearest(
        self, db: sqlite3.Connection, query: NDArray[np.float32], candidates: Keys, count: int
    ) -> tuple[Keys, NDArray[np.float32]]:
        chunks = self.refresh(db)
        size = max([int(candidates.max(initial=0)), *(int(keys.max()) for keys, _ in chunks)]) + 1
        by_key = np.full(size, -np.inf, np.float32)
        for keys, vectors in chunks:  # a replaced vector is in a later chunk, which overwrites the earlier score
            by_key[keys] = vectors @ query
        cosines = by_key[candidates] / (np.linalg.norm(query) or 1)
        best = np.argpartition(-cosines, count)[:count] if count < len(cosines) else np.arange(len(cosines))
        best = best[np.lexsort((best, -cosines[best]))]
        best = best[np.isfinite(cosines[best])]
        return candidates[best], cosines[best]

    def refresh(self, db: sqlite3.Connection) -> list[tuple[Keys, NDArray[np.float32]]]:
        with self._lock:
            query = "SELECT position, n, unit FROM ws_vectors WHERE key = ? AND position > ? ORDER BY position"
            cursor = db.execute(query, [self._key, self._position])
            while rows := cursor.fetchmany(CHUNK):
                positions, keys, units = zip(*rows, strict=True)
                self._chunks.append((np.array(keys), np.frombuffer(b"".join(units), np.float32).reshape(len(keys), -1)))
                self._position = positions[-1]
            return list(self._chunks)


@lru_cache(maxsize=2)  # 300 MB each for the full mix
def vector_table(key: int) -> VectorTable:
    return VectorTable(key)
