"""The order in which an export keeps rows: those that people have read, then the least risky, with shares held."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from workspace.errors import InputError
from workspace.judging.conditions import Where, as_number, parse
from workspace.judging.fates import Fates
from workspace.judging.keys import distinct_codes
from workspace.judging.opinions import VERDICT
from workspace.judging.regression import Numbers
from workspace.judging.row_fates import Subset, reason_in
from workspace.model import Column, Labels, Mask, Outcome, Positions
from workspace.model.votes import preferred_side
from workspace.tasks import task_of

SUGGESTED_SHARE = 0.7
LONGER, SHORTER, NEITHER = 1, 0, -1
MOST_NUMBERS, NUMBER_GROUPS = 20, 5
ROWS_FOR_EACH_VALUE = 5
GOLDEN = 0.6180339887


class Pool:
    """The items that an export holds if it does not select, and those that it would hold had nobody read any."""

    def __init__(
        self, fates: Fates, where: Where | None = None, subset: Subset = "cleaned", needs_side: bool = False
    ) -> None:
        self.fates, self.subset, self._where = fates, subset, where
        self._needs_side = needs_side and task_of(fates.dataset).candidates == 2
        self.selected = fates.select(where)
        kept = self.selected & fates.outcomes.where(self._is_usable)
        self.unread = kept & fates.outcomes.where(_is_unread)
        self.read = kept & ~self.unread
        self.size = int(kept.sum())
        # Unread rows that the lead's override keeps. They are in every selection, and in its error rate.
        self.pinned = self.unread & fates.overrides.of("keep")
        # Whether the slice depends on what the risk has learned.
        self.is_by_risk = any(condition.key == "risk" for condition in parse(where))

    @cached_property
    def slice(self) -> Mask:
        return self.fates.select_as_if_unread(self._where, self.selected)

    @cached_property
    def as_if_unread(self) -> Mask:
        unaided = self.fates.unaided
        return self.unread | (self.slice & unaided.where(self._is_usable) & unaided.where(_is_unread))

    def rows_for(self, keep: float) -> int:
        """A share up to 1, or else a count."""
        return round(keep * self.size) if keep <= 1 else min(int(keep), self.size)

    def _is_usable(self, outcome: Outcome) -> bool:
        if reason_in(self.subset, outcome):
            return False
        return not self._needs_side or preferred_side(outcome.labels) is not None


class Selection:
    """A pool in order. A larger selection holds every smaller one."""

    def __init__(self, pool: Pool, balance: Sequence[str] = ()) -> None:
        self.pool = pool
        self.groups = {key: _groups(pool, key) for key in balance}
        fates, size = pool.fates, len(pool.unread)
        # Rows of equal risk go in a random order, since a file's own is often by origin.
        order = np.lexsort((np.random.default_rng(0).permutation(size), fates.forecast.chances))
        is_pinned = pool.as_if_unread & fates.overrides.of("keep")
        order = np.concatenate([order[is_pinned[order]], order[~is_pinned[order]]])
        self._scores = np.empty(size)
        self._scores[order] = np.arange(size)
        lengths = longer_wins(fates, fates.dataset.items.labels)
        self.lengths = np.where(pool.read, longer_wins(fates, fates.outcomes.map(lambda o: o.labels)), lengths)
        if balance:
            cells = np.unique([distinct_codes(group) for group in self.groups.values()], axis=1, return_inverse=True)[
                1
            ].ravel()
            self._hold(3 * cells + lengths + 1, 3 * cells + self.lengths + 1)
        self._hold(lengths, self.lengths)
        self._scores[is_pinned] = -1

    def reach(self, rows: int) -> Mask:
        """The items that a selection of so many rows would keep, if they were unread."""
        wanted = max(rows - int(self.pool.read.sum()), int(self.pool.pinned.sum()))
        if wanted <= 0:
            return np.zeros(len(self._scores), bool)
        if wanted >= len(self._ladder):
            return self.pool.as_if_unread
        return self.pool.as_if_unread & (self._scores <= self._ladder[wanted - 1])

    def kept(self, rows: int) -> Mask:
        return self.pool.read | (self.pool.unread & self.reach(rows))

    def distances(self, rows: int) -> Numbers:
        """How many places each item is, or if unread would be, from the last one that is kept."""
        return np.abs(np.searchsorted(self._ladder, self._scores) - (rows - int(self.pool.read.sum()) - 0.5))

    @cached_property
    def _ladder(self) -> Numbers:
        return np.sort(self._scores[self.pool.unread])

    def _hold(self, strata: Positions, strata_once_read: Positions) -> None:
        """Deal the scores out again, so that any cut takes one share of every stratum. A negative one is left free.

        A read item uses up a place of its stratum. It also gets the score that it would have had, but that takes none.
        """
        pool, scores = self.pool, self._scores
        members = np.flatnonzero(pool.as_if_unread & (strata >= 0))
        if not pool.unread[members].any():
            return
        members = members[np.lexsort((scores[members], strata[members]))]
        stratum, takes_place = strata[members], pool.unread[members]
        count = max(strata.max(), strata_once_read.max()) + 1
        read = np.bincount(strata_once_read[pool.read & (strata_once_read >= 0)], minlength=count)
        unread = np.bincount(stratum[takes_place], minlength=count)
        ahead = np.cumsum(takes_place) - takes_place - (np.cumsum(unread) - unread)[stratum] + read[stratum]
        # Small strata round up and down in turn, so that together they keep their share.
        shares = (ahead + (0.5 + stratum * GOLDEN) % 1) / np.maximum(read + unread, 1)[stratum]
        ladder = np.sort(scores[members[takes_place]])
        by_share = np.sort(shares[takes_place])
        places = np.searchsorted(by_share, shares).clip(max=len(ladder) - 1)
        places[takes_place] = np.argsort(np.argsort(shares[takes_place], kind="stable"))
        scores[members] = ladder[places]


def refuse_unclear_keep(keep: float) -> None:
    if not (0 < keep <= 1 or (keep > 1 and float(keep).is_integer())):
        raise InputError("--keep must be a share up to 1, such as 0.7, or a whole number of rows.")


def longer_wins(fates: Fates, labels: Column[Labels]) -> Positions:
    """For each item, whether these labels prefer the LONGER answer, the SHORTER one or NEITHER."""
    if task_of(fates.dataset).candidates != 2:
        return np.full(len(labels), NEITHER)
    length_a, length_b = fates.dataset.items.lengths
    telling = labels.where(lambda said: preferred_side(said) is not None) & (length_a != length_b)
    prefers_a = labels.where(lambda said: preferred_side(said) == 0)
    return np.where(telling, np.where(prefers_a == (length_a > length_b), LONGER, SHORTER), NEITHER)


def _is_unread(outcome: Outcome) -> bool:
    return outcome.review == "unreviewed"


def _groups(pool: Pool, key: str) -> Column[str]:
    """A key's values as text. Many numbers are put in ranges of equal size."""
    if key in ("risk", VERDICT):
        raise InputError(f"--balance {key} would undo the selection. Name a column such as origin.")
    column = pool.fates.keys.column(key)
    in_pool = column.take(pool.read | pool.unread)
    numbers = np.array([number for value in in_pool.to_list() if (number := as_number(value)) is not None], float)
    edges = np.zeros(0)
    if len(np.unique(numbers)) > MOST_NUMBERS:
        edges = np.unique(np.quantile(numbers, np.linspace(0, 1, NUMBER_GROUPS + 1)))

    def name(value: Any) -> str:
        if value in (None, "", (), []):
            return "(none)"
        if len(edges) < 2 or (number := as_number(value)) is None:
            return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        upper = min(max(int(np.searchsorted(edges, number)), 1), len(edges) - 1)
        return f"{edges[upper - 1]:.4g} to {edges[upper]:.4g}"

    groups = column.map(name)
    values = len(groups.take(pool.read | pool.unread).counts())
    if values > max(pool.size / ROWS_FOR_EACH_VALUE, MOST_NUMBERS):
        raise InputError(
            f"{key} has {values:,} values among {pool.size:,} rows, too many to hold their shares. "
            "Give --balance a key with fewer, such as origin."
        )
    return groups
