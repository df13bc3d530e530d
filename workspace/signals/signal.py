"""What a signal is, and what it is given to look at."""

from array import array
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from workspace.home.dataset import Dataset
from workspace.model import ImageFacts, Item, Mask, Reading, Review
from workspace.settings import Action, Settings
from workspace.signals.look_alikes import LookAlike, look_alikes
from workspace.signals.originals import Gallery
from workspace.signals.summaries import Summary

# What a signal reads besides the items and their images. It is run again when one of these changes.
Need = Literal["near copies", "benchmarks", "vectors", "withdrawn reviews"]
NEAR_COPY_CHECK, NEAR_COPY_SIMILARITY = "near-duplicate", 0.8


class Subject:
    """One item, with what several signals would each work out from it."""

    __slots__ = ("answers", "facts", "item", "pictures", "settings")

    def __init__(self, item: Item, facts: Mapping[str, ImageFacts], settings: Settings) -> None:
        self.item = item
        self.answers = item.answers
        self.pictures = item.pictures
        self.facts = facts
        self.settings = settings


@dataclass
class Survey:
    """A whole dataset, for the signals that compare items. Each part is there for those that say they need it."""

    dataset: Dataset
    benchmarks: list[Dataset]
    # What people made of the withdrawn items that they judged.
    withdrawn_reviews: Mapping[str, Review]
    # Of each item that is not withdrawn.
    gists: "array[int]" = field(default_factory=lambda: array("Q"))
    # What one search found for several signals, under the name of the first.
    shared: dict[str, dict[str, list[Reading]]] = field(default_factory=dict)

    @cached_property
    def gallery(self) -> Gallery:
        return Gallery(self.dataset.images)

    @property
    def near_copy_similarity(self) -> float:
        check = self.dataset.settings.checks.get(NEAR_COPY_CHECK)
        return (check and check.threshold) or NEAR_COPY_SIMILARITY

    @cached_property
    def look_alikes(self) -> list[list[LookAlike]]:
        _, gists, counts = np.unique(self.gists, return_inverse=True, return_counts=True)
        is_shared = ~self.dataset.items.withdrawn
        is_shared[is_shared] = counts[gists] > 1
        return list(look_alikes(self.summaries(is_shared), self.gallery, self.near_copy_similarity))

    def summaries(self, wanted: Mask) -> list[Summary]:
        return [Summary.of(item) for item in self.dataset.read_items(wanted)]


@dataclass(frozen=True)
class Signal:
    """A check. Its name is the reason for which the items that it finds are dropped or flagged."""

    name: str
    meaning: str
    # One of these two finds the items: what is wrong with one item, or the readings for all.
    of_item: Callable[[Subject], Iterable[str]] | None = None
    of_dataset: Callable[[Survey], Iterable[Reading]] | None = None
    # Raise it when the signal improves, and it is run again on every dataset.
    version: int = 1
    needs: tuple[Need, ...] = ()
    default_threshold: float = 0
    default_action: Action = "keep"
    # What overrules it. Choosing a side does not make a leak or an e-mail address go away.
    settled_by: Literal["an answer", "a rewrite", "nothing"] = "nothing"
    # Whether a record needs a line to say so.
    is_noticed: bool = True

    def action(self, settings: Settings) -> Action:
        check = settings.checks.get(self.name)
        return check.action if check else self.default_action

    def threshold(self, settings: Settings) -> float:
        check = settings.checks.get(self.name)
        return (check and check.threshold) or self.default_threshold
