"""Models' strengths from their battles."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.statistics.intervals import FEWEST, Estimate, Z

# Of a log strength. Past it, length all but decides the votes, and leaves nothing to tell the models apart by.
LARGEST_ERROR = 4.0
PRIOR_VARIANCE, NO_PRIOR = 4.0, 1e4  # of a log strength
PAIR_VARIANCE = 0.25  # of how far the log odds between two models are from the gap between their strengths


class Battle(NamedTuple):
    item_id: str
    first: str
    second: str
    score: float  # 1 if the first won, 0.5 for a tie
    length_lead: float  # the first's share of the characters, less the second's
    # What it shares with other battles that reuse its answers, if anything.
    instruction: str = ""


def bradley_terry(battles: Sequence[Battle], control_length: bool, unvoted: float | None = None) -> dict[str, Estimate]:
    """Strengths with a geometric mean of 1, best first, with ties as half a win.

    Fitted as a logistic regression so that length can be a covariate. The intervals are sandwich estimates,
    clustered by item or by instruction, whichever gives the wider.

    Where the queue chose the battles, `unvoted` is the share that it has still to serve. Its favourite pairs then count
    for less, and a prior keeps an unbeaten model finite. Sandwich estimates run narrow after such choices, so the
    intervals are at least the model's own.
    """
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

    models = _comparable(battles, needs_losses=unvoted is None)
    battles = [b for b in battles if b.first in models and b.second in models and b.first != b.second]
    if len(battles) < FEWEST:
        return {}
    rows, size = np.arange(len(battles)), len(models)
    sides = np.array([[models[battle.first] for battle in battles], [models[battle.second] for battle in battles]])
    design = sparse.csr_array((np.repeat([1.0, -1.0], len(rows)), (np.tile(rows, 2), sides.ravel())), (len(rows), size))
    prior = NO_PRIOR if unvoted is None else PRIOR_VARIANCE
    if control_length:
        leads = np.array([[battle.length_lead] for battle in battles])
        design = sparse.hstack([design, leads * np.sqrt(NO_PRIOR / prior)], format="csr")  # scaled to be free of it
    pairs = sides.min(axis=0) * size + sides.max(axis=0)
    weights = vote_weight(np.bincount(pairs)[pairs], unvoted or 0)
    scores = np.array([battle.score for battle in battles])
    fit = LogisticRegression(C=prior, fit_intercept=False, solver="newton-cholesky", tol=1e-9)
    wins_and_losses = np.concatenate([weights * scores, weights * (1 - scores)])
    fit.fit(sparse.vstack([design, design]), np.repeat([1, 0], len(rows)), wins_and_losses)

    expected = fit.predict_proba(design)[:, 1]
    information = (design.T @ design.multiply((weights * expected * (1 - expected))[:, None])).toarray()
    bread, variances = np.linalg.pinv(information, 1e-10), np.zeros(len(information))
    if control_length and np.diag(bread)[:size].max() > LARGEST_ERROR**2:
        return {}
    if unvoted is not None:
        bread = np.linalg.inv(information + np.eye(len(information)) / prior)
        variances = np.diag(bread) - prior / size  # less that of the strengths' mean, which is set and not estimated
    for names in {tuple(b.item_id for b in battles), tuple(b.instruction or b.item_id for b in battles)}:
        clusters = np.unique(names, return_inverse=True)[1]
        gradients = sparse.csr_array((weights * (scores - expected), (clusters, rows))) @ design
        variances = np.maximum(variances, np.diag(bread @ (gradients.T @ gradients).toarray() @ bread))
    logs, errors = fit.coef_[0, :size] - fit.coef_[0, :size].mean(), np.sqrt(variances)
    return {
        model: Estimate(*np.exp(logs[i] + np.array([0, -Z, Z]) * errors[i]).tolist())
        for model, i in sorted(models.items(), key=lambda entry: -logs[entry[1]])
    }


def vote_weight(votes: NDArray[Any], unvoted: float) -> NDArray[np.float64]:
    """What each of so many votes on one pair counts for.

    Two models can fare otherwise against each other than against the rest, and no number of votes on that pair shows
    it. As the battles run out, every pair has had its share, and that no longer matters.
    """
    return 1 / (1 + votes / 4 * PAIR_VARIANCE * unvoted)


def _comparable(battles: Sequence[Battle], needs_losses: bool) -> dict[str, int]:
    """The models that can be rated: the largest set that have all, through others, met or even beaten each other."""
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
    _, component = csgraph.connected_components(wins, connection="strong" if needs_losses else "weak")
    largest = [model for model, i in index.items() if component[i] == np.bincount(component).argmax()]
    return {model: i for i, model in enumerate(largest)}
