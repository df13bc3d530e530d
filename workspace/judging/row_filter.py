"""Choosing rows by their fate, their reason, conditions and words. The lead's page and `override` share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workspace.embedded import text_search
from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home.ids import NO_ITEM
from workspace.judging import conditions
from workspace.judging.fates import Fates
from workspace.judging.findings import meanings
from workspace.judging.row_fates import FURTHER, KEPT, RowFates
from workspace.model import Mask, Positions, Store

# What a row's fate can be called, besides the reviews that a kept row can have.
FATES = ("kept", "dropped", "unreviewed", "confirmed", "corrected", "flagged", "overridden", "in-review", "noted")


@dataclass(frozen=True)
class RowFilter:
    """All that is given must hold."""

    fate: str = ""
    reason: str = ""
    where: Sequence[str] = ()
    text: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.fate or self.reason or self.where or self.text)


class RowFinder:
    """The rows of a dataset, with their fates in the cleaned export."""

    def __init__(self, fates: Fates, store: Store) -> None:
        self.fates, self._store = fates, store
        self.reasons = RowFates(fates, "cleaned", fates.select(None))
        self.positions = fates.dataset.rows.positions

    def rows(self, wanted: RowFilter) -> Mask:
        """Further rows of an item are left out, unless their reason is the one that is asked for."""
        reasons = self.reasons.reasons
        if wanted.reason:
            self._refuse_unknown(wanted.reason)
            rows = reasons.where(wanted.reason.__eq__)
        else:
            rows = reasons.where(lambda reason: reason not in FURTHER)
        if wanted.fate in ("kept", "dropped"):
            rows &= reasons.where(KEPT.__eq__) == (wanted.fate == "kept")
        elif wanted.fate:
            rows &= self._rows_of(self._with_fate(wanted.fate))
        if parsed := conditions.parse(wanted.where):
            rows &= self._rows_of(conditions.select(self.fates.keys, parsed))
        if wanted.text.strip():
            rows &= self._rows_of(self._with_words(wanted.text))
        return rows

    def items(self, wanted: RowFilter) -> Mask:
        """The items whose own fate is that of such a row."""
        return self.rows(wanted)[self.fates.dataset.items.first_rows]

    @cached_property
    def positions_by_key(self) -> Positions:
        """The item of each key in the search index."""
        store, position = self._local_store(), self.fates.dataset.items.position
        item_ids = text_search.item_ids(store.db, str(store.locate()))
        positions = np.full(max(item_ids, default=0) + 2, NO_ITEM)
        positions[list(item_ids)] = position.find(list(item_ids.values()))
        return positions

    def _with_fate(self, fate: str) -> Mask:
        fates, items = self.fates, self.fates.dataset.items
        match fate:
            case "unreviewed" | "confirmed" | "corrected":
                return self.reasons.kept_items & fates.outcomes.where(lambda outcome: outcome.review == fate)
            case "flagged":
                return self.reasons.kept_items & items.mask(fates.findings.by_item)
            case "overridden":
                return fates.overrides.of("keep") | fates.overrides.of("drop")
            case "in-review":
                return fates.awaiting_review
            case "noted":
                return items.mask(fates.votes.notes)
        raise InputError(f"{fate!r} is not a fate. Use one of: {', '.join(FATES)}.")

    def _with_words(self, words: str) -> Mask:
        store = self._local_store()
        found = self.positions_by_key.take(text_search.matching(store.db, str(store.locate()), words), mode="clip")
        mask = np.zeros(len(self.fates.dataset.items), bool)
        mask[found[found != NO_ITEM]] = True
        return mask

    def _rows_of(self, items: Mask) -> Mask:
        return np.append(items, False)[self.positions]  # NO_ITEM is the last

    def _local_store(self) -> LocalStore:
        if not isinstance(self._store, LocalStore):
            raise InputError(f"{self.fates.dataset.name} is on another server, so use --where in place of --text.")
        return self._store

    def _refuse_unknown(self, reason: str) -> None:
        if reason not in meanings(self.fates.dataset.settings):
            present = ", ".join(sorted(filter(None, self.reasons.reasons.counts()))) or "none"
            raise InputError(f"{reason!r} is not a reason. Those of {self.fates.dataset.name} are: {present}.")
