"""Images that are missing, broken or of no use."""

from collections.abc import Iterator

from workspace.model import Picture
from workspace.signals.signal import Signal, Subject
from workspace.signals.summaries import BLANK_CONTRAST


def _missing(subject: Subject) -> Iterator[str]:
    for picture in subject.item.pictures:
        if picture.sha not in subject.facts:
            yield f"{_name(picture)} is missing"


def _broken(subject: Subject) -> Iterator[str]:
    for picture in subject.item.pictures:
        facts = subject.facts.get(picture.sha)
        if facts and facts.problem:
            yield f"{_name(picture)} {facts.problem}"


def _poor(subject: Subject) -> Iterator[str]:
    for picture in subject.item.pictures:
        facts = subject.facts.get(picture.sha)
        if not facts or facts.problem:
            continue
        if min(facts.width, facts.height) < POOR.threshold(subject.settings):
            yield f"{_name(picture)} is tiny ({facts.width}x{facts.height} pixels)"
        elif facts.contrast <= BLANK_CONTRAST:
            yield f"{_name(picture)} is blank"


def _name(picture: Picture) -> str:
    return picture.short_name or "the image"


# The record says so in the picture's own place.
MISSING = Signal("image-missing", "an image was not found", _missing, is_noticed=False)
BROKEN = Signal("image-broken", "an image is undecodable or cut short", _broken, is_noticed=False)
POOR = Signal("image-poor", "an image is blank or tiny", _poor, default_threshold=32, settled_by="an answer")
