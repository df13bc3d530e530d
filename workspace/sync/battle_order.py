"""Which battles between models to serve first."""

from collections import defaultdict, deque
from itertools import islice

import numpy as np

from workspace.judging.fates import Fates
from workspace.statistics.battle_plan import Pair, planned_pairs
from workspace.statistics.leaderboard import peoples_battles

PLANNED = 500  # the queue is ranked again long before it gets further


def battle_ranks(fates: Fates) -> dict[str, float]:
    """Ranks between -1 and 0, lowest first, that take the place of the ranks by risk.

    They are for battles that nobody has voted on, where the source has no vote that could be wrong.
    """
    items, comparison = fates.dataset.items, fates.dataset.settings.comparison
    if not items.unvoted.any():
        return {}
    ranked_otherwise = items.mask([*fates.votes.answered, *fates.votes.deleted, *fates.findings.by_item])
    ranks, waiting = {}, defaultdict[Pair, deque[str]](deque)
    for position in np.flatnonzero(items.unvoted & ~items.withdrawn & ~ranked_otherwise).tolist():
        ranks[items.ids[position]] = 0.0
        if len(models := sorted(set(items.models[position]))) == 2:
            waiting[models[0], models[1]].append(items.ids[position])
    if waiting:
        left = {pair: len(ids) for pair, ids in waiting.items()}
        plan = planned_pairs(peoples_battles(fates), left, comparison.reference if comparison else "")
        for place, pair in enumerate(islice(plan, PLANNED)):
            ranks[waiting[pair].popleft()] = (place - PLANNED) / (PLANNED + 1)
    return ranks
