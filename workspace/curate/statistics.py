"""Agreement, leaderboards and error rates, each with a 95% interval. Too few votes gives nothing, not a number."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Z = 1.959964
FEWEST = 10
RESAMPLES = 1000
NOT_ENOUGH = "not enough votes"


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Battle(NamedTuple):
    item_id: str
    first: str
    second: str
    score: float  # 1 if the first won, 0.5 for a tie
    length_lead: float  # the first's share of the characters, less the second's


def as_json(name: str, estimate: Estimate | None) -> dict[str, float | str | None]:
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


def bradley_terry(battles: Sequence[Battle], control_length: bool) -> dict[str, Estimate]:
    """Strengths with a geometric mean of 1, best first, with ties as half a win.

    Fitted as a logistic regression so that length can be a covariate. The intervals are sandwich estimates,
    clustered by item.
    """
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    models = _comparable(battles)
    battles = [b for b in battles if b.first in models and b.second in models and b.first != b.second]
    if len(battles) < FEWEST:
        return {}
    rows, size = np.arange(len(battles)), len(models)
    sides = [[models[battle[side]] for battle in battles] for side in (1, 2)]  # type: ignore[index]
    design = sparse.csr_array(
        (np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), np.ravel(sides))), (len(rows), size)
    )
    if control_length:
        design = sparse.hstack([design, np.array([[battle.length_lead] for battle in battles])], format="csr")
    scores = np.array([battle.score for battle in battles])
    fit = LogisticRegression(C=1e4, fit_intercept=False, solver="newton-cholesky", tol=1e-9)
    fit.fit(sparse.vstack([design, design]), np.repeat([1, 0], len(rows)), np.concatenate([scores, 1 - scores]))
    expected = fit.predict_proba(design)[:, 1]
    items = np.unique([battle.item_id for battle in battles], return_inverse=True)[1]
    gradients = sparse.csr_array((scores - expected, (items, rows))) @ design
    bread = np.linalg.pinv((design.T @ design.multiply((expected * (1 - expected))[:, None])).toarray(), 1e-10)
    errors = np.sqrt(np.maximum(np.diag(bread @ (gradients.T @ gradients).toarray() @ bread), 0))
    logs = fit.coef_[0, :size] - fit.coef_[0, :size].mean()
    return {
        model: Estimate(*np.exp(logs[i] + np.array([0, -Z, Z]) * errors[i]).tolist())
        for model, i in sorted(models.items(), key=lambda entry: -logs[entry[1]])
    }


def _comparable(battles: Sequence[Battle]) -> dict[str, int]:
    """The models that can be rated: the largest set that have all, through others, beaten each other."""
    from scipy.sparse import csgraph

    counts = Counter(model for battle in battles for model in (battle.first, battle.second))
    index = {model: i for i, model in enumerate(model for model, count in counts.items() if count >= FEWEST)}
    if not index:
        return {}
    wins = np.zeros((len(index), len(index)))
    for battle in battles:
        if battle.first in index and battle.second in index:
            wins[index[battle.first], index[battle.second]] += battle.score
            wins[index[battle.second], index[battle.first]] += 1 - battle.score
    _, component = csgraph.connected_components(wins, connection="strong")
    largest = [model for model, i in index.items() if component[i] == np.bincount(component).argmax()]
    return {model: i for i, model in enumerate(largest)}
