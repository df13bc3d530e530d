"""Run as a program: create a home's database, with Argilla's own migrations, our side tables and the owner."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from workspace.embedded import accounts
from workspace.embedded.database import REPEATABLE_SCRIPTS, script
from workspace.embedded.server import prepare
from workspace.home import Home


def create(home: Home) -> None:
    os.chdir(home.path)  # a relative name needs no escaping in Alembic's configuration
    partial = Path("argilla.db.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    prepare(home, partial.name)

    from alembic import command
    from alembic.config import Config
    from argilla_server.database import ALEMBIC_CONFIG_FILE
    from sqlalchemy import Engine, event

    event.listen(Engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = OFF"))
    command.upgrade(Config(ALEMBIC_CONFIG_FILE), "head")
    with closing(sqlite3.connect(partial)) as db:
        db.executescript("BEGIN;" + script("side_tables.sql", *REPEATABLE_SCRIPTS))
        login = home.credentials
        owner = accounts.create(db, login, accounts.hash_password(login.password), "owner")
        accounts.join(db, owner, accounts.ensure_workspace(db, accounts.DEFAULT_WORKSPACE))
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")
    partial.rename(home.database)


if __name__ == "__main__":
    create(Home(sys.argv[1]))
