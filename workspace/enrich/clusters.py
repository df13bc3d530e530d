"""Weighted k-means on vectors of unit length. scikit-learn takes longer to import than this takes to run."""

import numpy as np
from numpy.typing import NDArray

from workspace.enrich.vectors import Vectors

STARTS, ROUNDS = 6, 25
# A further centre is chosen among this many draws, as in greedy k-means++.
DRAWS = 5
SAME = 1e-3  # vectors whose cosine is this close to 1 are not told apart

Weights = NDArray[np.float32]


def nearest_centres(vectors: Vectors, centres: Vectors) -> NDArray[np.intp]:
    return (vectors @ centres.T).argmax(axis=1)


def find_centres(vectors: Vectors, weights: Weights, most: int) -> Vectors:
    """The best of several seeded starts. Each centre is the nearest of some vector."""
    random = np.random.default_rng(0)
    tried = [_settled(vectors, weights, _spread_out(vectors, weights, most, random)) for _ in range(STARTS)]
    best = max(tried, key=lambda centres: float(weights @ (vectors @ centres.T).max(axis=1)))
    return best[np.unique(nearest_centres(vectors, best))]


def _spread_out(vectors: Vectors, weights: Weights, most: int, random: np.random.Generator) -> Vectors:
    chosen: list[int] = []
    distances = np.full(len(vectors), 2, np.float32)
    while len(chosen) < most and distances.max() > SAME:
        chances = np.where(distances > SAME, weights * distances, 0).astype(float)
        draws = random.choice(len(vectors), DRAWS, p=chances / chances.sum())
        after = np.minimum(distances[:, None], 1 - vectors @ vectors[draws].T)
        best = int((weights @ after).argmin())
        chosen.append(int(draws[best]))
        distances = after[:, best]
    return vectors[chosen]


def _settled(vectors: Vectors, weights: Weights, centres: Vectors) -> Vectors:
    before = None
    for _ in range(ROUNDS):
        members = nearest_centres(vectors, centres)
        if before is not None and np.array_equal(members, before):
            break
        sums = ((members == np.unique(members)[:, None]) * weights) @ vectors
        centres, before = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=SAME), members
    return centres
