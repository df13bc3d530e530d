"""The grid of rows that match a filter."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct, convert

from workspace.errors import InputError
from workspace.judging.row_filter import FATES, RowFilter
from workspace.lead.cards import cards
from workspace.lead.messages import Request
from workspace.lead.rendering import render as render_view
from workspace.lead.snapshots import Snapshot
from workspace.model import Mask, Positions

PAGE_ROWS = 24
OVERRIDES_LISTED = 20


class Query(Struct):
    fate: str = ""
    reason: str = ""
    where: list[str] = []
    text: str = ""
    order: Literal["riskiest", "safest", "source"] = "riskiest"
    page: Annotated[int, Meta(ge=1)] = 1

    @property
    def filter(self) -> RowFilter:
        return RowFilter(
            self.fate, self.reason, [condition for condition in self.where if condition], self.text.strip()
        )


def render(snapshot: Snapshot, request: Request) -> str:
    query, finder, problem = convert(request.arguments, Query, strict=False), snapshot.finder, ""
    try:
        matching = finder.rows(query.filter)
    except InputError as error:  # the form stays, to be corrected
        matching, problem = np.zeros(len(finder.positions), bool), str(error)
    rows = _in_order(snapshot, matching, query.order)
    pages = max(-(-len(rows) // PAGE_ROWS), 1)
    page = min(query.page, pages)
    return render_view(
        "rows",
        snapshot.dataset.name,
        filter=vars(query.filter),
        is_filtered=not query.filter.is_empty,
        order=query.order,
        problem=problem,
        count=len(rows),
        item_count=int(matching[snapshot.dataset.items.first_rows].sum()),
        page=page,
        pages=pages,
        cards=cards(snapshot, rows[(page - 1) * PAGE_ROWS : page * PAGE_ROWS].tolist(), request.visible),
        fates=FATES,
        reasons=[(reason, count) for reason, count in snapshot.reasons.most_common() if reason],
        keys=sorted(snapshot.fates.keys.lookups),
        overrides=snapshot.fates.votes.overrides[::-1][:OVERRIDES_LISTED],
    )


def _in_order(snapshot: Snapshot, matching: Mask, order: str) -> Positions:
    if order == "source":
        return np.flatnonzero(matching)
    rows = snapshot.rows_by_risk[matching[snapshot.rows_by_risk]]
    return rows[::-1] if order == "safest" else rows
