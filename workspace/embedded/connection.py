"""Opening a home's database. A new one gets Argilla's tables, our side tables and the owner."""

import sqlite3
from contextlib import closing
from importlib.resources import files

from workspace.embedded import accounts
from workspace.errors import WorkspaceError
from workspace.home import Home
from workspace.home.connections import open_database

# A record is about 2 KB, so the usual 4 KB pages stay a fifth empty. Larger ones make each answer write more.
PAGE_BYTES = 8192
# These follow side_tables.sql, and can be run again on a database that has them.
REPEATABLE_SCRIPTS = ("people.sql", "removals.sql", "second_opinions.sql", "routing.sql", "spare_indexes.sql")


def connect(home: Home) -> sqlite3.Connection:
    create_if_missing(home)
    db = open_database(home.database, isolation_level=None)
    # FULL syncs the log at every commit, so that an acknowledged answer survives a power cut.
    db.executescript(
        """
        PRAGMA foreign_keys = ON;
        PRAGMA synchronous = FULL;
        PRAGMA temp_store = MEMORY;
        PRAGMA journal_size_limit = 134217728;
        """
    )
    return db


def create_if_missing(home: Home) -> None:
    if home.database.exists():
        return
    with home.lock("database"):
        try:
            if not home.database.exists():
                _create(home)
        except sqlite3.OperationalError as error:
            raise WorkspaceError(f"Cannot create {home.database}: {error}. Check the disk.") from error


def script(*names: str) -> str:
    return "".join(files("workspace.embedded").joinpath(name).read_text(encoding="utf-8") for name in names)


def _create(home: Home) -> None:
    partial = home.database.with_name("argilla.db.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    with closing(sqlite3.connect(partial)) as db:
        tables = script("argilla_tables.sql", "side_tables.sql", *REPEATABLE_SCRIPTS)
        db.executescript(f"PRAGMA page_size = {PAGE_BYTES}; BEGIN; {tables}")
        login, _ = home.credentials, home.keys  # a home with a database has both files
        owner = accounts.create(db, login, accounts.hash_password(login.password), "owner")
        accounts.join(db, owner, accounts.ensure_workspace(db, accounts.DEFAULT_WORKSPACE))
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")
    partial.rename(home.database)
