"""What the votes on one question add up to.

Where there is enough overlap to learn from, this is Dawid and Skene's model (1979): each voter has a confusion
matrix, so both carelessness and a lean toward one label are discounted. Each matrix is shrunk toward the team's, so a
person with few votes counts as an average one. Otherwise the majority decides.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from workspace.model import Vote

ITEMS_TO_LEARN = 50  # with three votes or more: two that disagree do not show who is wrong
PRIOR_VOTES = 4.0
SURE = 0.8
ROUNDS = 50

Ballots = dict[str, dict[str, str]]
"""For each item, each voter's label."""


def ballots(votes: Iterable[Vote], question: str) -> Ballots:
    """A person's last vote on an item is the one that counts."""
    result: Ballots = {}
    for vote in votes:
        if vote.question == question:
            result.setdefault(vote.item_id, {})[vote.voter] = str(vote.value)
    return result


def majority(labels: Iterable[str]) -> str | None:
    counts = Counter(labels)
    return next((label for label, count in counts.items() if 2 * count > counts.total()), None)


def aggregate(cast: Ballots, gold: Mapping[str, str]) -> dict[str, str | None]:
    """Each item's label, or None where the split is real. `gold` is final, and shows who is reliable."""
    verdicts = {item: majority(labels.values()) for item, labels in cast.items()}
    shared = {item: labels for item, labels in cast.items() if len(labels) > 1 or item in gold}
    if sum(len(labels) > 2 or item in gold for item, labels in shared.items()) >= ITEMS_TO_LEARN:
        for item, (label, probability) in _most_likely(shared, gold).items():
            if len(set(shared[item].values())) > 1:
                verdicts[item] = label if probability >= SURE or label == verdicts[item] else None
    return verdicts | dict(gold)


def _most_likely(cast: Ballots, gold: Mapping[str, str]) -> dict[str, tuple[str, float]]:
    """For each item, the likeliest of the labels that it was given."""
    flat = [(index, voter, label) for index, labels in enumerate(cast.values()) for voter, label in labels.items()]
    names = sorted({label for *_, label in flat} | set(gold.values()))
    item = np.array([index for index, *_ in flat])
    voter = np.unique([voter for _, voter, _ in flat], return_inverse=True)[1]
    said = np.searchsorted(names, [label for *_, label in flat])
    counts = np.zeros((len(cast), len(names)))
    np.add.at(counts, (item, said), 1)
    known = np.array([index for index, name in enumerate(cast) if name in gold], int)
    certain = np.eye(len(names))[[names.index(gold[name]) for name in cast if name in gold]]

    truth = _normalised(counts)
    for _ in range(ROUNDS):
        truth[known] = certain
        seen = np.zeros((voter.max() + 1, len(names), len(names)))  # voter, said, true
        np.add.at(seen, (voter, said), truth[item])
        team = _normalised(seen.sum(axis=0) + 0.5 + np.eye(len(names)), axis=0)
        confusion = _normalised(seen + PRIOR_VOTES * team, axis=1)
        evidence = np.zeros_like(truth)
        np.add.at(evidence, item, np.log(confusion[voter, said]))
        likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True))
        truth = _normalised(likelihood * (truth.sum(axis=0) + 1))
    best = (truth * (counts > 0)).argmax(axis=1)
    rows = np.arange(len(cast))
    # A label that is merely common must not settle a split, so the votes have to be convincing without that too.
    sure = np.minimum(truth[rows, best], _normalised(likelihood * (counts > 0))[rows, best])
    return {name: (names[label], float(p)) for name, label, p in zip(cast, best, sure, strict=True)}


def _normalised(values: NDArray[np.float64], axis: int = 1) -> NDArray[np.float64]:
    return values / np.maximum(values.sum(axis=axis, keepdims=True), 1e-300)
