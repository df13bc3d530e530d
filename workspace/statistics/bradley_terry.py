"""Models' strengths from their battles."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workspace.statistics.intervals import FEWEST, Estimate, Z

# Of a log strength. Past it, length all but decides the votes, and leaves nothing to tell the models apart by.
LARGEST_ERROR = 4.0


class Battle(NamedTuple):
    item_id: str
    first: str
    second: str
    score: float  # 1 if the first won, 0.5 for a tie
    length_lead: float  # the first's share of the characters, less the second's
    # What it shares with other battles that reuse its answers, if anything.
    instruction: str = ""


def bradley_terry(battles: Sequence[Battle], control_length: bool, were_chosen: bool = False) -> dict[str, Estimate]:
    """Strengths with a geometric mean of 1, best first, with ties as half a win.

    Fitted as a logistic regression so that length can be a covariate. The intervals are sandwich estimates,
    clustered by item or by instruction, whichever gives the wider. Those run narrow where battles `were_chosen`
    by earlier votes, so they are then at least the model's own, which takes no credit for ties.
    """
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    models = _comparable(battles)
    battles = [b for b in battles if b.first in models and b.second in models and b.first != b.second]
    if len(battles) < FEWEST:
        return {}
    rows, size = np.arange(len(battles)), len(models)
    sides = [[models[battle.first] for battle in battles], [models[battle.second] for battle in battles]]
    design = sparse.csr_array(
        (np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), np.ravel(sides))), (len(rows), size)
    )
    if control_length:
        design = sparse.hstack([design, np.array([[battle.length_lead] for battle in battles])], format="csr")
    scores = np.array([battle.score for battle in battles])
    fit = LogisticRegression(C=1e4, fit_intercept=False, solver="newton-cholesky", tol=1e-9)
    fit.fit(sparse.vstack([design, design]), np.repeat([1, 0], len(rows)), np.concatenate([scores, 1 - scores]))
    expected = fit.predict_proba(design)[:, 1]
    bread = np.linalg.pinv((design.T @ design.multiply((expected * (1 - expected))[:, None])).toarray(), 1e-10)
    variances = np.diag(bread) if were_chosen else np.zeros(design.shape[1])
    for names in {tuple(b.item_id for b in battles), tuple(b.instruction or b.item_id for b in battles)}:
        clusters = np.unique(names, return_inverse=True)[1]
        gradients = sparse.csr_array((scores - expected, (clusters, rows))) @ design
        variances = np.maximum(variances, np.diag(bread @ (gradients.T @ gradients).toarray() @ bread))
    errors = np.sqrt(variances)
    if control_length and errors[:size].max() > LARGEST_ERROR:
        return {}
    logs = fit.coef_[0, :size] - fit.coef_[0, :size].mean()
    return {
        model: Estimate(*np.exp(logs[i] + np.array([0, -Z, Z]) * errors[i]).tolist())
        for model, i in sorted(models.items(), key=lambda entry: -logs[entry[1]])
    }


def made_finite(battles: Sequence[Battle]) -> list[Battle]:
    """The battles, with a tie for each pair that met if otherwise some model has no finite strength.

    That is so for one that won or lost every battle.
    """
    often = {model for model, count in _appearances(battles).items() if count >= FEWEST}
    if often == _comparable(battles).keys():
        return list(battles)
    pairs = sorted({tuple(sorted((b.first, b.second))) for b in battles if {b.first, b.second} <= often})
    return [*battles, *(Battle(f"tie {number}", first, second, 0.5, 0) for number, (first, second) in enumerate(pairs))]


def _appearances(battles: Sequence[Battle]) -> Counter[str]:
    return Counter(model for battle in battles for model in (battle.first, battle.second))


def _comparable(battles: Sequence[Battle]) -> dict[str, int]:
    """The models that can be rated: the largest set that have all, through others, beaten each other."""
    from scipy.sparse import csgraph

    counts = _appearances(battles)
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
