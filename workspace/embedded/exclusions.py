"""The people whose answers do not count. The triggers in `people.sql` reopen their records, and close them again."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import closing

from workspace.embedded.connection import connect
from workspace.embedded.database import transaction
from workspace.home import Home


def read(home: Home) -> dict[str, str]:
    """Their names by id. An account that has been renamed has its present name."""
    if not home.database.exists():
        return {}
    query = """
        SELECT user_id, coalesce(users.username, ws_excluded.username)
        FROM ws_excluded LEFT JOIN users ON users.id = user_id
    """
    with closing(connect(home)) as db:
        return dict(db.execute(query))


def is_excluded(db: sqlite3.Connection, user_id: str) -> bool:
    return bool(db.execute("SELECT 1 FROM ws_excluded WHERE user_id = ?", [user_id]).fetchone())


def exclude(db: sqlite3.Connection, names_by_id: Mapping[str, str]) -> None:
    with transaction(db):
        db.executemany("INSERT INTO ws_excluded VALUES (?, ?) ON CONFLICT DO NOTHING", names_by_id.items())


def include(db: sqlite3.Connection, user_ids: Collection[str]) -> None:
    with transaction(db):
        db.executemany("DELETE FROM ws_excluded WHERE user_id = ?", ([user_id] for user_id in user_ids))
