"""How much an answer has in common with the other answers to its prompt. A poor answer tends to stand alone.

No label enters it, so it can show an error that the source makes every time, which the preference model would learn.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from workspace.judging import text_features


def agreement(pairs: Sequence[list[str]], prompts: Sequence[int]) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """For each pair: by how much A is closer than B to the prompt's other answers, and how many of those there are."""
    distinct: dict[tuple[int, str], int] = {}
    sides = [
        [distinct.setdefault((p, text), len(distinct)) for text in pair] for pair, p in zip(pairs, prompts, strict=True)
    ]
    a, b = np.array(sides).T
    groups = np.unique([prompt for prompt, _ in distinct], return_inverse=True)[1]
    words, _ = text_features.words([text for _, text in distinct])
    lines = np.repeat(np.arange(len(distinct)), np.diff(words.indptr))
    cells = np.unique(groups[lines] * text_features.HASHED + words.indices, return_inverse=True)[1]
    in_others = np.bincount(cells, words.data)[cells] - words.data
    # Summed cosines with every other answer. That of the two with each other is in both sums, and cancels.
    closeness = np.bincount(lines, words.data * in_others, len(distinct))
    peers = np.maximum(np.bincount(groups)[groups[a]] - 2, 0)
    return (closeness[a] - closeness[b]) / np.maximum(peers, 1), peers
