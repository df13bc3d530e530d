"""Pairs with nothing to choose between."""

from collections.abc import Iterator

from workspace.signals.signal import Signal, Subject
from workspace.signals.text_faults import squeezed


def _find(subject: Subject) -> Iterator[str]:
    answers = subject.answers
    if len(answers) == 2 and squeezed(answers[0]) == squeezed(answers[1]):
        yield "the two answers are the same"


SIGNAL = Signal("identical-answers", "the two answers are the same", _find)
