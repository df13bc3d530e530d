"""Holding out a test split that shares no picture or prompt with the rest."""

from array import array

import numpy as np
from numpy.typing import ArrayLike

from workspace.errors import InputError
from workspace.home.dataset import Dataset
from workspace.model import Column, Mask, Positions
from workspace.signals.neighbours import first_of_group
from workspace.signals.originals import Gallery
from workspace.signals.summaries import asked_in, loose_hash, pictures_in

# Lower than for dropping a row, and not confirmed: keeping two different pictures on one side of a split costs nothing.
SIMILARITY = 0.65


def held_out(dataset: Dataset, kept: Mask, size: float) -> set[str]:
    """About `size` of the kept items: a share, or from 1 a count."""
    groups = np.zeros(len(kept), np.int64)
    groups[kept] = _linked(dataset, kept)
    sizes, total, taken = np.bincount(groups[kept]), int(kept.sum()), 0
    wanted = size if size >= 1 else max(1, size * total)
    is_test = np.zeros(len(kept), bool)
    for group in _drawn(dataset, groups, kept):
        if abs(taken + sizes[group] - wanted) < abs(taken - wanted):
            is_test[group] = True
            taken += sizes[group]
    if not 0 < taken < total:
        raise InputError(
            f"--test-size {size:g} cannot split {total:,} rows that form {np.count_nonzero(sizes):,} groups "
            "with a picture or prompt in common. Choose another size, or leave it out."
        )
    return set(dataset.items.ids_of(kept & is_test[groups]))


def _drawn(dataset: Dataset, groups: Positions, kept: Mask) -> Positions:
    """The groups in a random order, which depends on each one's lowest id and not on the order of the rows."""
    ids, by_id = dataset.items.ids, dataset.items.ids.alphabetical()
    by_id = by_id[kept[by_id]]
    distinct, first = np.unique(groups[by_id], return_index=True)
    lots = np.fromiter((loose_hash(f"{dataset.settings.seed}{ids[lowest]}") for lowest in by_id[first]), np.uint64)
    return distinct[np.argsort(lots)]


def _linked(dataset: Dataset, kept: Mask) -> Positions:
    """Each item's group. Items are linked by copies of a picture or, without pictures, by an opening prompt."""
    pictures: dict[str, int] = {}
    showing, shown, asking, openings = array("q"), array("q"), array("q"), array("Q")
    for place, item in enumerate(dataset.read_items(kept)):
        for picture in pictures_in(item):
            showing.append(place)
            shown.append(pictures.setdefault(picture, len(pictures)))
        if not item.pictures:
            asking.append(place)
            openings.append(asked_in(item)[1])
    original, _ = Gallery(dataset.images).similar(list(pictures), SIMILARITY)
    originals = Column.of(original.get(picture, picture) for picture in pictures).codes
    links = [_to_first_with(showing, originals[shown]), _to_first_with(asking, openings)]
    return first_of_group(int(kept.sum()), np.concatenate(links))


def _to_first_with(places: "array[int]", keys: ArrayLike) -> Positions:
    """A link from each place to the first that has the same key."""
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    return np.column_stack([places, np.asarray(places)[first[codes]]])
