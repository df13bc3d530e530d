"""Putting found images into a source's items, so that different pictures are different items.

A row that only names its image has an id made from that name, which does not depend on whether the image was found.
But two sources can each have their own `0.jpg`, and a file can be replaced. So an id belongs to the pictures that it
was first found to show, and a row with others takes the next id of a chain.
"""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from workspace.home.dataset import Dataset
from workspace.home.manifest import StoredSource, new_folder
from workspace.home.parts import read_items, write_items
from workspace.intake.named_images import FoundImages, read_found, write_found
from workspace.layouts.layout import item_id
from workspace.model import Item


class _Claim(NamedTuple):
    source: str
    pictures: tuple[str, ...]  # "" where one is missing or broken

    def admits(self, other: "_Claim") -> bool:
        """The same pictures, or the same source's with gaps filled."""
        if self.source != other.source:
            return self.pictures == other.pictures
        return all(mine in ("", theirs) for mine, theirs in zip(self.pictures, other.pictures, strict=False))


def with_images(
    dataset: Dataset, source: StoredSource, found: FoundImages, holders: Iterable[StoredSource]
) -> StoredSource:
    """A copy of a source whose items have these images. `holders` are the sources whose ids are taken."""
    naming = [holder for holder in holders if read_found(dataset, holder)]
    shas = dataset.rows_of([source, *naming]).image_shas | {image.sha for image in found.values()}
    sound = dataset.images.sound(shas)
    claims: dict[str, _Claim] = {}
    for holder in naming:
        for item in dataset.items_in(holder):
            claims.setdefault(item.id, _claim(holder, item, sound))
    filled = replace(source, items_folder=new_folder())
    for part in dataset.parts(source):
        rows = read_items(part.items)
        for item in (row.item for row in rows if row.item):
            _fill(item, found, sound)
            if any(picture.is_named for picture in item.pictures):
                _settle_id(item, _claim(source, item, sound), claims)
        write_items(dataset.items_folder(filled) / part.items.name, rows)
    write_found(dataset, filled, found)
    return filled


def _fill(item: Item, found: FoundImages, sound: set[str]) -> None:
    for picture in item.pictures:
        image = found.get(picture.name)
        # A row's own bytes give way only if they are broken.
        if image and (picture.is_named or (image.sha and picture.sha not in sound)):
            picture.sha = image.sha


def _claim(source: StoredSource, item: Item, sound: set[str]) -> _Claim:
    return _Claim(source.key, tuple(picture.sha if picture.sha in sound else "" for picture in item.pictures))


def _settle_id(item: Item, claim: _Claim, claims: dict[str, _Claim]) -> None:
    identity = first = item.content_id or item.id
    while identity in claims and not claims[identity].admits(claim):
        identity = item_id([], identity)
    claims[identity] = claim._replace(source=claims.get(identity, claim).source)
    item.id, item.content_id = identity, "" if identity == first else first
