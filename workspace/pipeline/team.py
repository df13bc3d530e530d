"""Accounts, and giving a slice of the work to a person."""

from contextlib import closing

from workspace.embedded import accounts, assignments
from workspace.embedded.database import connect
from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.pipeline.work import HomePath, Where, Work

ROLES = ("annotator", "admin", "owner")


def add_users(
    *usernames: str, role: str = "annotator", workspace: str | None = None, home: HomePath = None
) -> dict[str, str]:
    """Add accounts, and return each one's generated password. It is not stored anywhere."""
    if role not in ROLES:
        raise InputError(f"The role must be one of {', '.join(ROLES)}.")
    opened = Home(home)
    locations = [dataset.manifest.location for dataset in Dataset.all(opened)]
    in_use = sorted({location.workspace for location in locations if not location.api_url})
    if workspace is None and len(in_use) > 1:
        raise InputError(f"This home has the workspaces {', '.join(in_use)}. Choose one with --workspace.")
    with closing(connect(opened)) as db:
        return accounts.add(db, usernames, role, workspace or next(iter(in_use), accounts.DEFAULT_WORKSPACE))


def list_users(*, home: HomePath = None) -> list[accounts.Account]:
    with closing(connect(Home(home))) as db:
        return accounts.listing(db)


def disable_users(*usernames: str, home: HomePath = None) -> None:
    """End these people's access at once. Their answers stay."""
    with closing(connect(opened := Home(home))) as db:
        accounts.disable(db, opened, usernames)


def reset_users(*usernames: str, home: HomePath = None) -> dict[str, str]:
    """Give new passwords, end current logins, and enable the accounts if they were disabled."""
    with closing(connect(opened := Home(home))) as db:
        return accounts.reset(db, opened, usernames)


def assign(name: str, username: str, where: Where | None, *, home: HomePath = None) -> int:
    """Reserve a slice for a person, in place of their earlier one, and return its size. None ends the assignment."""
    work = Work.open(name, home)
    if not isinstance(work.store, LocalStore):
        raise InputError(f"{name} lives on {work.manifest.location.api_url}, which shares out its own work.")
    selected = work.selector(where)
    chosen = [item.id for item in work.dataset.items() if selected(item)] if where else []
    return assignments.assign(work.store.db, str(work.store.locate()), username, chosen)
