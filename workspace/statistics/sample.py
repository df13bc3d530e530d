"""An audit's answers as a stratified sample, and what they say of any set of items."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workspace.model import Mask, Positions
from workspace.signals.stored import NOT_COVERED
from workspace.statistics.intervals import FEWEST, Estimate, effective_size, exact_high
from workspace.statistics.slips import RIGHT, UNDECIDED, WRONG, Numbers, SlipModel

# Up to this share of a set may be in strata with no answer. The interval then allows for their being all right or all
# wrong. Past it there is no figure.
MOST_UNSEEN = 0.05
EACH_TAIL = 0.025


@dataclass
class Sample:
    """A line for each item of a dataset."""

    # Within a stratum, answered draws are a random sample. Items that came after the draw are NOT_COVERED.
    strata: Positions
    # How many answers confirm the item, how many do not, and the lead's decision.
    answers: NDArray[np.int64]
    # The draws that have an answer and count.
    checked: Mask
    # Those of them that were unread at the draw, and the part of these that the risk does not learn from.
    blind: Mask
    held_out: Mask

    @cached_property
    def wrong(self) -> Mask:
        """As people's answers stand, with no allowance for slips. An even split counts."""
        confirming, dissenting, decision = self.answers.T
        return (decision == WRONG) | ((decision != RIGHT) & (dissenting > 0) & (dissenting >= confirming))

    @cached_property
    def measures_slips(self) -> bool:
        """Whether enough of the disagreements have had a second opinion."""
        confirming, dissenting, decision = self.answers[self.checked].T
        repeated = (dissenting > 0) & (confirming + dissenting + (decision != UNDECIDED) > 1)
        return bool(repeated.any()) and repeated.sum() >= min(FEWEST, np.count_nonzero(dissenting) / 2)

    def of_all(self, items: Mask, by_risk: bool = False) -> "Tally":
        """How many of these items the source has wrong, read or not."""
        return Tally(self, items, items & (self.held_out if by_risk else self.checked))

    def of_unread(self, items: Mask, unread: Mask, by_risk: bool) -> "Tally":
        """How many of the unread ones are wrong. `items` were chosen without regard to who has read what."""
        drawn, others = items & (self.held_out if by_risk else self.blind), items & ~self.blind
        if not others.any():
            return Tally(self, drawn, drawn)
        read = others & ~unread
        return Tally(self, others, drawn, Remainder(int(others.sum()), int(read.sum()), int(self.wrong[read].sum())))


@dataclass(frozen=True)
class Remainder:
    """The items that a sample stands for and does not hold, of which some have been read since, not at random."""

    items: int
    read: int
    read_and_wrong: int

    def among_unread(self, rate: float) -> float:
        if self.read == self.items:
            return rate
        return min(max((rate * self.items - self.read_and_wrong) / (self.items - self.read), 0), 1)


class Tally:
    """What the answers on the `drawn` items say of a population."""

    def __init__(self, sample: Sample, population: Mask, drawn: Mask, remainder: Remainder | None = None) -> None:
        self._sample, self._remainder = sample, remainder
        self.checked, self.wrong = int(drawn.sum()), int(sample.wrong[drawn].sum())
        strata, count = sample.strata - NOT_COVERED, sample.strata.max(initial=0) - NOT_COVERED + 1
        sizes = np.bincount(strata[population], minlength=count)
        self.latecomers, total = int(sizes[0]), max(int(sizes.sum()), 1)
        self._drawn = np.flatnonzero(drawn)
        self._drawn = self._drawn[sizes[strata[self._drawn]] > 0]
        strata = strata[self._drawn]
        sampled = np.bincount(strata, minlength=count)
        hits, seen = np.bincount(strata, sample.wrong[self._drawn], count), sampled > 0
        self.unseen = float(sizes[~seen].sum() / total)
        self.is_outdated = self.latecomers > MOST_UNSEEN * total
        self.is_enough = len(self._drawn) >= FEWEST and self.unseen <= MOST_UNSEEN
        self._weights: Numbers = sizes[strata] / sampled[strata]
        # The size of a simple random sample that would tell as much, with and without regard to what was answered.
        self.planned_size = self._size = 0.0
        if seen.any():
            self.planned_size = float(self._weights.sum() ** 2 / (self._weights**2).sum())
            self._size = min(effective_size(hits[seen], sampled[seen], sizes[seen]), self.planned_size)

    @cached_property
    def slips(self) -> SlipModel | None:
        is_possible = self._sample.measures_slips and len(self._drawn)
        return SlipModel(self._sample.answers[self._drawn], self._weights) if is_possible else None

    @cached_property
    def rate(self) -> float:
        if self.slips:
            return self.slips.rate
        return float(np.average(self._sample.wrong[self._drawn], weights=self._weights)) if len(self._drawn) else 0.0

    def estimate(self) -> Estimate | None:
        if not self.is_enough:
            return None
        size = self._telling(self._size)
        if self.slips:
            low, high = self.slips.low(size, EACH_TAIL), self.slips.high(size, EACH_TAIL)
        else:
            low, high = 1 - exact_high(1 - self.rate, size, EACH_TAIL), exact_high(self.rate, size, EACH_TAIL)
        low *= 1 - self.unseen
        return Estimate(self.rate, min(low, self._among_unread(low)), self._at_worst(high))

    def high(self, doubt: float, growth: float = 1) -> float:
        """What the true rate exceeds with a chance of at most `doubt`, were the audit `growth` times as large."""
        if not self.is_enough:
            return 1.0
        size = self._telling(self._size * growth)
        return self._at_worst(self.slips.high(size, doubt) if self.slips else exact_high(self.rate, size, doubt))

    def _telling(self, size: float) -> float:
        """The items outside a sample differ from their expected rate too, which shows where they are few."""
        return 1 / (1 / size + 1 / self._remainder.items) if self._remainder else size

    def _at_worst(self, high: float) -> float:
        high += self.unseen * (1 - high)
        return max(high, self._among_unread(high))

    def _among_unread(self, rate: float) -> float:
        return self._remainder.among_unread(rate) if self._remainder else rate
