"""Which of two answers the source would prefer, learned from its labels on other pairs.

A logistic regression on the difference between the answers' features. No pair is scored by a fit that saw its label.
"""

from array import array
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from workspace.judging import text_features
from workspace.judging.newton import newton_step

Numbers = NDArray[np.float64]
Weights = NDArray[np.float32]

SCORES = np.dtype(
    [
        ("a_leads", "f4"),  # the log odds that the source prefers A
        ("likeness", "f4"),  # of the two answers' words
        ("a", "u8"),  # a hash of each answer
        ("b", "u8"),
        ("a_agrees", "f4"),  # see `consensus.agreement`
        ("b_agrees", "f4"),
        ("peers", "i4"),
    ]
)
FOLDS = 5
# A small set is split several ways and the scores are averaged, since there the luck of one split shows.
REPEATS, MOST_PAIRS_TO_REPEAT = 4, 10_000
PENALTY = 0.5
NEWTON_STEPS, ROUNDS = 4, 10
FLATTEST = 0.02  # keeps a step from overshooting where a label is confidently mispredicted
# Past this much text the model learns from a random share of the pairs, which bounds its memory.
MOST_CHARACTERS = 60_000_000


class PreferenceModel:
    """Give it the pairs in `training` to `learn` from, and then the others to `score`. Both fill in `scores`."""

    def __init__(self, sides: Numbers, characters: NDArray[np.int64]) -> None:
        """`sides` is 1 where the source prefers A, -1 where it prefers B, and 0 for a pair that teaches nothing."""
        self._sides = sides
        share = MOST_CHARACTERS / max((characters + 100)[sides != 0].sum(), 1)
        self.training = (sides != 0) & (np.random.default_rng(0).random(len(sides)) < share)
        self.scores = np.zeros(len(sides), SCORES)
        self._weights = np.zeros(text_features.WIDTH, np.float32)

    def learn(self, batches: Iterable[list[list[str]]], groups: NDArray[np.uint64] | None = None) -> None:
        """Pairs of one group are held out together. By default a group is the pairs that have the same two answers."""
        positions = np.flatnonzero(self.training)
        matrix = _stacked(self._differences(batch, here) for batch, here in _with_positions(batches, positions))
        sides, scores = self._sides[positions], self.scores[positions]
        held_out = _folds(scores["a"] + scores["b"] if groups is None else groups[positions])
        weights = _logistic(matrix, sides, ~held_out)
        leads = ((matrix @ weights) * held_out).sum(axis=1) / held_out.sum(axis=1)
        scale = _to_log_odds(leads * sides)
        self.scores["a_leads"][positions] = scale * leads
        self._weights = weights.mean(axis=1) * np.float32(scale)

    def score(self, batches: Iterable[list[list[str]]], positions: NDArray[np.int64]) -> None:
        for batch, here in _with_positions(batches, positions):
            self.scores["a_leads"][here] = self._differences(batch, here) @ self._weights

    def _differences(self, pairs: list[list[str]], positions: NDArray[np.int64]) -> sparse.csr_array:
        found, features = [], []
        for name, texts in zip("ab", zip(*pairs, strict=True), strict=True):
            words, marks = text_features.words(texts)
            found.append(words)
            features.append(words + text_features.traits(texts, words, marks))
            self.scores[name][positions] = text_features.identities(texts)
        self.scores["likeness"][positions] = found[0].multiply(found[1]).sum(axis=1)
        return features[0] - features[1]


def _with_positions(
    batches: Iterable[list[list[str]]], positions: NDArray[np.int64]
) -> Iterator[tuple[list[list[str]], NDArray[np.int64]]]:
    for batch in batches:
        here, positions = positions[: len(batch)], positions[len(batch) :]
        yield batch, here


def _stacked(blocks: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """`sparse.vstack` would hold all the blocks beside their copy."""
    values, columns, bounds = array("f"), array("i"), array("i", [0])
    for block in blocks:
        bounds.extend((len(values) + block.indptr[1:]).tolist())
        values.frombytes(block.data.astype(np.float32).tobytes())
        columns.frombytes(block.indices.astype(np.intc).tobytes())
    parts = np.asarray(values), np.asarray(columns), np.asarray(bounds)
    return sparse.csr_array(parts, (len(bounds) - 1, text_features.WIDTH))


def _folds(groups: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """A column for each fit: the pairs that it must not see."""
    distinct, codes = np.unique(groups, return_inverse=True)
    rng, repeats = np.random.default_rng(0), REPEATS if len(groups) <= MOST_PAIRS_TO_REPEAT else 1
    splits = [rng.permutation(len(distinct))[codes] % FOLDS for _ in range(repeats)]
    return np.column_stack([split == fold for split in splits for fold in range(FOLDS)])


def _logistic(matrix: sparse.csr_array, sides: Numbers, seen: NDArray[np.bool_]) -> Weights:
    """Weights for each column of `seen`, by Newton's method. Unlike scikit-learn's, all fits share each pass."""
    squares = np.zeros(matrix.shape[1], np.float32)
    np.add.at(squares, matrix.indices, matrix.data**2)
    used = np.flatnonzero(squares)
    places = np.cumsum(squares > 0, dtype=np.int32) - 1
    narrow = sparse.csr_array((matrix.data, places[matrix.indices], matrix.indptr), (matrix.shape[0], len(used)))
    weights, prefers_a = np.zeros((len(used), seen.shape[1]), np.float32), sides[:, None] > 0
    for _ in range(NEWTON_STEPS):
        chances = expit(narrow @ weights)
        slope = narrow.T @ (seen * (prefers_a - chances)) - PENALTY * weights
        curvature = seen * np.maximum(chances * (1 - chances), FLATTEST)
        diagonal = squares[used, None] * curvature.mean() + PENALTY
        weights += newton_step(partial(_curvature_times, narrow, curvature), slope, diagonal, ROUNDS)
    every = np.zeros((matrix.shape[1], seen.shape[1]), np.float32)
    every[used] = weights
    return every


def _curvature_times(matrix: sparse.csr_array, curvature: Weights, direction: Weights) -> Weights:
    return matrix.T @ (curvature * (matrix @ direction)) + PENALTY * direction


def _to_log_odds(margins: Numbers) -> float:
    """The factor that makes held-out margins predict the labels best (Platt scaling). It is 0 if they say nothing."""
    if margins.mean() <= 2 * margins.std() / np.sqrt(len(margins)):
        return 0.0
    factors = np.geomspace(0.02, 3, 60)
    return float(min(factors, key=lambda factor: np.logaddexp(0, -factor * margins).sum()))
