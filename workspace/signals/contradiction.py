"""Pairs of which the source prefers both sides: in two rows, in near copies, or on pictures that only look alike."""

from collections.abc import Iterable, Iterator

from workspace.model import Reading
from workspace.signals.look_alikes import LookAlike
from workspace.signals.signal import Signal, Survey
from workspace.signals.summaries import groups


def opposed(members: Iterable[LookAlike]) -> dict[str, str]:
    """For each item that prefers a side, one that prefers the other."""
    choosing = [member.summary for member in members if member.summary.preferred]
    opposite = next((summary for summary in choosing if summary.preferred != choosing[0].preferred), None)
    if opposite is None:
        return {}
    first = choosing[0]
    return {summary.id: opposite.id if summary.preferred == first.preferred else first.id for summary in choosing}


def contradicted(look_alikes: list[LookAlike]) -> dict[str, str]:
    """The same, among those that show the same thing."""
    same = groups(look_alikes, lambda member: member.shown)
    return {item_id: other for copies in same for item_id, other in opposed(copies).items()}


def _find(survey: Survey) -> Iterator[Reading]:
    items = survey.dataset.items
    repeated = {summary.id for summary in survey.summaries(items.mask(items.contested)) if summary.preferred}
    for item_id in repeated:
        yield Reading(item_id, detail="the source has this pair more than once, preferring each side")
    for group in survey.look_alikes:
        for item_id, other in contradicted(group).items():
            if item_id not in repeated:
                yield Reading(item_id, detail=f"its near copy {other} prefers the other side", other=other)


def _find_possible(survey: Survey) -> Iterator[Reading]:
    for group in survey.look_alikes:
        certain = contradicted(group)
        for item_id, other in opposed(group).items():
            if item_id not in certain:
                detail = f"item {other} prefers the other side, for a picture that is similar but not the same"
                yield Reading(item_id, detail=detail, other=other)


SIGNAL = Signal(
    "contradiction",
    "the source prefers both sides of one pair",
    of_dataset=_find,
    version=3,
    needs=("near copies",),
    settled_by="an answer",
)
POSSIBLE = Signal(
    "possible-contradiction",
    "the source prefers the other side for a similar picture",
    of_dataset=_find_possible,
    version=2,
    needs=("near copies",),
    default_action="flag",
    settled_by="an answer",
)
