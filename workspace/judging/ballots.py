"""What the votes on one question add up to.

Where there is enough overlap to learn from, this is Dawid and Skene's model (1979): each voter has a confusion
matrix, so both carelessness and a lean toward one label are discounted. Each matrix is shrunk toward the team's, so a
person with few votes counts as an average one. Otherwise the majority decides.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.model import seen_from

ITEMS_TO_LEARN = 50  # with three votes or more: two that disagree do not show who is wrong
MOST_LABELS_TO_LEARN = 50  # past this, as with spans, answers hardly recur and a matrix of them is empty
PRIOR_VOTES = 4.0
SURE = 0.8
ROUNDS = 50


class Ballot(NamedTuple):
    """A voter's label for an item, in the order on screen."""

    label: str
    # The voter saw the sides the other way round.
    swapped: bool = False
    breaks_ties: bool = False


Ballots = dict[str, dict[str, Ballot]]
"""For each item, each voter's ballot."""


def majority(labels: Iterable[str]) -> str | None:
    counts = Counter(labels)
    return next((label for label, count in counts.items() if 2 * count > counts.total()), None)


def aggregate(cast: Ballots, gold: Mapping[str, str]) -> dict[str, str | None]:
    """Each item's label, or None where the split is real. `gold` is final, and shows who is reliable."""
    verdicts = {item: majority(ballot.label for ballot in ballots.values()) for item, ballots in cast.items()}
    shared = {item: ballots for item, ballots in cast.items() if len(ballots) > 1 or item in gold}
    split = [item for item, ballots in shared.items() if len({ballot.label for ballot in ballots.values()}) > 1]
    if split and _is_enough_to_learn(shared, gold):
        likeliest = _most_likely(shared, gold)
        for item in split:
            label, probability = likeliest[item]
            verdicts[item] = label if probability >= SURE or label == verdicts[item] else None
    for item in split:
        verdicts[item] = _tie_break(list(cast[item].values())) or verdicts[item]
    return verdicts | dict(gold)


def _tie_break(ballots: list[Ballot]) -> str | None:
    """Of labels that have equally many votes and the most, the one that most of the tie-breakers chose."""
    counts = Counter(ballot.label for ballot in ballots)
    level = [label for label, count in counts.items() if count == max(counts.values())]
    chosen = majority(ballot.label for ballot in ballots if ballot.breaks_ties)
    return chosen if len(level) > 1 and chosen in level else None


def _is_enough_to_learn(shared: Ballots, gold: Mapping[str, str]) -> bool:
    telling = sum(len(ballots) > 2 or item in gold for item, ballots in shared.items())
    labels = {ballot.label for ballots in shared.values() for ballot in ballots.values()}
    return telling >= ITEMS_TO_LEARN and len(labels) <= MOST_LABELS_TO_LEARN


def _most_likely(cast: Ballots, gold: Mapping[str, str]) -> dict[str, tuple[str, float]]:
    """For each item, the likeliest of the labels that it was given, and its probability."""
    flat = [(index, *entry) for index, ballots in enumerate(cast.values()) for entry in ballots.items()]
    given = {ballot.label for *_, ballot in flat} | set(gold.values())
    swapped = np.array([ballot.swapped for *_, ballot in flat])
    names = sorted(given | {seen_from(bool(swapped.any()), label) for label in given})
    item = np.array([index for index, *_ in flat])
    voter = np.unique([voter for _, voter, _ in flat], return_inverse=True)[1]
    said = np.searchsorted(names, [ballot.label for *_, ballot in flat])
    # A lean is toward what a voter saw first, so each vote is taken in that voter's own order of the labels.
    mirrored = np.searchsorted(names, [seen_from(True, name) for name in names])
    order = np.where(swapped[:, None], mirrored, np.arange(len(names)))
    saw = order[np.arange(len(flat)), said]

    counts = np.zeros((len(cast), len(names)))
    np.add.at(counts, (item, said), 1)
    known = np.array([index for index, name in enumerate(cast) if name in gold], int)
    certain = np.eye(len(names))[[names.index(gold[name]) for name in cast if name in gold]]
    truth = _normalised(counts)
    for _ in range(ROUNDS):
        truth[known] = certain
        confusion = _confusion(voter, saw, np.take_along_axis(truth[item], order, axis=1))
        evidence = np.zeros_like(truth)
        np.add.at(evidence, item, np.take_along_axis(np.log(confusion[voter, saw]), order, axis=1))
        likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        truth = _normalised(likelihood * (truth.sum(axis=0) + 1))

    best, rows = (truth * (counts > 0)).argmax(axis=1), np.arange(len(cast))
    # A label that is merely common must not settle a split, so the votes have to be convincing without that too.
    sure = np.minimum(truth[rows, best], _normalised(likelihood * (counts > 0))[rows, best])
    return {name: (names[label], float(p)) for name, label, p in zip(cast, best, sure, strict=True)}


def _confusion(voter: NDArray[np.intp], said: NDArray[np.intp], truth: NDArray[np.float64]) -> NDArray[np.float64]:
    """By voter, label said and true label: how likely the voter is to say it. The arguments have a line a vote."""
    labels = truth.shape[1]
    seen = np.zeros((voter.max() + 1, labels, labels))
    np.add.at(seen, (voter, said), truth)
    team = _normalised(seen.sum(axis=0) + 0.5 + np.eye(labels), axis=0)
    return _normalised(seen + PRIOR_VOTES * team, axis=1)


def _normalised(values: NDArray[np.float64], axis: int = 1) -> NDArray[np.float64]:
    return values / np.maximum(values.sum(axis=axis, keepdims=True), 1e-300)
