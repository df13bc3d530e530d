"""Pairs with nothing to choose between."""

from collections.abc import Iterator

from workspace.signals.signal import Signal, Subject
from workspace.signals.text_faults import plainly_spaced


def _find(subject: Subject) -> Iterator[str]:
    if len(subject.answers) != 2:
        return
    first, second = subject.answers
    # Nearly all pairs differ at once.
    if first.split(maxsplit=3)[:3] == second.split(maxsplit=3)[:3] and plainly_spaced(first) == plainly_spaced(second):
        yield "the two answers are the same"


SIGNAL = Signal("identical-answers", "the two answers are the same", _find, version=2)
