"""A logistic regression that starts from stated weights, and leaves them only as far as the answers justify."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workspace.judging.newton import newton_step
from workspace.memory import release_unused
from workspace.model import Positions

Numbers = NDArray[np.float64]

# The log odds of an error where nothing else is known, and their standard deviation among datasets.
BASE, BASE_SPREAD = -1.4, 1.5
WIDEST_SPREAD = 4.0
MOST_STEPS, ROUNDS = 50, 12
LEAST_GAIN = 1e-7  # in the log likelihood


@dataclass(frozen=True)
class Clue:
    """Something known of every item, which adds `values` times a weight to the log odds that it is wrong.

    With `codes`, which can be hashes, each has a weight of its own, and several lines of them share those weights.
    """

    cause: str  # what to say of an item whose risk it raises
    values: Numbers
    codes: NDArray[Any] | None = None
    weight: float = 0.0
    spread: float = 0.0  # how far from `weight` the right one may well be, before any answer shows more

    def compact(self) -> "Clue":
        """In half the memory or, if it is the same for every item, in none. All clues are held at once."""
        if self.values.min() == self.values.max():
            return replace(self, values=np.broadcast_to(self.values.min(), self.values.shape))
        return replace(self, values=self.values.astype(np.float32))

    def stated(self, wanted: Positions | slice = slice(None)) -> Numbers:
        """What it adds before anything is learned."""
        return self.weight * np.atleast_2d(self.values)[:, wanted].sum(axis=0, dtype=float)

    def lines(self, wanted: Positions) -> tuple[Numbers, Positions]:
        values = np.atleast_2d(self.values)[:, wanted].astype(float)
        return values, np.zeros(values.shape, np.int64) if self.codes is None else np.atleast_2d(self.codes)[:, wanted]


def effects(clues: Iterable[Clue], known: Positions, wrong: Numbers) -> tuple[float, Iterator[tuple[str, Numbers]]]:
    """The base log odds, and each clue's cause with what it adds. `wrong` is from 0 to 1 for each known item."""
    if not len(known):
        return BASE, ((clue.cause, clue.stated()) for clue in clues if clue.weight)
    clues = [clue.compact() for clue in clues]
    release_unused()
    offset = BASE + sum((clue.stated(known) for clue in clues), np.zeros(len(known)))
    blocks = [_Block(clue, known) for clue in clues]
    level = _Block(Clue("", np.ones(len(known))), np.arange(len(known)))
    ((shift,),) = _fit([level], [BASE_SPREAD], offset, wrong)
    chance = to_chance(offset + shift)
    spreads = [max(b.clue.spread, b.spread_shown(wrong, chance, rivals=len(blocks))) for b in blocks]
    (shift,), *weights = _fit([level, *blocks], [BASE_SPREAD, *spreads], offset, wrong)
    return BASE + shift, _added(deque(zip(blocks, weights, strict=True)))


def to_chance(log_odds: Numbers) -> Numbers:
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))


class _Block:
    """A clue's columns for the known items: one for each code that they have."""

    def __init__(self, clue: Clue, known: Positions) -> None:
        self.clue = clue
        self._values, codes = clue.lines(known)
        self.codes, columns = np.unique(codes, return_inverse=True)
        self._columns = columns.reshape(codes.shape)

    def times(self, weights: Numbers) -> Numbers:
        return (self._values * weights[self._columns]).sum(axis=0)

    def sums(self, by_item: Numbers, power: int = 1) -> Numbers:
        return np.bincount(self._columns.ravel(), (self._values**power * by_item).ravel()).astype(float)

    def spread_shown(self, wrong: Numbers, chance: Numbers, rivals: int) -> float:
        """How large its weights must be, by what its score test shows beyond the luckiest of so many rivals."""
        scores, information = self.sums(wrong - chance), self.sums(chance * (1 - chance), power=2)
        size, luck = float(information @ information), 2 * math.log(rivals) + 1
        noise = information
        if self.clue.weight:
            # Its own weight makes long odds, and one answer against those is a large score but no pattern.
            noise = np.maximum(information, self.sums((wrong - chance) ** 2, power=2))
        by_chance = noise.sum() + math.sqrt(noise @ noise * luck) + noise.max() * luck
        return min(math.sqrt(max(scores @ scores - by_chance, 0) / max(size, 1e-12)), WIDEST_SPREAD)

    def spread_over_all(self, weights: Numbers) -> Numbers:
        """What these weights add for every item. A code that no known item has adds nothing."""
        values = np.atleast_2d(self.clue.values)
        if self.clue.codes is None:
            return weights[0] * values.sum(axis=0, dtype=float)
        added = np.zeros(values.shape[1])
        for line, codes in zip(values, np.atleast_2d(self.clue.codes), strict=True):
            places = np.searchsorted(self.codes[:-1], codes)
            added += line * weights[places] * (self.codes[places] == codes)
        return added


class _Design:
    """The blocks side by side, with each weight measured in the spreads of its prior."""

    def __init__(self, blocks: list[_Block], spreads: list[float]) -> None:
        widths = [len(block.codes) for block in blocks]
        self._blocks = blocks
        self._bounds = np.cumsum(widths)[:-1]
        self._scales = np.repeat(spreads, widths)
        self.width = sum(widths)

    def weights(self, standard: Numbers) -> list[Numbers]:
        return np.split(standard * self._scales, self._bounds)

    def times(self, standard: Numbers) -> Numbers:
        return np.sum([b.times(some) for b, some in zip(self._blocks, self.weights(standard), strict=True)], axis=0)

    def sums(self, by_item: Numbers, power: int = 1) -> Numbers:
        return np.concatenate([block.sums(by_item, power) for block in self._blocks]) * self._scales**power

    def curvature_times(self, curvature: Numbers, direction: Numbers) -> Numbers:
        return self.sums(curvature * self.times(direction)) + direction


def _added(learned: deque[tuple[_Block, Numbers]]) -> Iterator[tuple[str, Numbers]]:
    """Each clue is let go once its effect is known."""
    while learned:
        block, weights = learned.popleft()
        yield block.clue.cause, block.clue.stated() + block.spread_over_all(weights)


def _fit(blocks: list[_Block], spreads: list[float], offset: Numbers, wrong: Numbers) -> list[Numbers]:
    """The likeliest weights of each block, under a normal prior of that spread."""
    design = _Design(blocks, spreads)

    def loss(standard: Numbers) -> float:
        log_odds = offset + design.times(standard)
        return float(np.logaddexp(0, log_odds).sum() - wrong @ log_odds + standard @ standard / 2)

    standard = np.zeros(design.width)
    for _ in range(MOST_STEPS):
        chance = to_chance(offset + design.times(standard))
        slope, curvature = design.sums(wrong - chance) - standard, chance * (1 - chance)
        diagonal = design.sums(curvature, power=2) + 1
        step = newton_step(partial(design.curvature_times, curvature), slope, diagonal, ROUNDS)
        if slope @ step < LEAST_GAIN:
            break
        so_far = loss(standard)
        while loss(standard + step) > so_far:
            step /= 2
        standard += step
    return design.weights(standard)
