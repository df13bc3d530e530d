"""Items with the same text and copies of the same pictures. Which of them is kept depends on people's answers."""

from collections.abc import Container, Hashable, Iterator
from functools import partial

from workspace.model import Reading
from workspace.signals.contradiction import contradicted
from workspace.signals.look_alikes import LookAlike
from workspace.signals.signal import NEAR_COPY_CHECK, NEAR_COPY_SIMILARITY, Signal, Survey
from workspace.signals.summaries import groups


def detail(original: str, similarity: float) -> str:
    return f"a near copy of item {original} (similarity {similarity:.2f})"


def _find(survey: Survey) -> Iterator[Reading]:
    for group in survey.look_alikes:
        for first, *others in groups(group, partial(_key, contradicted(group))):
            original = first.summary.id
            for copy, similarity, *_ in others:
                yield Reading(copy.id, round(similarity, 3), detail(original, similarity), original)


def _key(contradicted: Container[str], member: LookAlike) -> Hashable:
    """Mirroring and colour can be what is asked about. They are not, where the same answer is right for both."""
    summary = member.summary
    if summary.taught and summary.id not in contradicted:
        return member.originals, summary.taught
    return member.shown


SIGNAL = Signal(
    NEAR_COPY_CHECK,
    "another item has the same picture, prompt and answers",
    of_dataset=_find,
    version=3,
    needs=("near copies",),
    default_threshold=NEAR_COPY_SIMILARITY,
)
