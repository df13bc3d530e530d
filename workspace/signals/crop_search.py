"""Where one small square picture lies on another, by trying every crop of one axis at a time.

Following the slope, as Lucas-Kanade does, settles on the nearest line of a table and not on the right one.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.signals.neighbours import Indices, Vectors

Shares = tuple[float | None, float | None]

FURTHEST = 0.12  # that an edge moves, as a share of the side
FINER = 4  # places to a pixel
ROUNDS = 2


class Search(NamedTuple):
    """How closely to look."""

    moves: int  # the places in which each edge is tried
    blur: float  # in pixels
    strong: float  # an edge counts in full from about this many times the average


def best_crops(
    wholes: NDArray[np.generic], crops: NDArray[np.generic], search: Search, shares: Shares = (None, None)
) -> tuple[Vectors, Vectors]:
    """For each pair: the crop's left, top, right and bottom on the whole, and how well their edges then correlate.

    `shares` are how much of the whole's width and height the crop shows, where that is known.
    """
    whole, crop = _edges(wholes, search), _edges(crops, search)
    side, finer = whole.shape[1], _finer(whole.shape[1])
    (widths, columns), (heights, rows) = (_spans(side, search.moves, share) for share in shares)
    # Until the columns are matched, rows are compared only by how much is in them.
    down, score = _best_span(_profile(whole), _profile(crop), rows)
    for _ in range(ROUNDS):
        across, _ = _best_span((finer[rows[down]] @ whole).mT, crop.mT, columns)
        down, score = _best_span(whole @ finer[columns[across]].mT, crop, rows)
    return np.stack([widths[across], heights[down]], axis=2).reshape(-1, 4), score


@cache
def gaussian(side: int, sigma: float) -> Vectors:
    """The matrix that blurs one axis."""
    weights = np.exp(-0.5 * (np.subtract.outer(np.arange(side), np.arange(side)) / sigma) ** 2)
    return (np.where(weights > 1e-6, weights, 0) / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def _best_span(whole: Vectors, crop: Vectors, places: Indices) -> tuple[Indices, Vectors]:
    """Which of `places` puts the crop's rows on the whole's, and their correlation there."""
    rows = _finer(whole.shape[1]) @ whole
    inner = np.arange(1, crop.shape[1] - 1)  # the outermost were blurred without what lies beyond them
    products = (crop @ rows.mT).reshape(len(crop), -1)
    shared = products.take(inner * rows.shape[1] + places[:, inner], axis=1).sum(axis=2)
    energy = np.square(rows).sum(axis=2).take(places[:, inner], axis=1).sum(axis=2)
    scores = shared / np.sqrt(energy * np.square(crop[:, inner]).sum(axis=(1, 2))[:, None] + 1e-6)
    return scores.argmax(axis=1), scores.max(axis=1)


def _edges(pictures: NDArray[np.generic], search: Search) -> Vectors:
    """Compressed, so that one dark bar does not outweigh all the faint lines."""
    levels = pictures.astype(np.float32)
    narrow, wide = gaussian(levels.shape[1], search.blur), gaussian(levels.shape[1], 2)
    edges = narrow @ levels @ narrow.T - wide @ levels @ wide.T
    return np.tanh(edges / (search.strong * np.abs(edges).mean(axis=(1, 2), keepdims=True) + 0.3))


def _profile(edges: Vectors) -> Vectors:
    return np.stack([edges.mean(axis=2), np.abs(edges).mean(axis=2) - np.abs(edges).mean(axis=(1, 2))[:, None]], axis=2)


@lru_cache(8)
def _spans(side: int, moves: int, share: float | None) -> tuple[Vectors, Indices]:
    """Each start and end to try, and where it puts each of the crop's pixels on the whole."""
    if share:
        starts = np.linspace(0, 1 - share, moves)
        ends = starts + share
    else:
        steps = np.linspace(-FURTHEST, FURTHEST, moves)
        starts, ends = np.meshgrid(steps, 1 + steps)
    spans = np.column_stack([starts.ravel(), ends.ravel()]).astype(np.float32)
    pixels = spans[:, :1] * side + (np.arange(side) + 0.5) * np.diff(spans) - 0.5
    return spans, np.rint(np.clip(pixels, 0, side - 1) * FINER).astype(np.intp)


@cache
def _finer(side: int) -> Vectors:
    """The matrix that interpolates between pixels."""
    places = np.arange((side - 1) * FINER + 1) / FINER
    return np.maximum(0, 1 - np.abs(places[:, None] - np.arange(side))).astype(np.float32)
