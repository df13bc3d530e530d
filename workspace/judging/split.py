"""Holding out a test split that shares no picture or prompt with the rest."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from workspace.errors import InputError
from workspace.home.dataset import Dataset
from workspace.model import Mask
from workspace.signals.neighbours import first_of_group
from workspace.signals.originals import Gallery
from workspace.signals.summaries import Summary, loose_hash, pictures_of

# Lower than for dropping a row, and not confirmed: keeping two different pictures on one side of a split costs nothing.
SIMILARITY = 0.65


def held_out(dataset: Dataset, kept: Mask, size: float) -> set[str]:
    """About `size` of the kept items: a share, or from 1 a count."""
    summaries = [Summary.of(item) for item in dataset.read_items(kept)]
    groups = _linked(dataset, summaries) if summaries else []
    wanted = size if size >= 1 else max(1, size * len(summaries))
    test: set[str] = set()
    for group in sorted(groups, key=lambda ids: loose_hash(f"{dataset.settings.seed}{min(ids)}")):
        if abs(len(test) + len(group) - wanted) < abs(len(test) - wanted):
            test.update(group)
    if not 0 < len(test) < len(summaries):
        raise InputError(
            f"--test-size {size:g} cannot split {len(summaries):,} rows that form {len(groups):,} groups "
            "with a picture or prompt in common. Choose another size, or leave it out."
        )
    return test


def _linked(dataset: Dataset, summaries: Sequence[Summary]) -> list[list[str]]:
    """Groups of the items that are linked by copies of a picture or, without pictures, by an opening prompt."""
    original, _ = Gallery(dataset.images).similar(pictures_of(summaries), SIMILARITY)
    first_with: dict[Hashable, int] = {}
    links = []
    for index, summary in enumerate(summaries):
        for key in [original.get(picture, picture) for picture in summary.pictures] or [str(summary.opening)]:
            links.append((index, first_with.setdefault(key, index)))
    groups = defaultdict(list)
    for summary, first in zip(summaries, first_of_group(len(summaries), np.array(links)).tolist(), strict=True):
        groups[first].append(summary.id)
    return list(groups.values())
