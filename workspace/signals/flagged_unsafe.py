"""What the source's own moderation flagged."""

from collections.abc import Iterator

from workspace.signals.signal import Signal, Subject


def _find(subject: Subject) -> Iterator[str]:
    if subject.item.metadata.get("flagged") == "true":
        yield "the source's moderation flagged it"


SIGNAL = Signal("flagged-unsafe", "the source's moderation flagged it", _find)
