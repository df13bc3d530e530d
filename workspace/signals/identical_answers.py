"""Pairs with nothing to choose between."""

from collections.abc import Iterator

from workspace.signals.signal import Signal, Subject
from workspace.signals.text_faults import squeezed

OPENING = 40


def _find(subject: Subject) -> Iterator[str]:
    if len(subject.answers) != 2:
        return
    first, second = subject.answers
    # Nearly all pairs differ at once.
    shorter, longer = sorted((squeezed(first[:OPENING]), squeezed(second[:OPENING])), key=len)
    if longer.startswith(shorter) and squeezed(first) == squeezed(second):
        yield "the two answers are the same"


SIGNAL = Signal("identical-answers", "the two answers are the same", _find)
