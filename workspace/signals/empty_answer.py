"""Answers with nothing in them."""

from collections.abc import Iterator

from workspace.signals.signal import Signal, Subject


def _find(subject: Subject) -> Iterator[str]:
    for candidate in subject.item.candidates:
        last_turn = candidate.messages[-1].content if candidate.messages else ""
        if not last_turn or last_turn.isspace():
            yield "an answer is empty"
            return


SIGNAL = Signal("empty-answer", "an answer is empty", _find, settled_by="a rewrite")
