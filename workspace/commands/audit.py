"""`audit`: drawing a blind random sample."""

from dataclasses import dataclass

import numpy as np

from workspace.commands.opening import changing
from workspace.errors import InputError
from workspace.home import HomePath
from workspace.home.dataset import Dataset
from workspace.judging.votes import read_votes
from workspace.model import Mask, Progress, silent
from workspace.signals.stored import Draw, id_lots, read_audit, save_audit
from workspace.stores import open_store
from workspace.sync.exclusion import follow_in_audit
from workspace.sync.refresh import refresh


@dataclass(frozen=True)
class AuditResult:
    by_origin: dict[str, int]
    already_answered: int
    # Whether a disagreement is put to a second person, which only our own server can do.
    asks_again: bool


def audit(name: str, size: int, *, seed: int = 0, home: HomePath = None, progress: Progress = silent) -> AuditResult:
    """Draw `size` items from each origin, and serve them first and without label suggestions.

    With the same seed, a larger size keeps the earlier sample and adds to it.
    """
    if size < 1:
        raise InputError("--size must be at least 1.")
    with changing(name, home, progress) as dataset:
        store = open_store(dataset)
        votes = read_votes(dataset, store)
        eligible = ~dataset.items.withdrawn & ~dataset.items.mask(votes.deleted)
        answered = {vote.item_id for vote in votes.stored("annotator", "lead") if vote.status != "draft"}
        result = draw_sample(dataset, size, seed, eligible, answered)
        follow_in_audit(dataset, votes)
        refresh(dataset, store, progress)
    return result


def draw_sample(dataset: Dataset, size: int, seed: int, eligible: Mask, answered: set[str]) -> AuditResult:
    drawn, earlier, sample = _draw(dataset, size, seed, eligible), read_audit(dataset), {}
    # The origins take turns, so that a half-finished audit has covered all of them.
    order = sorted((turn, origin, item_id) for origin, ids in drawn.items() for turn, item_id in enumerate(ids))
    for position, (*_, item_id) in enumerate(order):
        was_answered = earlier[item_id].answered_before if item_id in earlier else item_id in answered
        sample[item_id] = Draw(position, was_answered)
    save_audit(dataset, sample, eligible)
    by_origin = {origin: len(ids) for origin, ids in drawn.items()}
    return AuditResult(by_origin, sum(draw.answered_before for draw in sample.values()), not dataset.is_remote)


def _draw(dataset: Dataset, size: int, seed: int, eligible: Mask) -> dict[str, list[str]]:
    items = dataset.items
    lots, drawn = id_lots(seed, items.ids), {}
    for origin, members in items.origins.take(eligible).groups(np.flatnonzero(eligible)).items():
        lowest = members[np.argsort(lots[members])[:size]]
        drawn[origin] = items.ids.take(lowest)
    return drawn
