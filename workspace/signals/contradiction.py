"""Pairs of which the source prefers both sides, in two rows or in near copies."""

from collections.abc import Iterator

from workspace.model import Reading
from workspace.signals.signal import Signal, Survey


def _find(survey: Survey) -> Iterator[Reading]:
    contested = survey.dataset.items.contested
    repeated = {summary.id for summary in survey.summaries if summary.preferred and summary.id in contested}
    for item_id in repeated:
        yield Reading(item_id, detail="the source has this pair more than once, preferring each side")
    for group in survey.near_copies:
        members = [copy.summary for copy in group]
        first = members[0]
        opposite = next((member for member in members if member.preferred != first.preferred), None)
        if opposite is None:
            continue
        for member in members:
            other = opposite if member.preferred == first.preferred else first
            if member.id not in repeated:
                yield Reading(member.id, detail=f"its near copy {other.id} prefers the other side", other=other.id)


SIGNAL = Signal(
    "contradiction",
    "the source prefers both sides of one pair",
    of_dataset=_find,
    needs=("summaries", "near copies"),
    settled_by="an answer",
)
