"""A value for each of many items or rows, held as codes into a list of values.

Most columns have few distinct values. Plain Python then runs once for each value, and NumPy spreads the result.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
U = TypeVar("U")
H = TypeVar("H", bound=Hashable)

Mask = NDArray[np.bool_]
Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Column(Generic[T]):
    codes: NDArray[np.signedinteger[Any]]  # of 32 bits where they are made here, which halves a column
    values: list[T]

    @staticmethod
    def filled(size: int, value: U) -> "Column[U]":
        return Column(np.zeros(size, np.int32), [value])

    @staticmethod
    def of(values: Iterable[H]) -> "Column[H]":
        numbers: dict[H, int] = {}
        codes = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int32)
        return Column(codes, list(numbers))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int) -> T:
        return self.values[self.codes[position]]

    def to_list(self) -> list[T]:
        return [self.values[code] for code in self.codes.tolist()]

    def each(self) -> Iterator[T]:
        """The same without a list of them all."""
        return map(self.values.__getitem__, self.codes)

    def take(self, wanted: Positions | Mask) -> "Column[T]":
        return Column(self.codes[wanted], self.values)

    def map(self, function: Callable[[T], U]) -> "Column[U]":
        return Column(self.codes, [function(value) for value in self.values])

    def where(self, test: Callable[[T], object]) -> Mask:
        passes = np.array([bool(test(value)) for value in self.values], bool)
        return passes[self.codes]

    def numbers(self, function: Callable[[T], float]) -> NDArray[np.float64]:
        return np.array([function(value) for value in self.values], np.float64)[self.codes]

    def beside(self, other: "Column[U]") -> "Column[tuple[T, U]]":
        """The two columns' values as pairs."""
        width = len(other.values)
        pairs, codes = distinct(self.codes.astype(np.int64) * width + other.codes)
        return Column(codes, [(self.values[pair // width], other.values[pair % width]) for pair in pairs.tolist()])

    def replacing(self, changes: Mapping[int, T]) -> "Column[T]":
        """A copy with other values at some positions."""
        codes = self.codes.copy()
        codes[list(changes)] = len(self.values) + np.arange(len(changes))
        return Column(codes, [*self.values, *changes.values()])

    def setting(self, mask: Mask, value: T) -> "Column[T]":
        """A copy with one value wherever the mask is true."""
        return Column(np.where(mask, len(self.values), self.codes), [*self.values, value])

    def combining(self, mask: Mask, function: Callable[..., T], *others: "Column[Any]") -> "Column[T]":
        """A copy that has, wherever the mask is true, a function of its value and those of the other columns."""
        if not mask.any():
            return self
        cases: Column[tuple[Any, ...]] = self.take(mask).map(lambda value: (value,))
        for other in others:
            cases = cases.beside(other.take(mask)).map(lambda pair: (*pair[0], pair[1]))
        present, places = distinct(cases.codes)
        codes = self.codes.copy()
        codes[mask] = len(self.values) + places
        return Column(codes, [*self.values, *(function(*cases.values[code]) for code in present.tolist())])

    def groups(self: "Column[H]", positions: Positions) -> dict[H, Positions]:
        """For each value, in the order of their first places, those of `positions` that stand beside it."""
        numbers = {value: number for number, value in enumerate(self.counts())}
        codes = np.array([numbers.get(value, -1) for value in self.values], np.int64)[self.codes]
        ends = np.cumsum(np.bincount(codes))
        return dict(zip(numbers, np.split(positions[np.argsort(codes, kind="stable")], ends), strict=False))

    def counts(self: "Column[H]") -> Counter[H]:
        """How often each value occurs, in the order of their first places."""
        times, first = np.bincount(self.codes), np.full(len(self.values), len(self))
        np.minimum.at(first, self.codes, np.arange(len(self)))
        present = np.flatnonzero(times)
        counts: Counter[H] = Counter()
        for code in present[np.argsort(first[present])].tolist():
            counts[self.values[code]] += int(times[code])
        return counts


def distinct(numbers: NDArray[Any]) -> tuple[Positions, NDArray[np.int32]]:
    """The different whole numbers, and each one's place among those. Small ones are counted, which spares a sort."""
    if numbers.max(initial=0) > len(numbers):
        present, places = np.unique(numbers, return_inverse=True)
        return present, places.astype(np.int32)
    occurs = np.bincount(numbers) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[numbers]


def in_pieces(positions: Positions, size: int) -> Iterator[Positions]:
    return (positions[start : start + size] for start in range(0, len(positions), size))
