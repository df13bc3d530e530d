"""Estimates with their intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workspace.model import Json

Z = 1.959964
FEWEST = 10
NOT_ENOUGH = "not enough votes"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def as_json(name: str, estimate: Estimate | None) -> Json:
    if estimate is None:
        return {name: None, "low": None, "high": None, "note": NOT_ENOUGH}
    return {name: estimate.value, "low": estimate.low, "high": estimate.high}


def share(hits: float, total: float) -> Estimate:
    """Wilson's interval, which holds at rates near zero."""
    rate, spread = hits / total, Z * Z / total
    centre, margin = rate + spread / 2, Z * math.sqrt(rate * (1 - rate) / total + spread / (4 * total))
    return Estimate(rate, max(0.0, (centre - margin) / (1 + spread)), min(1.0, (centre + margin) / (1 + spread)))


def stratified_share(strata: Sequence[tuple[int, int, int]]) -> Estimate:
    """From each stratum's hits, sample size and population: Wilson's interval at the effective sample size."""
    hits, sampled, population = np.array(strata, float).T
    weights = population / population.sum()
    rate, smoothed = float(weights @ (hits / sampled)), (hits + 0.5) / (sampled + 1)
    overall = weights @ smoothed
    effective = float(overall * (1 - overall) / (weights**2 @ (smoothed * (1 - smoothed) / sampled)))
    return share(min(rate, 1) * effective, effective)


def rate(hits: int, total: int) -> Json:
    return {"of": total} | as_json("rate", share(hits, total) if total >= FEWEST else None)
