"""Items with the same text and copies of the same pictures. Which of them is kept depends on people's answers."""

from collections.abc import Iterator

from workspace.model import Reading
from workspace.signals.signal import NEAR_COPY_CHECK, NEAR_COPY_SIMILARITY, Signal, Survey


def detail(original: str, similarity: float) -> str:
    return f"a near copy of item {original} (similarity {similarity:.2f})"


def _find(survey: Survey) -> Iterator[Reading]:
    for first, *others in survey.near_copies:
        original = first.summary.id
        for copy, similarity in others:
            yield Reading(copy.id, round(similarity, 3), detail(original, similarity), original)


SIGNAL = Signal(
    NEAR_COPY_CHECK,
    "another item has the same picture, prompt and answers",
    of_dataset=_find,
    needs=("summaries", "near copies"),
    default_threshold=NEAR_COPY_SIMILARITY,
)
