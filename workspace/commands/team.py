"""`users` and `assign`: accounts, and giving a slice of the work to a person."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from workspace.commands.opening import changing, open_dataset, open_home
from workspace.commands.review import review
from workspace.embedded import accounts, assignments, exclusions
from workspace.embedded.connection import connect
from workspace.embedded.store import LocalStore
from workspace.errors import InputError, WorkspaceError
from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.judging.conditions import Where
from workspace.judging.fates import Fates, assess
from workspace.judging.findings import Findings
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import read_votes
from workspace.model import Progress, silent
from workspace.stores import open_store
from workspace.sync.exclusion import follow_in_audit
from workspace.sync.queue import rank_queue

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


def exclude_users(*usernames: str, home: HomePath = None, progress: Progress = silent) -> dict[str, int]:
    """Take these people's answers out of every verdict, figure and export, and give their records to others.

    Nothing is deleted. Returns how many answers they have in each dataset.
    """
    opened = open_home(home, progress)
    if (owner := opened.credentials.username) in usernames:
        raise InputError(f"{owner} is this home's own account, whose decisions are final. Nobody was excluded.")
    with closing(connect(opened)) as db:
        exclusions.exclude(db, _identities(db, opened, usernames))
    return _follow_exclusions(opened, usernames, progress)


def include_users(*usernames: str, home: HomePath = None, progress: Progress = silent) -> dict[str, int]:
    """Undo `exclude_users`, and return how many answers count again in each dataset."""
    opened = open_home(home, progress)
    excluded = exclusions.read(opened)
    with closing(connect(opened)) as db:
        _identities(db, opened, [name for name in usernames if name not in excluded.values()])
        exclusions.include(db, [user_id for user_id, name in excluded.items() if name in usernames])
    return _follow_exclusions(opened, usernames, progress)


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


def _identities(db: sqlite3.Connection, home: Home, usernames: Sequence[str]) -> dict[str, str]:
    """Their names by id. Someone with no account here must have answered in a remote dataset."""
    here = {account.username for account in accounts.listing(db)}
    found = {accounts.user_id(db, name): name for name in usernames if name in here}
    for dataset in Dataset.all(home):
        if dataset.is_remote and set(usernames) - set(found.values()):
            votes = read_votes(dataset, open_store(dataset)).stored("annotator", "lead")
            found |= {vote.voter: vote.name for vote in votes if vote.name in usernames}
    if unknown := [name for name in usernames if name not in found.values()]:
        raise InputError(f"Nobody is named {unknown[0]!r}. See `workspace users list`. Nothing was changed.")
    return found


def _follow_exclusions(home: Home, usernames: Sequence[str], progress: Progress) -> dict[str, int]:
    answers = {}
    for dataset in Dataset.all(home):
        try:
            if count := _follow_in(home, dataset.name, usernames, progress):
                answers[dataset.name] = count
                if dataset.manifest.review:
                    review(dataset.name, home=home.path, progress=progress)
        except WorkspaceError as error:
            progress(f"{dataset.name} follows this once it can be read. {error} Going on", 0, None)
    return answers


def _follow_in(home: Home, name: str, usernames: Sequence[str], progress: Progress) -> int:
    """Bring a dataset's audit and queue into line, and return how many answers these people have in it."""
    with changing(name, home.path, progress) as dataset:
        store = open_store(dataset)
        votes = read_votes(dataset, store)
        count = sum(vote.name in usernames and vote.status != "draft" for vote in votes.stored("annotator", "lead"))
        if count:
            follow_in_audit(dataset, votes)
        if count and not dataset.is_remote:
            rank_queue(Fates(dataset, votes, Verdicts(dataset, votes), Findings(dataset), may_fit=False), store)
    return count
