"""`users` and `assign`: accounts, and giving a slice of the work to a person."""

from contextlib import closing

from workspace.commands.opening import open_dataset, open_home
from workspace.embedded import accounts, assignments
from workspace.embedded.database import connect
from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home import HomePath
from workspace.home.dataset import Dataset
from workspace.judging.conditions import Where
from workspace.judging.fates import assess
from workspace.model import Progress, silent
from workspace.stores import open_store

ROLES = ("annotator", "admin", "owner")


def add_users(
    *usernames: str,
    role: str = "annotator",
    workspace: str | None = None,
    home: HomePath = None,
    progress: Progress = silent,
) -> dict[str, str]:
    """Add accounts, and return each one's generated password. It is not stored anywhere."""
    if role not in ROLES:
        raise InputError(f"The role must be one of {', '.join(ROLES)}.")
    opened = open_home(home, progress)
    in_use = sorted({dataset.manifest.location.workspace for dataset in Dataset.all(opened) if not dataset.is_remote})
    if workspace is None and len(in_use) > 1:
        raise InputError(f"This home has the workspaces {', '.join(in_use)}. Choose one with --workspace.")
    with closing(connect(opened)) as db:
        return accounts.add(db, usernames, role, workspace or next(iter(in_use), accounts.DEFAULT_WORKSPACE))


def list_users(*, home: HomePath = None, progress: Progress = silent) -> list[accounts.Account]:
    with closing(connect(open_home(home, progress))) as db:
        return accounts.listing(db)


def disable_users(*usernames: str, home: HomePath = None, progress: Progress = silent) -> None:
    """End these people's access at once. Their answers stay."""
    opened = open_home(home, progress)
    with closing(connect(opened)) as db:
        accounts.disable(db, opened, usernames)


def reset_users(*usernames: str, home: HomePath = None, progress: Progress = silent) -> dict[str, str]:
    """Give new passwords, end current logins, and enable the accounts if they were disabled."""
    opened = open_home(home, progress)
    with closing(connect(opened)) as db:
        return accounts.reset(db, opened, usernames)


def assign(name: str, username: str, where: Where | None, *, home: HomePath = None, progress: Progress = silent) -> int:
    """Reserve a slice for a person, in place of their earlier one, and return its size. None ends the assignment."""
    dataset = open_dataset(name, home, progress)
    store = open_store(dataset)
    if not isinstance(store, LocalStore):
        raise InputError(f"{name} lives on {dataset.manifest.location.api_url}, which shares out its own work.")
    chosen = dataset.items.ids_of(assess(dataset, store, progress).select(where)) if where else []
    return assignments.assign(store.db, str(store.locate()), username, chosen)
