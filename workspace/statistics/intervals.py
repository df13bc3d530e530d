"""Estimates with their intervals."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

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


def exact_high(rate: float, total: float, doubt: float) -> float:
    """Clopper and Pearson's bound: the true rate is above it with a chance of at most `doubt`."""
    from scipy.special import betaincinv

    return float(betaincinv(rate * total + 1, (1 - rate) * total, 1 - doubt)) if rate < 1 else 1.0


def effective_size(hits: NDArray[Any], sampled: NDArray[Any], population: NDArray[Any]) -> float:
    """The size of a simple random sample that is as precise as one with these counts in its strata."""
    weights, smoothed = population / population.sum(), (hits + 0.5) / (sampled + 1)
    overall = weights @ smoothed
    return float(overall * (1 - overall) / (weights**2 @ (smoothed * (1 - smoothed) / sampled)))


def rate(hits: int, total: int) -> Json:
    return {"of": total} | as_json("rate", share(hits, total) if total >= FEWEST else None)
