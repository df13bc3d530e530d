"""The step of Newton's method, which both regressions take. Importing SciPy's solvers takes longer than a fit."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def newton_step(curvature_times: Callable[[Array], Array], slope: Array, diagonal: Array, rounds: int) -> Array:
    """By conjugate gradients, preconditioned with the curvature's `diagonal`. Each column is a fit of its own."""
    found, residual, direction = np.zeros_like(slope), slope, slope / diagonal
    size = _dot(residual, direction)
    for _ in range(rounds):
        change = curvature_times(direction)
        step = size / _dot(direction, change)
        found += step * direction
        residual = residual - step * change
        scaled = residual / diagonal
        size, before = _dot(residual, scaled), size
        direction = scaled + size / before * direction
    return found


def _dot(first: Array, second: Array) -> Array:
    """Never 0, so that a fit which has converged stands still."""
    return np.einsum("i...,i...->...", first, second) + np.float32(1e-12)
