"""Running a network on texts that are packed end to end into rows.

OpenVINO copies nothing between its integer kernels only when every shape is fixed, so rows have one of two lengths.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from workspace.enrich.bert_graph import Floats, Network, compiled
from workspace.workers import threads

Tokens = list[int]

SHORT_ROW = 128  # holds most texts. Attention costs the square of a row's length
ROWS_AHEAD = 8


class PackedModel:
    """`graph` makes the network's graph for rows of some length."""

    def __init__(self, network: Network, graph: Callable[[int], Any], precision: str) -> None:
        self._network = network
        self._compiled = cache(lambda length: compiled(graph(length), precision))

    def vectors(self, texts: Sequence[Tokens]) -> Floats:
        """The mean of each text's tokens, at unit length."""
        sums = np.empty((len(texts), self._network.dimensions), np.float32)
        for row, (embedded,) in self.outputs(texts):
            starts = np.cumsum([0, *(len(texts[number]) for number in row[:-1])])
            sums[row] = np.add.reduceat(embedded, starts)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    def outputs(self, texts: Sequence[Tokens]) -> Iterator[tuple[list[int], list[Floats]]]:
        """For each row: the numbers of its texts, and each of the graph's outputs with a line for each token."""
        for length, rows in packed([len(text) for text in texts], self._network.longest).items():
            model = self._compiled(length)
            jobs = ((row, [texts[number] for number in row]) for row in rows)
            with threads(model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS") * 2) as workers:
                yield from workers.map(partial(self._infer, model, length), jobs, ROWS_AHEAD)

    def _infer(self, model: Any, length: int, texts: list[Tokens]) -> list[Floats]:
        outputs = model.create_infer_request().infer(self._network.inputs(texts, length), share_inputs=True)
        return [output[0, : sum(map(len, texts))] for output in outputs.values()]


def packed(sizes: Sequence[int], longest: int) -> dict[int, list[list[int]]]:
    """The rows of each length. A row takes the largest text that still fits, until none does."""
    rows: dict[int, list[list[int]]] = {}
    left = sorted(range(len(sizes)), key=sizes.__getitem__)
    while left:
        room = SHORT_ROW if sizes[left[-1]] <= SHORT_ROW else longest
        row: list[int] = []
        rows.setdefault(room, []).append(row)
        while fitting := bisect_right(left, room, key=sizes.__getitem__):
            row.append(left.pop(fitting - 1))
            room -= sizes[row[-1]]
    return rows
