"""What becomes of each row. Exports and reports both count from here, so rows read = rows kept + rows dropped."""

from functools import cached_property
from typing import Literal

import numpy as np

from workspace.home.ids import NO_ITEM
from workspace.judging.fates import WITHDRAWN, Fates
from workspace.judging.votes import ballot_rows
from workspace.model import Column, Mask, Outcome

Subset = Literal["cleaned", "reviewed", "all"]

KEPT, LIKELY_WRONG = "", "likely-wrong"
# The reasons of rows whose item has its fate in an earlier row.
FURTHER = ("duplicate", "merged")
DETAILS = {"filtered": "outside --where", "unreviewed": "nobody has judged it", "withdrawn": WITHDRAWN}


class RowFates:
    """For one subset of one slice: the reason why each row is left out, or KEPT. Only an item's first row can stay."""

    def __init__(self, fates: Fates, subset: Subset, selected: Mask, likely_wrong: Mask | None = None) -> None:
        self._fates = fates
        self._rows, self._items, self._outcomes = fates.dataset.rows, fates.dataset.items, fates.outcomes
        rows, items = self._rows, self._items
        of_items = fates.outcomes.map(lambda outcome: reason_in(subset, outcome)).setting(~selected, "filtered")
        if likely_wrong is not None:
            of_items = of_items.setting(likely_wrong, LIKELY_WRONG)
        self.kept_items = of_items.where(lambda reason: reason == KEPT)

        codes = np.zeros(len(rows), np.int32)
        codes[items.first_rows] = of_items.codes
        is_further, adds_a_vote = np.ones(len(rows), bool), np.zeros(len(rows), bool)
        is_further[items.first_rows] = False
        adds_a_vote[[cast[0] for cast in ballot_rows(fates.dataset)]] = True
        reasons = Column(codes, of_items.values).setting(is_further, "duplicate")
        reasons = reasons.setting(is_further & adds_a_vote, "merged").setting(rows.withdrawn, "withdrawn")
        self.reasons = reasons.setting(rows.positions == NO_ITEM, "invalid")

    def detail(self, row: int) -> str:
        reason, position = self.reasons[row], self._rows.positions[row]
        if reason == "invalid":
            return self._problems[row]
        if reason == "duplicate":
            return self._same_as(row, self._items.first_rows[position])
        if reason == "merged":
            return f"{self._same_as(row, self._items.first_rows[position])}; its vote counts"
        if reason == LIKELY_WRONG:
            return f"risk {self._fates.risks[position]:.3f}: {self._fates.forecast.causes[position]}"
        return DETAILS.get(reason) or self._outcomes[position].detail

    @cached_property
    def _problems(self) -> Column[str]:
        return self._rows.column("problem")

    def _same_as(self, row: int, first: int) -> str:
        rows = self._rows
        same = f"the same item as row {rows.numbers[first]}"
        return same if rows.source[first] == rows.source[row] else f"{same} of {rows.sources[rows.source[first]].label}"


def reason_in(subset: Subset, outcome: Outcome) -> str:
    if subset == "all":
        return KEPT
    if not outcome.reason and subset == "reviewed" and outcome.review == "unreviewed":
        return "unreviewed"
    return outcome.reason
