"""Close pairs of unit vectors without comparing all pairs, and the groups that they form."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from workspace.model.columns import in_pieces

Vectors = NDArray[np.float32]
Indices = NDArray[np.intp]

LEAF = 256
TREES = 12
AT_ONCE = 4096


class Lines(Protocol):
    """Vectors, in memory or not."""

    def __len__(self) -> int: ...

    def __getitem__(self, places: Indices, /) -> Vectors: ...


def nearest(probes: Lines, targets: Lines, floor: float, owners: Indices | None = None, run: int = 1) -> Indices:
    """Rows of (probe, target) whose cosine is at least `floor`: each probe's best match in a random-projection forest.

    With `owners`, a probe never matches the target, or the `run` of targets, that was made from the same thing.
    The cost grows as n log n, however many of the vectors are equal.
    """
    best = np.full(len(probes), floor, np.float32)
    match = np.full(len(probes), -1)
    for leaf, held in _forest(probes, targets):
        for asking in in_pieces(leaf, AT_ONCE):
            cosines = probes[asking] @ targets[held].T
            if owners is not None:
                cosines[owners[asking, None] == held // run] = -1
            column = cosines.argmax(axis=1)
            cosine = cosines[np.arange(len(asking)), column]
            better = cosine >= best[asking]
            best[asking[better]], match[asking[better]] = cosine[better], held[column[better]]
    found = np.flatnonzero(match >= 0)
    return np.column_stack([found, match[found]])


def shortlists(probes: Vectors, targets: Vectors, count: int, before: Indices) -> list[list[int]]:
    """For each probe, the `count` closest by distance of the targets whose index is under its `before`."""
    found: list[dict[int, float]] = [{} for _ in probes]
    lengths = np.square(targets).sum(axis=1)
    for leaf, held in _forest(probes, targets):
        for asking in in_pieces(leaf, AT_ONCE):
            # Squared, and less the probe's own length, which changes no order.
            distances = lengths[held] - 2 * probes[asking] @ targets[held].T
            distances[held >= before[asking, None]] = np.inf
            for probe, row in zip(asking, distances, strict=True):
                closest = row.argsort()[:count]
                found[probe].update((int(held[i]), row[i]) for i in closest if row[i] < np.inf)
    return [sorted(distance, key=distance.__getitem__)[:count] for distance in found]


def _forest(probes: Lines, targets: Lines) -> Iterator[tuple[Indices, Indices]]:
    if len(targets) <= 4 * LEAF:  # one leaf costs less than the trees would, and misses nothing
        yield np.arange(len(probes)), np.arange(len(targets))
        return
    rng = np.random.default_rng(0)
    for _ in range(TREES):
        yield from _leaves(probes, targets, rng)


def _leaves(probes: Lines, targets: Lines, rng: np.random.Generator) -> Iterator[tuple[Indices, Indices]]:
    """Halve the targets along random directions until a leaf is small, and send each probe down with them."""
    depth = int(np.ceil(np.log2(len(targets) / LEAF)))
    directions = rng.standard_normal((depth, targets[np.arange(1)].size), np.float32)
    target_sides = _along(directions, targets)
    probe_sides = target_sides if probes is targets else _along(directions, probes)
    stack = [(np.arange(len(probes)), np.arange(len(targets)), 0)]
    while stack:
        asking, held, level = stack.pop()
        if not len(asking) or not len(held):
            continue
        if level == depth:
            yield asking, held
            continue
        half = len(held) // 2
        held = held[np.argpartition(target_sides[level, held], half)]
        low = probe_sides[level, asking] < target_sides[level, held[half]]
        stack += [(asking[low], held[:half], level + 1), (asking[~low], held[half:], level + 1)]


def _along(directions: Vectors, vectors: Lines) -> Vectors:
    sides = np.empty((len(directions), len(vectors)), np.float32)
    for some in in_pieces(np.arange(len(vectors)), AT_ONCE):
        sides[:, some] = directions @ vectors[some].T
    return sides


def first_of_group(count: int, pairs: Indices) -> Indices:
    """For each of `count` things, the lowest index among those that `pairs` connect it to."""
    if not len(pairs):
        return np.arange(count)
    from scipy.sparse import coo_array, csgraph  # a third of a second, which most pushes do not need

    graph = coo_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    _, labels = csgraph.connected_components(graph, directed=False)
    return np.unique(labels, return_index=True)[1][labels]
