"""Preferred answers that loop or stop short."""

from collections.abc import Iterator

from workspace.signals import text_faults
from workspace.signals.signal import Signal, Subject


def _find(subject: Subject) -> Iterator[str]:
    answer = subject.item.preferred_answer
    which = "the preferred answer" if len(subject.answers) > 1 else "the answer"
    share = text_faults.repeated_share(answer)
    if share >= SIGNAL.threshold(subject.settings):
        yield f"{which} loops ({share:.0%} of it repeats)"
    elif text_faults.stops_mid_sentence(answer):
        yield f"{which} stops mid-sentence"


SIGNAL = Signal(
    "degenerate-answer",
    "the preferred answer loops or stops mid-sentence",
    _find,
    default_threshold=0.5,
    settled_by="an answer",
)
