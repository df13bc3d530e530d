"""A dataset's own database: its signals, the votes that Argilla does not hold, and what was written to Argilla."""

import io
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from workspace.home.connections import open_database
from workspace.model import Reading, Vote
from workspace.model.votes import Override

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
CREATE TABLE IF NOT EXISTS signal_versions (
    name TEXT PRIMARY KEY, kind TEXT NOT NULL, version INTEGER NOT NULL, inputs TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS signals (
    name TEXT, item_id TEXT, value NOT NULL, detail TEXT NOT NULL, other TEXT NOT NULL, other_dataset TEXT NOT NULL,
    PRIMARY KEY (name, item_id)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS signal_arrays (name TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS votes (
    item_id TEXT, kind TEXT, voter TEXT, name TEXT NOT NULL, status TEXT NOT NULL, "values" TEXT NOT NULL, at TEXT,
    PRIMARY KEY (item_id, kind, voter)
);
CREATE TABLE IF NOT EXISTS overrides (
    number INTEGER PRIMARY KEY, is_undone INTEGER NOT NULL DEFAULT 0, content BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS records (item_id TEXT PRIMARY KEY, shown TEXT NOT NULL, vectors TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entrants (benchmark TEXT PRIMARY KEY, entrants BLOB NOT NULL);
"""
_decode_override = msgspec.json.Decoder(Override).decode


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    db = open_database(path)
    db.executescript(SCHEMA)
    return db


class SignalVersion(msgspec.Struct, frozen=True):
    """How a signal's readings were made."""

    kind: str  # check, user or internal
    version: int = 1
    inputs: str = ""  # a digest


class SignalTable:
    """A line for each item and signal."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def versions(self) -> dict[str, SignalVersion]:
        rows = self._db.execute("SELECT name, kind, version, inputs FROM signal_versions ORDER BY name")
        return {name: SignalVersion(*version) for name, *version in rows}

    def readings(self, name: str) -> list[Reading]:
        query = "SELECT item_id, value, detail, other, other_dataset FROM signals WHERE name = ?"
        return [Reading(*row) for row in self._db.execute(query, [name])]

    def values(self, name: str) -> dict[str, float | str]:
        return dict(self._db.execute("SELECT item_id, value FROM signals WHERE name = ?", [name]))

    def array(self, name: str) -> NDArray[Any] | None:
        """A signal that has numbers for every item is stored whole, which is far quicker to read than lines."""
        row = self._db.execute("SELECT content FROM signal_arrays WHERE name = ?", [name]).fetchone()
        return np.load(io.BytesIO(row[0]), allow_pickle=False) if row else None

    def replace(
        self,
        signals: Mapping[str, tuple[SignalVersion, Iterable[Reading]]],
        arrays: Mapping[str, NDArray[Any]] | None = None,
    ) -> None:
        """Store each signal, and the arrays of some of them, in place of what it had, all or none."""
        with self._db:
            for name, array in (arrays or {}).items():
                np.save(content := io.BytesIO(), array, allow_pickle=False)
                self._db.execute("INSERT OR REPLACE INTO signal_arrays VALUES (?, ?)", [name, content.getvalue()])
            for name, (version, readings) in signals.items():
                self._db.execute("DELETE FROM signals WHERE name = ?", [name])
                self._insert(name, version, readings)

    def extend(self, name: str, version: SignalVersion, readings: Iterable[Reading]) -> None:
        with self._db:
            self._insert(name, version, readings)

    def remove(self, names: Iterable[str]) -> None:
        with self._db:
            for name in names:
                self._db.execute("DELETE FROM signals WHERE name = ?", [name])
                self._db.execute("DELETE FROM signal_arrays WHERE name = ?", [name])
                self._db.execute("DELETE FROM signal_versions WHERE name = ?", [name])

    def _insert(self, name: str, version: SignalVersion, readings: Iterable[Reading]) -> None:
        row = [name, *msgspec.structs.astuple(version)]
        self._db.execute("INSERT OR REPLACE INTO signal_versions VALUES (?, ?, ?, ?)", row)
        rows = ((name, *msgspec.structs.astuple(reading)) for reading in readings)
        self._db.executemany("INSERT OR REPLACE INTO signals VALUES (?, ?, ?, ?, ?, ?)", rows)


class VoteTable:
    """The lead's votes and models'. Annotators' are Argilla's responses, and a source's are in its rows."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def read(self) -> list[Vote]:
        """Oldest first."""
        rows = self._db.execute('SELECT item_id, voter, kind, "values", status, at, name FROM votes ORDER BY at')
        return [
            Vote(item_id, voter, kind, msgspec.json.decode(values), status, at=datetime.fromisoformat(at), name=name)
            for item_id, voter, kind, values, status, at, name in rows
        ]

    def has(self, kind: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM votes WHERE kind = ?", [kind]).fetchone())

    def put(self, votes: Iterable[Vote]) -> None:
        """Each takes the place of its voter's earlier vote on that item."""
        rows = [
            (vote.item_id, vote.kind, vote.voter, vote.name, vote.status, _as_json(vote.values), str(vote.at))
            for vote in votes
        ]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO votes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


class OverrideTable:
    """Every override that the lead has made. One that is undone stays, and does not count."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def read(self) -> list[Override]:
        """Oldest first."""
        rows = self._db.execute("SELECT number, content FROM overrides WHERE NOT is_undone ORDER BY number")
        return [msgspec.structs.replace(_decode_override(content), number=number) for number, content in rows]

    def numbers(self) -> list[int]:
        return [number for (number,) in self._db.execute("SELECT number FROM overrides WHERE NOT is_undone")]

    def add(self, override: Override) -> int:
        with self._db:
            query = "INSERT INTO overrides (content) VALUES (?) RETURNING number"
            return self._db.execute(query, [msgspec.json.encode(override)]).fetchall()[0][0]

    def undo(self, number: int) -> None:
        with self._db:
            self._db.execute("UPDATE overrides SET is_undone = 1 WHERE number = ?", [number])


class RecordTable(Collection[str]):
    """The items that were written to Argilla, with digests of what their records show and of their vectors."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __len__(self) -> int:
        return self._db.execute("SELECT count(*) FROM records").fetchone()[0]

    def __iter__(self) -> Iterator[str]:
        return (item_id for item_ids, _ in self._all("shown") for item_id in item_ids)

    def __contains__(self, item_id: object) -> bool:
        return bool(self._db.execute("SELECT 1 FROM records WHERE item_id = ?", [item_id]).fetchone())

    def shown(self, item_ids: Iterable[str]) -> dict[str, str]:
        query = "SELECT item_id, shown FROM records WHERE item_id IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [_as_json(list(item_ids))]))

    def shown_joined(self, length: int) -> str:
        """All the digests that have this length, as one text."""
        query = "SELECT coalesce(group_concat(shown, ''), '') FROM records WHERE length(shown) = ?"
        return self._db.execute(query, [length]).fetchone()[0]

    def all_vectors(self) -> Iterator[tuple[list[str], list[str]]]:
        """Ids and what is noted of their vectors, which is "" for none."""
        return self._all("coalesce(vectors, '')")

    def has_vectors(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM records WHERE vectors NOTNULL").fetchone())

    def note_shown(self, digests: Mapping[str, str]) -> None:
        query = """
            INSERT INTO records (item_id, shown) SELECT key, value FROM json_each(?) WHERE true ORDER BY key
            ON CONFLICT DO UPDATE SET shown = excluded.shown
        """
        with self._db:
            self._db.execute(query, [_as_json(digests)])

    def note_vectors(self, digests: Mapping[str, str]) -> None:
        with self._db:
            self._db.executemany("UPDATE records SET vectors = ?2 WHERE item_id = ?1", digests.items())

    def forget(self, item_ids: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM records WHERE item_id = ?", [[item_id] for item_id in item_ids])

    def _all(self, cell: str) -> Iterator[tuple[list[str], list[str]]]:
        """Two joined cells are far quicker to fetch than a line for each record."""
        query = f"""
            SELECT json_group_array(item_id), json_group_array(cell)
            FROM (SELECT item_id, {cell} AS cell FROM records WHERE item_id > ? ORDER BY item_id LIMIT 20000)
        """
        last = ""
        while True:
            item_ids, cells = map(msgspec.json.decode, self._db.execute(query, [last]).fetchone())
            if not item_ids:
                return
            yield item_ids, cells
            last = item_ids[-1]


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
