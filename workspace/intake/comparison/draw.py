"""Choosing which players meet on which instruction, evenly over pairs, players and categories."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, zip_longest
from typing import NamedTuple

import numpy as np
import xxhash


class Meeting(NamedTuple):
    """A battle: an instruction's id, and two players in alphabetical order."""

    instruction: str
    first: str
    second: str


class Slot(NamedTuple):
    """An instruction, and the players that have an answer to it."""

    instruction: str
    category: str
    players: frozenset[str]
    # Those of them whose answers came after the earlier battles were drawn.
    newcomers: frozenset[str] = frozenset()


def draw(slots: Sequence[Slot], earlier: Sequence[Meeting], per_item: int) -> list[Meeting]:
    """The battles to add to the earlier ones, so that each instruction has `per_item` where it has the players.

    Newcomers first catch up: their pairs get as many battles as any pair has, up to `per_item` on an instruction.
    """
    tally = _Tally(slots, earlier)
    order, drawn, level = _by_turns(slots), [], int(tally.of_pairs.max(initial=0))
    for round_ in range(1, per_item + 1):
        for slot in order:
            for newcomer in sorted(slot.newcomers):
                if tally.battles_of(slot, newcomer) < round_:
                    drawn += tally.add_fairest(slot, tally.has(newcomer) & (tally.of_pairs < level))
        if not any(slot.newcomers for slot in slots) or round_ >= len(tally.players):
            break
    for round_ in range(1, min(per_item, len(tally.pairs)) + 1):
        for slot in order:
            if len(tally.met[slot.instruction]) < round_:
                drawn += tally.add_fairest(slot)
    return drawn


def _by_turns(slots: Iterable[Slot]) -> list[Slot]:
    """Shuffled, with the categories taking turns, so that the first so many battles are a fair sample too."""
    by_category = defaultdict(list)
    for slot in sorted(slots, key=lambda slot: xxhash.xxh3_64_intdigest(slot.instruction.encode())):
        by_category[slot.category].append(slot)
    return [slot for turn in zip_longest(*by_category.values()) for slot in turn if slot]


class _Tally:
    """How often each pair has met: in all, in each category and on each instruction."""

    def __init__(self, slots: Sequence[Slot], earlier: Sequence[Meeting]) -> None:
        self.players = sorted({player for slot in slots for player in slot.players})
        self.pairs = list(combinations(self.players, 2))
        # A line for each pair, with a 1 for each of its players.
        self._members = np.array([[p in pair for p in self.players] for pair in self.pairs], float)
        self.of_pairs = np.zeros(len(self.pairs))
        self._of_categories: Mapping[str, np.ndarray] = defaultdict(lambda: np.zeros(len(self.pairs)))
        self.met: dict[str, list[int]] = defaultdict(list)
        by_id, numbers = {slot.instruction: slot for slot in slots}, {pair: n for n, pair in enumerate(self.pairs)}
        for instruction, first, second in earlier:
            if instruction in by_id and (first, second) in numbers:
                self._add(by_id[instruction], numbers[first, second])

    def has(self, player: str) -> np.ndarray:
        return self._members[:, self.players.index(player)] > 0

    def battles_of(self, slot: Slot, player: str) -> int:
        return sum(player in self.pairs[number] for number in self.met[slot.instruction])

    def add_fairest(self, slot: Slot, allowed: np.ndarray | bool = True) -> list[Meeting]:
        """The battle that evens the counts out most, if the slot has room for any."""
        if not self.pairs:
            return []
        here = np.zeros(len(self.pairs))
        here[self.met[slot.instruction]] = 1
        can_meet = (self._members @ [player in slot.players for player in self.players] == 2) & (here == 0) & allowed
        if not can_meet.any():
            return []
        counts = self.of_pairs + 2 * self._of_categories[slot.category]
        load = counts + self._members @ ((counts + here) @ self._members)
        number = int(np.where(can_meet, load, np.inf).argmin())
        self._add(slot, number)
        return [Meeting(slot.instruction, *self.pairs[number])]

    def _add(self, slot: Slot, number: int) -> None:
        self.of_pairs[number] += 1
        self._of_categories[slot.category][number] += 1
        self.met[slot.instruction].append(number)
