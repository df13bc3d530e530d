"""Which pairs of models to vote on next, so that their ranking settles soonest.

The log strengths are taken as normal around their Bradley-Terry fit. A vote on a pair shrinks that covariance by a
known amount whoever wins, so votes can be planned ahead. Each goes to the pair that takes most off the variances of
the gaps between models, where a gap counts by how likely its order is still to be wrong.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from workspace.statistics.bradley_terry import PRIOR_VARIANCE, Battle, vote_weight
from workspace.statistics.intervals import FEWEST

Pair = tuple[str, str]
"""Two models, in alphabetical order."""

Matrix = NDArray[np.float64]

NEWTON_STEPS = 12
# What a gap whose order is beyond doubt still counts for, so that every model's interval keeps narrowing.
SETTLED_WEIGHT = 0.01
VOTES_BETWEEN_WEIGHINGS = 10


def planned_pairs(battles: Sequence[Battle], waiting: Mapping[Pair, int], reference: str = "") -> Iterator[Pair]:
    """The pair for each next vote, given the votes so far and how many battles each pair has left.

    The votes that it takes to state each win rate against the `reference` come first.
    """
    pairs = sorted(waiting)
    names = sorted({model for pair in pairs for model in pair} | {m for b in battles for m in (b.first, b.second)})
    index = {model: number for number, model in enumerate(names)}
    wins = np.zeros((len(names), len(names)))
    for battle in battles:
        wins[index[battle.first], index[battle.second]] += battle.score
        wins[index[battle.second], index[battle.first]] += 1 - battle.score
    unvoted = sum(waiting.values()) / max(sum(waiting.values()) + len(battles), 1)
    logs, covariance = fit_strengths(wins, unvoted)
    gaps = np.subtract.outer(logs, logs)
    first, second = np.array([[index[model] for model in pair] for pair in pairs]).T
    left = np.array([waiting[pair] for pair in pairs])
    met, owed = (wins + wins.T)[first, second], np.array([FEWEST * (reference in pair) for pair in pairs])
    of_one_vote = _information(gaps)[first, second]
    for step in range(left.sum()):
        if step % VOTES_BETWEEN_WEIGHINGS == 0:
            doubt = _laplacian(_doubt(gaps, covariance))
            effect = covariance @ doubt @ covariance
        information = of_one_vote * ((met + 1) * vote_weight(met + 1, unvoted) - met * vote_weight(met, unvoted))
        weights = information / (1 + information * _of_gaps(covariance, first, second))
        is_owed = (left > 0) & (met < owed)
        is_eligible = is_owed if is_owed.any() else left > 0
        best = int(np.where(is_eligible, weights * _of_gaps(effect, first, second), -np.inf).argmax())
        yield pairs[best]
        left[best] -= 1
        met[best] += 1
        # Both matrices change by outer products, which spares multiplying them again.
        change = (covariance[first[best]] - covariance[second[best]]) * np.sqrt(weights[best])
        pull = covariance @ (doubt @ change) - change * (change @ doubt @ change) / 2
        effect -= np.outer(pull, change) + np.outer(change, pull)
        covariance -= np.outer(change, change)


def fit_strengths(wins: Matrix, unvoted: float = 0) -> tuple[Matrix, Matrix]:
    """The likeliest log strengths and their covariance. The prior keeps both finite with no votes, or only wins."""
    wins = wins * vote_weight(wins + wins.T, unvoted)
    met, prior, logs = wins + wins.T, np.eye(len(wins)) / PRIOR_VARIANCE, np.zeros(len(wins))
    for _ in range(NEWTON_STEPS):
        gaps = np.subtract.outer(logs, logs)
        covariance = np.linalg.inv(prior + _laplacian(met * _information(gaps)))
        slope = (wins - met * _chance(gaps)).sum(axis=1) - logs / PRIOR_VARIANCE
        logs += np.clip(covariance @ slope, -1, 1)
    return logs, covariance.astype(np.float64)


def _doubt(gaps: Matrix, covariance: Matrix) -> Matrix:
    """For each two models, how much it is worth to know their gap better."""
    variances = np.diag(covariance)
    of_gaps = np.maximum(np.add.outer(variances, variances) - 2 * covariance, 1e-12)
    return (np.exp(-(gaps**2) / (2 * of_gaps)) + SETTLED_WEIGHT) / np.sqrt(of_gaps)


def _chance(gaps: Matrix) -> Matrix:
    return 1 / (1 + np.exp(-gaps))


def _information(gaps: Matrix) -> Matrix:
    """What one vote tells of a gap: most between equals."""
    return _chance(gaps) * _chance(-gaps)


def _laplacian(weights: Matrix) -> Matrix:
    others = weights - np.diag(np.diag(weights))
    return np.diag(others.sum(axis=1)) - others


def _of_gaps(matrix: Matrix, first: NDArray[np.int64], second: NDArray[np.int64]) -> Matrix:
    """From a covariance of strengths, the variance of each pair's difference."""
    return matrix[first, first] + matrix[second, second] - 2 * matrix[first, second]
