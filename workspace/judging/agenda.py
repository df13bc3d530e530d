"""Which items a model judge is asked about first, when it cannot be asked about all."""

from collections.abc import Iterator, Sequence

import numpy as np

from workspace.home.dataset import Dataset
from workspace.judging.conditions import Where
from workspace.judging.fates import Fates
from workspace.judging.opinions import asked_of
from workspace.judging.regression import Numbers
from workspace.judging.selection import Pool, Selection
from workspace.model import Mask, Reading
from workspace.signals.stored import ASKED_FOR_AUDIT, INTERNAL, read_audit

FEWEST_IN_A_TURN = 100  # each takes a pass over the items


class Agenda:
    """What the model has judged already, which is free. Then the audit sample, which shows what the model is worth.

    Then the unread items nearest to where a selection would cut, since a verdict can take those across. Then the rest.
    """

    def __init__(
        self, fates: Fates, wanted: Mask, model: str, limit: int | None, keep: float, where: Where | None
    ) -> None:
        self._items, self._limit = fates.dataset.items, limit
        items, draws = self._items, read_audit(fates.dataset)
        self._in_audit, self._judged = items.mask(draws), items.mask(asked_of(fates.dataset, model))
        self._had_reply = self._judged | items.mask(fates.votes.opinions)
        # Lower is asked sooner. That of an audit item is what it would be outside the audit.
        self._distances: Numbers | None = None
        # Any first few of a comparison's battles are spread over its models and categories.
        if limit is None or limit >= wanted.sum() or fates.dataset.settings.comparison:
            self._tiers = [np.flatnonzero(wanted)]
            return
        pool = Pool(fates, where)
        self._distances = np.where(pool.as_if_unread, Selection(pool).distances(pool.rows_for(keep)), np.inf)
        drawn = items.positions(sorted(draws, key=draws.__getitem__))
        nearest = np.argsort(np.where(pool.unread, self._distances, np.inf), kind="stable")
        fresh = wanted & ~self._judged
        others = fresh & ~self._in_audit
        self._tiers = [np.flatnonzero(wanted & self._judged), drawn[fresh[drawn]], nearest[others[nearest]]]

    def turns(self) -> Iterator[Mask]:
        """A turn is read in the file's order, so none runs past the limit. Later ones make up for withheld items."""
        left = self._limit or len(self._items)
        for tier in self._tiers:
            while len(tier):
                size = left if left > 0 else FEWEST_IN_A_TURN
                turn = np.zeros(len(self._items), bool)
                turn[tier[:size]] = True
                yield turn
                left, tier = left - len(tier[:size]), tier[size:]

    def note_asked(self, dataset: Dataset, item_ids: Sequence[str]) -> None:
        """Note the audit items that would not have been asked on their own account. See `verdicts_as_if_unaudited`."""
        items, asked = self._items, self._items.mask(item_ids)
        reached = asked
        if self._distances is not None:
            furthest = self._distances[asked & ~self._judged & ~self._in_audit].max(initial=-1)
            reached = asked & (self._distances <= furthest)
        earlier = items.mask(dataset.signals.values(ASKED_FOR_AUDIT))
        only_for_audit = (earlier | (asked & self._in_audit & ~self._had_reply)) & ~reached
        dataset.signals.replace({ASKED_FOR_AUDIT: (INTERNAL, map(Reading, items.ids_of(only_for_audit)))})
