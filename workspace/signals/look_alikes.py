"""Items that have the same text and pictures that look alike, with how alike the pictures really are."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from workspace.signals.originals import Copy, Gallery
from workspace.signals.summaries import Summary, groups, pictures_of


class LookAlike(NamedTuple):
    summary: Summary
    similarity: float  # of its thumbnails to the closest others
    # Equal for items whose pictures are copies of each other.
    originals: tuple[str, ...]
    # Equal only where they differ in no more than size, compression and a crop.
    shown: tuple[Copy, ...]


def look_alikes(summaries: Sequence[Summary], gallery: Gallery, threshold: float) -> Iterator[list[LookAlike]]:
    for same_text in groups(summaries, lambda summary: summary.text):
        family, similarity = gallery.similar(pictures_of(same_text), threshold)
        for group in groups(same_text, partial(_families, family)):
            copies: dict[str, Copy] = {}
            for alike in groups(pictures_of(group), partial(_family, family)):
                copies |= gallery.copies_within(alike)
            yield [_look_alike(summary, group[0], copies, similarity) for summary in group]


def _look_alike(summary: Summary, first: Summary, copies: dict[str, Copy], similarity: dict[str, float]) -> LookAlike:
    own = [copies.get(picture, Copy(picture)) for picture in summary.pictures]
    # Two recoloured copies of one picture need not have the same colours.
    shown = [Copy(sha) if copy.likeness.recoloured else copy for sha, copy in zip(summary.pictures, own, strict=True)]
    least = min([1, *(similarity[picture] for picture in summary.pictures if picture not in first.pictures)])
    return LookAlike(summary, least, tuple(copy.original for copy in own), tuple(shown))


def _family(family: dict[str, str], picture: str) -> str:
    return family.get(picture, picture)


def _families(family: dict[str, str], summary: Summary) -> tuple[str, ...]:
    return tuple(_family(family, picture) for picture in summary.pictures)
