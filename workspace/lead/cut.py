"""Choosing the cut: what a selection keeps, how wrong that is, who loses rows, and the command that exports it."""

import shlex

from msgspec import Struct, convert

from workspace.errors import InputError
from workspace.judging.selection import SUGGESTED_SHARE, refuse_unclear_keep
from workspace.lead.messages import Request
from workspace.lead.rendering import render as render_view
from workspace.lead.snapshots import Snapshot
from workspace.model import Column, Json, Mask
from workspace.reports.chart import chart
from workspace.reports.missing import why_no_error_rate
from workspace.signals.stored import CATEGORY
from workspace.statistics.choice import tells_rows_apart

GROUPS = {"origin": "Origin", "period": "Period", CATEGORY: "Category"}
VALUES_SHOWN = 30


class Cut(Struct):
    keep: float = SUGGESTED_SHARE
    balance: list[str] = []


def render(snapshot: Snapshot, request: Request) -> str:
    cut, fates, name = convert(request.arguments, Cut, strict=False), snapshot.fates, snapshot.dataset.name
    refuse_unclear_keep(cut.keep)
    titles, known = GROUPS | {fates.keys.topic_key: "Topic"}, fates.keys.lookups
    groups = {key: fates.keys.column(key) for key in titles if key in known}
    groups = {key: column for key, column in groups.items() if len(set(map(str, column.values))) > 1}
    if unknown := set(cut.balance) - groups.keys():
        raise InputError(f"{name} has no groups by {min(unknown)}, so there are no shares to hold.")
    selection, points = snapshot.selection(tuple(cut.balance)), snapshot.curve(tuple(cut.balance))
    pool = selection.pool
    kept, offered = selection.kept(pool.rows_for(cut.keep)), pool.read | pool.unread
    balance = [word for key in cut.balance for word in ("--balance", key)]
    return render_view(
        "cut",
        name,
        cut=cut,
        kept=int(kept.sum()),
        offered=pool.size,
        read=int(pool.read.sum()),
        is_random=bool(pool.unread.any()) and not tells_rows_apart(pool),
        point=next((point for point in points if point["keep"] == cut.keep), None),
        whole=points[-1] if points else None,
        chart=chart(points, cut.keep),
        why_no_curve=why_no_error_rate(fates),
        groups=[{"key": k, "title": titles[k], "losses": _losses(c, offered, kept)} for k, c in groups.items()],
        command=f"workspace {shlex.join(['export', name, 'best', '--keep', f'{cut.keep:g}', *balance])}",
    )


def _losses(column: Column[object], offered: Mask, kept: Mask) -> list[Json]:
    """For the largest groups, their rows before and after."""
    names = column.map(lambda value: str(value or "(none)"))
    before, after = names.take(offered).counts(), names.take(kept).counts()
    return [{"name": name, "before": count, "after": after[name]} for name, count in before.most_common(VALUES_SHOWN)]
