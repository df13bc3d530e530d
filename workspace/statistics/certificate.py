"""The largest selection whose unread rows are at most so wrong, by Learn then Test (Angelopoulos and others, 2021).

Selections are tested from a start upward, until one fails. The start is chosen without the answers that do the testing,
so the whole sequence costs the confidence of one test. Keeping everything is a second start, with a share of the doubt,
since the risk may tell nothing.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from workspace.errors import InputError, counted
from workspace.judging.selection import Selection
from workspace.signals.stored import TEACHING_ONE_IN
from workspace.statistics.intervals import exact_high
from workspace.statistics.sample import Sample, Tally

# Together 5%.
DOUBT_OF_SEQUENCE, DOUBT_OF_WHOLE = 0.04, 0.01
STEPS, STEPS_BETWEEN_STARTS = 100, 5
GROWTHS = np.geomspace(1.1, 2000, 80)
HELD_OUT_SHARE = 1 - 1 / TEACHING_ONE_IN


@dataclass(frozen=True)
class Certificate:
    """With 95% confidence, at most `max_error` of the unread ones among so many rows are wrong."""

    rows: int
    max_error: float
    # The held-out answers on rows like those.
    checked: int


class Certifier:
    def __init__(self, sample: Sample, selection: Selection) -> None:
        self._sample, self._selection, self._pool = sample, selection, selection.pool
        read, unread = int(self._pool.read.sum()), int(self._pool.unread.sum())
        pinned = int(self._pool.pinned.sum())
        self._sizes = sorted({read + max(math.ceil(unread * step / STEPS), pinned) for step in range(1, STEPS + 1)})
        self._starts = self._sizes[::-STEPS_BETWEEN_STARTS]
        self._tally = cache(self._tally_at)
        self._start = min(self._starts, key=self._expected_high)

    def certify(self, max_error: float) -> Certificate | None:
        rows = self._pool.size
        if self._pool.unread.any() and self._tally(rows).high(DOUBT_OF_WHOLE) > max_error:
            rows = 0
            for size in self._sizes[self._sizes.index(self._start) :]:
                if self._tally(size).high(DOUBT_OF_SEQUENCE) > max_error:
                    break
                rows = size
        return Certificate(rows, max_error, self._tally(rows).checked) if rows else None

    def best(self) -> Certificate | None:
        """That for the lowest error which can be certified."""
        lowest = min(
            self._tally(self._start).high(DOUBT_OF_SEQUENCE), self._tally(self._pool.size).high(DOUBT_OF_WHOLE)
        )
        return self.certify(math.ceil(lowest * 1000) / 1000) if lowest < 0.999 else None

    def refusal(self, max_error: float) -> InputError:
        name, whole = self._pool.fates.dataset.name, self._tally(self._pool.size)
        start = f"--max-error {max_error:g} cannot be certified"
        if whole.is_outdated:
            return InputError(
                f"{start}: {counted(whole.latecomers, 'row')} came after the audit, which says nothing of them. "
                f"Run `workspace audit {name} --size N` again, and have its new items answered."
            )
        answered, best = int(self._sample.blind.sum()), self.best()
        if best is None:
            return too_few_answers(name, max_error, answered)
        possible = f"The lowest that can is --max-error {best.max_error:g}, which keeps {counted(best.rows, 'row')}."
        growth, unread = self._growth_needed(max_error), int(self._pool.unread.sum())
        if growth and answered * (growth - 1) <= unread:
            return InputError(
                f"{start} from {counted(answered, 'audit answer')}. {possible} It takes about "
                f"{_roughly(answered * (growth - 1)):,} more answers: run `workspace audit {name}` with a --size "
                f"{growth:.1f} times what has been answered."
            )
        rate = min((self._tally(size).rate for size in self._starts if self._is_telling(size)), default=whole.rate)
        outlook = "more answers are unlikely to change that"
        if rate < max_error:
            outlook = f"it would take more answers than the {unread:,} rows that are unread"
        return InputError(
            f"{start}, and {outlook}: the least risky rows are about {rate:.1%} wrong. {possible} To tell rows apart "
            "better, add a score with `workspace signal` or a judge with `workspace suggest`."
        )

    def _tally_at(self, rows: int) -> Tally:
        return self._sample.of_unread(self._selection.reach(rows), self._pool.unread, by_risk=True)

    def _expected_high(self, rows: int) -> float:
        """The bound that the risk itself expects. It looks at how many held-out answers there are, and not at what."""
        tally, unread = self._tally(rows), self._selection.reach(rows) & self._pool.unread
        if not tally.is_enough or not unread.any():
            return 1.0
        expected = float(self._pool.fates.forecast.chances[unread].mean())
        return exact_high(expected, tally.planned_size, DOUBT_OF_SEQUENCE) + tally.unseen

    def _is_telling(self, rows: int) -> bool:
        """The best of many small samples would promise too much."""
        return self._tally(rows).is_enough and (rows >= self._start or rows >= self._pool.size / 3)

    def _growth_needed(self, max_error: float) -> float | None:
        """By how much the audit must grow, if further answers are like those so far."""
        tallies = [self._tally(size) for size in self._starts if self._is_telling(size)]
        for growth in GROWTHS.tolist():
            if any(tally.high(DOUBT_OF_SEQUENCE, growth) <= max_error for tally in tallies):
                return growth
        return None


def too_few_answers(name: str, max_error: float, answered: int) -> InputError:
    sizes = (size for size in np.geomspace(10, 1e7, 300).tolist())
    needed = next((size for size in sizes if exact_high(max_error / 2, size, DOUBT_OF_SEQUENCE) <= max_error), 1e7)
    more = max(needed / HELD_OUT_SHARE - answered, 10)
    return InputError(
        f"--max-error {max_error:g} cannot be certified, and nor can anything else: the audit has "
        f"{counted(answered, 'answer')}, and needs some in every origin of these rows. If half that share is wrong, it "
        f"takes about {_roughly(more):,} more answers on them. Run `workspace audit {name} --size N`, and have it "
        "answered."
    )


def _roughly(number: float) -> int:
    return max(int(float(f"{number:.2g}")), 1)
