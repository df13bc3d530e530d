"""How much an answer has in common with the other answers to its prompt. A poor answer tends to stand alone.

Labels only weigh those answers, so it can show an error that the source makes every time, which the preference model
would learn.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workspace.judging import text_features

Numbers = NDArray[np.float64]


def agreement(pairs: Sequence[list[str]], prompts: Sequence[int], sides: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """For each pair: how close A is to the prompt's other answers, how close B is, and how many of those there are.

    Closeness is a mean cosine, less what is usual for the prompt. Each other answer counts by its odds of winning in
    `sides`, which is 1 where A won, -1 where B won, and otherwise 0.
    """
    distinct: dict[tuple[int, str], int] = {}
    answers = [
        [distinct.setdefault((p, text), len(distinct)) for text in pair] for pair, p in zip(pairs, prompts, strict=True)
    ]
    a, b = np.array(answers).T
    groups = np.unique([prompt for prompt, _ in distinct], return_inverse=True)[1]
    words, _ = text_features.words([text for _, text in distinct])
    odds = _odds_of_winning(a, b, sides, len(distinct))
    closeness = _summed_cosines(words, groups, odds)
    sizes, others_odds = np.bincount(groups), np.bincount(groups, odds)[groups] - odds
    # Answers to some prompts are all alike, which says nothing of their labels.
    usual = (np.bincount(groups, _mean(closeness, others_odds)) / sizes)[groups[a]]

    differ = a != b
    likeness, peers = words[a].multiply(words[b]).sum(axis=1) * differ, sizes[groups[a]] - 1 - differ
    peers_odds = others_odds[a] - odds[b] * differ
    a_agrees = _mean(closeness[a] - odds[b] * likeness, peers_odds) - usual
    b_agrees = _mean(closeness[b] - odds[a] * likeness, peers_odds) - usual
    # Where no answer stands out, rounding errors would otherwise be scaled up into a clue.
    return a_agrees.round(5) * (peers > 0), b_agrees.round(5) * (peers > 0), peers


def _mean(sums: Numbers, weights: Numbers) -> Numbers:
    return np.divide(sums, weights, out=np.zeros(len(sums)), where=weights > 0)


def _odds_of_winning(a: NDArray[np.int64], b: NDArray[np.int64], sides: Numbers, count: int) -> Numbers:
    """Of each answer, starting from half a win and half a loss."""
    answers, results = np.concatenate([a, b]), np.concatenate([sides, -sides])
    return (np.bincount(answers, results > 0, count) + 0.5) / (np.bincount(answers, results < 0, count) + 0.5)


def _summed_cosines(words: sparse.csr_array, groups: NDArray[np.int64], weights: Numbers) -> Numbers:
    """Of each answer with every other of its group, times the other's weight."""
    lines = np.repeat(np.arange(len(groups)), np.diff(words.indptr))
    cells = np.unique(groups[lines] * text_features.HASHED + words.indices, return_inverse=True)[1]
    weighted = words.data * weights[lines]
    in_others = np.bincount(cells, weighted)[cells] - weighted
    return np.bincount(lines, words.data * in_others, len(groups)).astype(float)
