"""Items that have the same text and pictures that look alike, with how alike the pictures really are."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from workspace.signals.originals import Copy, Gallery
from workspace.signals.summaries import Summary, groups, pictures_of


class LookAlike(NamedTuple):
    summary: Summary
    similarity: float  # of its thumbnails to the closest others
    # Equal for items whose pictures differ only in size, compression and a crop.
    shown: tuple[Copy, ...]

    @property
    def originals(self) -> tuple[str, ...]:
        """Equal also where pictures were mirrored or turned grey, which can change the right answer."""
        return tuple(copy.original for copy in self.shown)


def look_alikes(summaries: Sequence[Summary], gallery: Gallery, threshold: float) -> Iterator[list[LookAlike]]:
    for same_text in groups(summaries, lambda summary: summary.text):
        family, similarity = gallery.similar(pictures_of(same_text), threshold)
        for group in groups(same_text, partial(_families, family)):
            copies: dict[str, Copy] = {}
            for alike in groups(pictures_of(group), partial(_family, family)):
                copies |= gallery.copies_within(alike)
            first = group[0].pictures
            yield [
                LookAlike(
                    summary,
                    min([1, *(similarity[picture] for picture in summary.pictures if picture not in first)]),
                    tuple(copies.get(picture, Copy(picture)) for picture in summary.pictures),
                )
                for summary in group
            ]


def _family(family: dict[str, str], picture: str) -> str:
    return family.get(picture, picture)


def _families(family: dict[str, str], summary: Summary) -> tuple[str, ...]:
    return tuple(_family(family, picture) for picture in summary.pictures)
