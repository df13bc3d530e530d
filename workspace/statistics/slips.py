"""Telling the source's errors from annotators' own slips, where some items were answered more than once.

Every answer is taken to be a slip with one same chance, whether the source is right or wrong. Two answers that differ
then measure that chance. It does not matter that only disagreements are asked again, or that some still wait: what is
asked depends on nothing but the answers so far, so the likelihood is the same.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

RATES = np.linspace(0, 1, 1001).clip(1e-9, 1 - 1e-9)
SLIPS = np.linspace(0, 0.4, 41).clip(1e-9)
# What the lead decided, which is taken to be true.
UNDECIDED, RIGHT, WRONG = 0, 1, 2
# A likelihood ratio promises too much when errors are few. With this much of an item more, it matches the exact bound.
CAUTION = 0.8


class SlipModel:
    """The likelihood of each error rate, at the slip rate that suits it best."""

    def __init__(self, answers: NDArray[np.int64], weights: Numbers) -> None:
        """`answers` has a line for each item: how many confirm it, how many do not, and the lead's decision."""
        patterns, codes = np.unique(answers, axis=0, return_inverse=True)
        shares = np.bincount(codes.ravel(), weights) / weights.sum()
        surface = np.zeros((len(RATES), len(SLIPS)))
        for (confirming, dissenting, decision), share in zip(patterns.tolist(), shares, strict=True):
            if_right = (1 - SLIPS) ** confirming * SLIPS**dissenting * (decision != WRONG)
            if_wrong = SLIPS**confirming * (1 - SLIPS) ** dissenting * (decision != RIGHT)
            surface += share * np.log(np.outer(1 - RATES, if_right) + np.outer(RATES, if_wrong) + 1e-300)
        self._for_one_item = surface.max(axis=1)
        best = int(self._for_one_item.argmax())
        self.rate, self.slip_rate = round(float(RATES[best]), 4), round(float(SLIPS[surface[best].argmax()]), 4)

    def high(self, items: float, doubt: float) -> float:
        """The rate that the true one exceeds with a chance of `doubt`, had the sample so many items."""
        return float(_plausible(items * self._for_one_item + CAUTION * np.log(RATES), doubt)[-1])

    def low(self, items: float, doubt: float) -> float:
        return min(float(_plausible(items * self._for_one_item + CAUTION * np.log1p(-RATES), doubt)[0]), self.rate)


def _plausible(log_likelihood: Numbers, doubt: float) -> Numbers:
    """The rates that a likelihood-ratio test lets stand, and the next one at each end, which rounds outward."""
    stands = 2 * (log_likelihood.max() - log_likelihood) <= NormalDist().inv_cdf(doubt) ** 2
    return RATES[np.convolve(stands, [True] * 3, "same")].round(4)
