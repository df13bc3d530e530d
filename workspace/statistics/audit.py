"""Reading a dataset's audit. An answer finds an item wrong if it does not confirm it as it stood."""

import numpy as np
from numpy.typing import NDArray

from workspace.judging.fates import Fates
from workspace.judging.keys import distinct_codes
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes
from workspace.model import Mask, Positions, Vote
from workspace.signals.stored import NOT_COVERED, Draw, held_out, read_audit, read_cohorts
from workspace.statistics.sample import Sample
from workspace.statistics.slips import RIGHT, WRONG
from workspace.tasks import task_of


def read_sample(fates: Fates) -> Sample | None:
    dataset, items = fates.dataset, fates.dataset.items
    draws = read_audit(dataset)
    if not draws:
        return None
    answered = fates.votes.answered | fates.votes.deleted
    checked = ~items.withdrawn & items.mask(_usable_draws(draws, answered))
    blind = checked & items.mask(item_id for item_id, draw in draws.items() if not draw.answered_before)
    strata = _strata(fates, waiting=items.mask(draws) & ~items.withdrawn & ~checked)
    return Sample(strata, _answers(fates, draws), checked, blind, blind & items.mask(held_out(draws)))


def labelled(fates: Fates) -> Mask:
    """The items that can be wrong. A pair that nobody has voted on has no label to confirm."""
    items = fates.dataset.items
    return items.labels.where(bool) if task_of(fates.dataset).candidates == 2 else np.ones(len(items), bool)


def _usable_draws(draws: dict[str, Draw], answered: set[str]) -> list[str]:
    """Items answered before the draw were mostly picked for looking wrong. They count as far as the audit has got."""
    blind = [item_id for item_id, draw in draws.items() if not draw.answered_before]
    reached = len(answered.intersection(blind)) / len(blind) if blind else 1
    return [
        item_id
        for item_id, draw in draws.items()
        if item_id in answered and (not draw.answered_before or draw.position < reached * len(draws))
    ]


def _strata(fates: Fates, waiting: Mask) -> Positions:
    """Origins. While one has draws that wait, its older rows have had more of theirs answered, so they are apart."""
    origins, cohorts = distinct_codes(fates.dataset.items.origins), read_cohorts(fates.dataset)
    apart = np.where(np.isin(origins, origins[waiting]), cohorts, 0)
    return np.where(cohorts == NOT_COVERED, NOT_COVERED, origins * (cohorts.max() + 1) + apart)


def _answers(fates: Fates, draws: dict[str, Draw]) -> NDArray[np.int64]:
    items, votes = fates.dataset.items, fates.votes
    answers = np.zeros((len(items), 3), np.int64)
    # Outside the sample, the outcome stands for all of an item's answers.
    others = items.mask(votes.answered.difference(draws))
    answers[others & fates.outcomes.where(lambda outcome: outcome.review != "confirmed"), 1] = 1
    by_item = {item_id: _opinions(votes.by_annotators.get(item_id, [])) for item_id in draws}
    for turn in range(max(map(len, by_item.values()))):
        positions, confirms = _confirms(fates, [cast[turn] for cast in by_item.values() if len(cast) > turn])
        answers[positions, np.where(confirms, 0, 1)] += 1
    positions, confirms = _confirms(fates, [vote for item_id, vote in votes.finals.items() if item_id in draws])
    answers[positions, 2] = np.where(confirms, RIGHT, WRONG)
    answers[items.mask(votes.deleted - votes.answered), 1] = 1
    return answers


def _opinions(cast: list[Vote]) -> list[Vote]:
    """A discard counts only where nobody submitted an answer."""
    return [vote for vote in cast if vote.status == "submitted"] or cast[:1]


def _confirms(fates: Fates, cast: list[Vote]) -> tuple[Positions, Mask]:
    """For votes on different items: their positions, and whether each vote alone would confirm its item."""
    positions = fates.dataset.items.positions(vote.item_id for vote in cast)
    if not cast:
        return positions, np.zeros(0, bool)
    outcomes = Verdicts(fates.dataset, Votes([*cast, *fates.votes.of("model")])).outcomes
    return positions, outcomes.take(positions).where(lambda outcome: outcome.review == "confirmed")
