"""Krippendorff's alpha."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from workspace.statistics.intervals import FEWEST, Estimate

RESAMPLES = 1000


def krippendorff_alpha(items: Iterable[Iterable[str]]) -> Estimate | None:
    """Nominal alpha over each item's labels. The interval resamples items, since votes on one are not independent."""
    patterns = Counter(pattern for labels in items if len(pattern := tuple(sorted(labels))) > 1)
    names = sorted({label for pattern in patterns for label in pattern})
    if patterns.total() < FEWEST or len(names) < 2:
        return None
    counts = np.array([[pattern.count(name) for name in names] for pattern in patterns], float)
    sizes = counts.sum(axis=1)
    disagreement = (sizes**2 - (counts**2).sum(axis=1)) / (sizes - 1)

    def alpha(weights: NDArray[np.int64]) -> NDArray[np.float64]:
        totals = weights @ counts
        n = totals.sum(axis=-1)
        return 1 - (n - 1) * (weights @ disagreement) / np.maximum(n**2 - (totals**2).sum(axis=-1), 1e-9)

    observed = np.array(list(patterns.values()))
    resampled = np.random.default_rng(0).multinomial(observed.sum(), observed / observed.sum(), RESAMPLES)
    low, high = np.quantile(alpha(resampled), [0.025, 0.975])
    return Estimate(float(alpha(observed)), float(low), float(high))
