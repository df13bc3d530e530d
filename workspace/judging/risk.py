"""How likely the source is to be wrong about each item, from every clue and from what people have found so far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workspace.home.dataset import Dataset
from workspace.judging.clues import clues
from workspace.judging.findings import Findings
from workspace.judging.regression import Numbers, effects, to_chance
from workspace.judging.verdicts import DISCARDED, Verdicts
from workspace.judging.votes import Votes
from workspace.model import Column, Labels, Outcome, Positions
from workspace.model.columns import distinct
from workspace.model.votes import disagree
from workspace.signals.stored import held_out, read_audit

FEWEST_ANSWERS = 10
NO_CAUSE = "less speaks for it than for the rows that were kept"


@dataclass
class Forecast:
    """For every item, the chance that people would overrule the source. The audit's held-out answers have no part."""

    chances: Numbers
    # What each cause adds to the log odds.
    effects: dict[str, NDArray[np.float32]]
    # How many answered items it learned from.
    answers: int

    @cached_property
    def rounded(self) -> Column[float]:
        thousandths, codes = distinct(np.rint(1000 * self.chances).astype(np.int16))
        return Column(codes, (thousandths / 1000).tolist())

    @cached_property
    def causes(self) -> Column[str]:
        """What raises each item's risk furthest above the usual."""
        codes, most = np.zeros(len(self.chances), np.int32), np.full(len(self.chances), 1e-6)
        for code, effect in enumerate(self.effects.values(), 1):
            # A clue that is silent on an item is not to blame.
            raised = (effect - effect.mean(dtype=float)) * (effect != 0)
            codes[raised > most] = code
            most = np.maximum(most, raised)
        return Column(codes, [NO_CAUSE, *self.effects])


def forecast(dataset: Dataset, votes: Votes, findings: Findings) -> Forecast:
    known, wrong = _what_people_found(dataset, votes)
    base, added = effects(clues(dataset, votes, findings, can_learn=bool(len(known))), known, wrong)
    log_odds = np.full(len(dataset.items), base)
    by_cause: dict[str, NDArray[np.float32]] = {}
    for cause, effect in added:
        if effect.any():
            log_odds += effect
            by_cause[cause] = by_cause.get(cause, 0) + effect.astype(np.float32)
    return Forecast(to_chance(log_odds), by_cause, len(known))


def _what_people_found(dataset: Dataset, votes: Votes) -> tuple[Positions, Numbers]:
    """The positions of the items that the risk may learn from, and whether people found the source wrong."""
    items, teaching = dataset.items, votes.answered.difference(held_out(read_audit(dataset)))
    known = np.sort(items.positions(teaching))
    if len(known) < FEWEST_ANSWERS:
        return known[:0], np.zeros(0)
    cast = Votes([vote for vote in votes.of("annotator", "lead", "model") if vote.item_id in teaching])
    outcomes = Verdicts(dataset, cast).outcomes
    return known, np.array([_overruled(outcomes[position], items.labels[position]) for position in known.tolist()])


def _overruled(outcome: Outcome, source: Labels) -> float:
    """Rejecting a row that the source's own raters failed agrees with the source. With no label, people judge a row."""
    if outcome.review == "disputed":
        return 0.5
    if outcome.detail == DISCARDED or not source:
        return float(bool(outcome.reason))
    return float(outcome.review == "corrected" or disagree(outcome.labels, source))
