"""Restoring a backup turns back the data, and not who can sign in or whose answers count."""

import shutil
import sqlite3
from contextlib import closing

from workspace.embedded import accounts
from workspace.embedded.connection import connect
from workspace.embedded.database import transaction
from workspace.home import Home

# Queries on the backup's database, with the home's attached as `present`.
DIFFERENCES = {
    "Kept, though added since the backup": """
        SELECT username FROM present.users WHERE id NOT IN (SELECT id FROM main.users)
    """,
    "Still disabled": """
        SELECT username FROM users WHERE id NOT IN ws_disabled
        AND (id IN present.ws_disabled OR id NOT IN (SELECT id FROM present.users))
    """,
    "Still excluded": "SELECT username FROM present.ws_excluded EXCEPT SELECT username FROM main.ws_excluded",
    "Still included": "SELECT username FROM main.ws_excluded EXCEPT SELECT username FROM present.ws_excluded",
    "Keeping their newer passwords": """
        SELECT old.username FROM users AS old JOIN present.users AS new USING (id)
        WHERE old.password_hash != new.password_hash
    """,
}


def of_another_home(home: Home, saved: Home) -> list[str]:
    """If the backup is another home's, the accounts here that would go, the owner's aside."""
    if home.keys == saved.keys:
        return []
    with closing(connect(home)) as db:
        return [account.username for account in accounts.listing(db) if account.username != home.credentials.username]


def carry_over(home: Home, saved: Home) -> list[str]:
    """Give a backup of this home the accounts as they are now, and say how they differ from those that it had."""
    if home.keys != saved.keys:
        return []
    with closing(connect(saved)) as db:
        db.execute("ATTACH ? AS present", [str(home.database)])
        names = {words: [name for (name,) in db.execute(query)] for words, query in DIFFERENCES.items()}
        with transaction(db):
            _copy_accounts(db)
            db.execute("DELETE FROM main.ws_excluded")
            db.execute("INSERT INTO main.ws_excluded SELECT * FROM present.ws_excluded")
    shutil.copy(home.credentials_file, saved.credentials_file)
    return [f"{words}: {', '.join(sorted(found))}." for words, found in names.items() if found]


def _copy_accounts(db: sqlite3.Connection) -> None:
    # An account that was deleted since may have answers in the backup, so it is disabled, under a name that is free.
    db.execute(
        """
        UPDATE users SET username = username || '-' || substr(id, -6)
        WHERE id NOT IN (SELECT id FROM present.users) AND username IN (SELECT username FROM present.users)
        """
    )
    db.execute("INSERT INTO users SELECT * FROM present.users WHERE id NOT IN (SELECT id FROM main.users)")
    db.execute(
        """
        UPDATE users SET (password_hash, api_key, role) = (new.password_hash, new.api_key, new.role)
        FROM present.users AS new WHERE new.id = users.id
        """
    )
    db.execute("DELETE FROM ws_disabled")
    db.execute(
        """
        INSERT INTO ws_disabled
        SELECT id FROM users WHERE id IN present.ws_disabled OR id NOT IN (SELECT id FROM present.users)
        """
    )
    for table in ("ws_holds", "ws_assignments"):
        db.execute(f"DELETE FROM {table} WHERE user_id IN main.ws_disabled")
    memberships = db.execute(
        "SELECT user_id, name FROM present.workspaces_users JOIN present.workspaces ON workspaces.id = workspace_id"
    ).fetchall()
    # Someone who was taken out of a workspace stays out. One that has gone since keeps the members that it had.
    db.execute(
        """
        DELETE FROM workspaces_users
        WHERE workspace_id IN (SELECT id FROM workspaces WHERE name IN (SELECT name FROM present.workspaces))
        """
    )
    for user, workspace in memberships:
        accounts.join(db, user, accounts.ensure_workspace(db, workspace))
