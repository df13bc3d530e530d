"""The risk's own solver, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from workspace.judging.regression import Clue, _Block, _fit, to_chance


@given(
    seed=st.integers(0, 10_000),
    count=st.integers(10, 400),
    share_wrong=st.sampled_from([0, 0.05, 0.5, 1]),
    misled_by=st.sampled_from([0, 3, 25]),
    spreads=st.lists(st.sampled_from([0, 0.08, 0.5, 4]), min_size=3, max_size=3),
)
def test_the_fit_is_the_likeliest(seed, count, share_wrong, misled_by, spreads):
    rng, items = np.random.default_rng(seed), np.arange(count)
    wrong, offset = 1.0 * (rng.random(count) < share_wrong), misled_by * rng.normal(size=count)
    clues = [
        Clue("separates the answers", wrong - 0.5),
        Clue("groups", np.ones(count), rng.integers(0, 7, count)),
        Clue("two lines", np.array([[1.0], [-1.0]]).repeat(count, axis=1), rng.integers(0, count, (2, count))),
    ]
    blocks = [_Block(clue, items) for clue in clues]
    columns = [s * b.times(unit) for b, s in zip(blocks, spreads, strict=True) for unit in np.eye(len(b.codes))]
    matrix = np.column_stack(columns)

    def loss(standard):
        log_odds = offset + matrix @ standard
        slope = matrix.T @ (to_chance(log_odds) - wrong) + standard
        return np.logaddexp(0, log_odds).sum() - wrong @ log_odds + standard @ standard / 2, slope

    best = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"ftol": 1e-15}).x
    added = sum(b.times(weights) for b, weights in zip(blocks, _fit(blocks, spreads, offset, wrong), strict=True))
    assert added == pytest.approx(matrix @ best, abs=0.01)
