"""Images that are missing, broken, of no use, or not what a trainer would see."""

from collections.abc import Iterable, Iterator

from workspace.enrich.images import inspect
from workspace.home.images import Images
from workspace.model import ImageFacts, Picture
from workspace.signals.originals import BLANK_CONTRAST
from workspace.signals.signal import Signal, Subject


def current_facts(images: Images, shas: Iterable[str]) -> dict[str, ImageFacts]:
    """The images' facts. Those stored before `misread` was among them are worked out again, where it could matter."""
    facts = images.facts(shas)
    dated = [sha for sha, known in facts.items() if known.misread is None and known.format not in ("", "JPEG")]
    if dated:
        inspections = {sha: inspect(images.read(sha, facts[sha].size)) for sha in images.intact(dated)}
        images.describe(inspections)
        facts |= {sha: known for sha, (known, _) in inspections.items()}
    return facts


def _missing(subject: Subject) -> Iterator[str]:
    for picture in subject.pictures:
        if picture.sha not in subject.facts:
            yield f"{_name(picture)} is missing"


def _broken(subject: Subject) -> Iterator[str]:
    for picture in subject.pictures:
        facts = subject.facts.get(picture.sha)
        if facts and facts.problem:
            yield f"{_name(picture)} {facts.problem}"


def _poor(subject: Subject) -> Iterator[str]:
    for picture in subject.pictures:
        facts = subject.facts.get(picture.sha)
        if not facts or facts.problem:
            continue
        if min(facts.width, facts.height) < POOR.threshold(subject.settings):
            yield f"{_name(picture)} is tiny ({facts.width}x{facts.height} pixels)"
        elif facts.contrast <= BLANK_CONTRAST:
            yield f"{_name(picture)} is blank"


def _misread(subject: Subject) -> Iterator[str]:
    for picture in subject.pictures:
        facts = subject.facts.get(picture.sha)
        if not facts or facts.problem:
            continue
        if facts.misread:
            yield f"{_name(picture)} {facts.misread}"
        if max(facts.width, facts.height) > MISREAD.threshold(subject.settings) * min(facts.width, facts.height):
            yield f"{_name(picture)} is too narrow for Qwen2-VL's processor ({facts.width}x{facts.height} pixels)"


def _name(picture: Picture) -> str:
    return picture.short_name or "the image"


# The record says so in the picture's own place.
MISSING = Signal("image-missing", "an image was not found", _missing, is_noticed=False)
BROKEN = Signal("image-broken", "an image is undecodable or cut short", _broken, is_noticed=False)
POOR = Signal("image-poor", "an image is blank or tiny", _poor, version=2, default_threshold=32, settled_by="an answer")
# An annotator is shown the picture as it was meant, so an answer says nothing of this.
MISREAD = Signal(
    "image-misread",
    "a trainer would decode an image wrongly, or refuse it",
    _misread,
    default_threshold=200,
    default_action="flag",
)
