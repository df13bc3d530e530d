"""What the buttons of the lead's page do. Each is a command's own code."""

from collections.abc import Callable
from uuid import UUID

from msgspec import Struct, convert

from workspace.commands import override, team
from workspace.commands.audit import audit
from workspace.commands.review import review
from workspace.errors import InputError, WorkspaceError, counted
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.judging.row_filter import RowFilter
from workspace.lead.messages import Reply, Request
from workspace.lead.snapshots import Snapshot, Snapshots, state_of
from workspace.model import silent
from workspace.model.votes import Decision


class _Overriding(Struct):
    decision: Decision
    items: list[str] = []
    filter: RowFilter = RowFilter()
    note: str = ""


def perform(snapshots: Snapshots, request: Request) -> Reply:
    if request.what not in ACTIONS:
        raise InputError(f"There is no action {request.what!r}.")
    return ACTIONS[request.what](snapshots, request)


def _override(snapshots: Snapshots, request: Request) -> Reply:
    asked, snapshot = convert(request.arguments, _Overriding), snapshots.current(request.dataset)
    if asked.decision == "review":
        _refuse_while_busy(snapshots.home, request.dataset)
    result = override.decide(snapshot.finder, asked.items, asked.filter, asked.decision, asked.note, request.lead)
    _follow_overrides(snapshots, snapshot)
    return Reply(message=" ".join(result.in_words()), undo=("undo", {"number": result.number}))


def _undo(snapshots: Snapshots, request: Request) -> Reply:
    snapshot = snapshots.current(request.dataset)
    result = override.undo(snapshot.fates, convert(request.arguments.get("number"), int))
    _follow_overrides(snapshots, snapshot)
    return Reply(message=" ".join(result.in_words()))


def _follow_overrides(snapshots: Snapshots, earlier: Snapshot) -> None:
    """Far quicker than reading every vote again."""
    fates = override.with_present_overrides(earlier.fates, earlier.store)
    if not snapshots.home.is_changing(fates.dataset.name):  # or else the next `review` takes it up
        override.follow_in_review(earlier.fates, fates, earlier.store, silent)
    state = earlier.state._replace(decisions=state_of(fates.dataset, earlier.store).decisions)
    snapshots.keep(Snapshot(fates, earlier.store, state, earlier))


def _audit(snapshots: Snapshots, request: Request) -> Reply:
    _refuse_while_busy(snapshots.home, request.dataset)
    result = audit(request.dataset, convert(request.arguments.get("size"), int), home=snapshots.home.path)
    return Reply(message=f"Drew {counted(sum(result.by_origin.values()), 'item')}. They are served first.")


def _review(snapshots: Snapshots, request: Request) -> Reply:
    _refuse_while_busy(snapshots.home, request.dataset)
    result = review(request.dataset, home=snapshots.home.path)
    location = Dataset.open(snapshots.home, request.dataset).manifest.review
    go_to = f"/dataset/{UUID(location.dataset_id)}/annotation-mode" if location and result.disputed else ""
    return Reply(
        message=f"{result.dataset} has {counted(result.disputed, 'item')} for an owner to answer.", go_to=go_to
    )


def _exclude(snapshots: Snapshots, request: Request) -> Reply:
    who = convert(request.arguments.get("who"), str)
    _refuse_while_busy(snapshots.home, *(dataset.name for dataset in Dataset.all(snapshots.home)))
    team.exclude_users(who, home=snapshots.home.path)
    return Reply(message=f"The answers of {who} no longer count, in any dataset.", undo=("include", {"who": who}))


def _include(snapshots: Snapshots, request: Request) -> Reply:
    who = convert(request.arguments.get("who"), str)
    _refuse_while_busy(snapshots.home, *(dataset.name for dataset in Dataset.all(snapshots.home)))
    team.include_users(who, home=snapshots.home.path)
    return Reply(message=f"The answers of {who} count again.", undo=("exclude", {"who": who}))


def _refuse_while_busy(home: Home, *names: str) -> None:
    """A push can hold a dataset for an hour, and every lead's page would wait with this request."""
    for name in names:
        if home.is_changing(name):
            raise WorkspaceError(f"A command, such as a push, is changing {name}. Try again when it has ended.")


ACTIONS: dict[str, Callable[[Snapshots, Request], Reply]] = {
    "override": _override,
    "undo": _undo,
    "audit": _audit,
    "review": _review,
    "exclude": _exclude,
    "include": _include,
}
