"""People's accounts. One that has answers is disabled, never deleted."""

import re
import secrets
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import bcrypt
import msgspec

from workspace.embedded.database import insert, scalar, transaction, update
from workspace.errors import InputError
from workspace.home import Credentials, Home, new_password
from workspace.home.files import write_atomically
from workspace.model import imported_username

DEFAULT_WORKSPACE = "default"
USERNAME = re.compile(r"\w[\w.@+-]{0,99}")


@dataclass(frozen=True)
class Account:
    username: str
    role: str
    disabled: bool
    answers: int
    workspaces: list[str]
    excluded: bool = False


def add(db: sqlite3.Connection, usernames: Sequence[str], role: str, workspace: str) -> dict[str, str]:
    """Add all of them or none, and return their passwords."""
    for number, name in enumerate(usernames):
        if not USERNAME.fullmatch(name):
            raise InputError(f"{name!r} cannot be a username. Use letters, digits and . @ + - _. Nobody was added.")
        if name in usernames[:number] or scalar(db, "SELECT 1 FROM users WHERE username = ?", name):
            raise InputError(f"{name} is taken. For a new password use `workspace users reset`. Nobody was added.")
    logins = _new_logins(usernames)
    with transaction(db):
        workspace_id = ensure_workspace(db, workspace)
        for login, hashed in logins:
            join(db, create(db, login, hashed, role), workspace_id)
    return {login.username: login.password for login, _ in logins}


def reset(db: sqlite3.Connection, home: Home, usernames: Sequence[str]) -> dict[str, str]:
    """Give new passwords and API keys, which ends current logins, and enable the accounts."""
    ids = {name: user_id(db, name) for name in usernames}
    logins = _new_logins(list(ids))
    with transaction(db):
        for login, hashed in logins:
            update(db, "users", ids[login.username], password_hash=hashed, api_key=login.api_key)
            db.execute("DELETE FROM ws_disabled WHERE user_id = ?", [ids[login.username]])
            if login.username == home.credentials.username:
                write_atomically(home.credentials_file, msgspec.json.format(msgspec.json.encode(login)))
    return {login.username: login.password for login, _ in logins}


def disable(db: sqlite3.Connection, home: Home, usernames: Sequence[str]) -> None:
    if (owner := home.credentials.username) in usernames:
        raise InputError(f"{owner} is this home's own account. To end its logins use `workspace users reset {owner}`.")
    ids = [[user_id(db, name)] for name in usernames]
    with transaction(db):
        db.executemany("INSERT OR IGNORE INTO ws_disabled VALUES (?)", ids)
        db.executemany("DELETE FROM ws_holds WHERE user_id = ?", ids)
        db.executemany("DELETE FROM ws_assignments WHERE user_id = ?", ids)


def listing(db: sqlite3.Connection) -> list[Account]:
    rows = db.execute(
        """
        SELECT username, role, id IN ws_disabled,
            (SELECT coalesce(sum(count), 0) FROM ws_counts WHERE user_id = users.id AND status = 'submitted'),
            (SELECT json_group_array(name) FROM workspaces_users JOIN workspaces ON workspaces.id = workspace_id
             WHERE user_id = users.id),
            id IN (SELECT user_id FROM ws_excluded)
        FROM users ORDER BY inserted_at, username
        """
    )
    return [
        Account(name, role, bool(disabled), answers, msgspec.json.decode(spaces), bool(excluded))
        for name, role, disabled, answers, spaces, excluded in rows
    ]


def user_id(db: sqlite3.Connection, username: str) -> str:
    if found := scalar(db, "SELECT id FROM users WHERE username = ?", username):
        return found
    raise InputError(f"There is no account named {username!r}. See `workspace users list`, or add it with `users add`.")


def create(db: sqlite3.Connection, login: Credentials, hashed: str, role: str) -> str:
    name = login.username
    return insert(db, "users", username=name, first_name=name, role=role, api_key=login.api_key, password_hash=hashed)


def ensure_imported_user(db: sqlite3.Connection, identity: str) -> None:
    """An account that only holds someone's imported answers, until `users reset` gives it a password."""
    if not scalar(db, "SELECT 1 FROM users WHERE id = ?", identity):
        name, key = imported_username(identity), secrets.token_urlsafe(48)
        insert(
            db, "users", id=identity, username=name, first_name=name, role="annotator", api_key=key, password_hash=""
        )
        db.execute("INSERT INTO ws_disabled VALUES (?)", [identity])


def ensure_workspace(db: sqlite3.Connection, name: str) -> str:
    return scalar(db, "SELECT id FROM workspaces WHERE name = ?", name) or insert(db, "workspaces", name=name)


def join(db: sqlite3.Connection, user: str, workspace: str) -> None:
    if not scalar(db, "SELECT 1 FROM workspaces_users WHERE user_id = ? AND workspace_id = ?", user, workspace):
        insert(db, "workspaces_users", user_id=user, workspace_id=workspace)


def hash_password(password: str) -> str:
    # A generated password is far beyond guessing, so a higher cost would only slow a team's sign-in.
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(10)).decode()


def _new_logins(usernames: Sequence[str]) -> list[tuple[Credentials, str]]:
    logins = [Credentials(name, new_password(), secrets.token_urlsafe(48)) for name in usernames]
    with ThreadPoolExecutor() as pool:
        return list(zip(logins, pool.map(hash_password, (login.password for login in logins)), strict=True))
