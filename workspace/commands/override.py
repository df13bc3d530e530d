"""`override`: the lead keeps rows, drops them or sends them to review, and can undo that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import get_args

from workspace import limits
from workspace.commands.opening import changing, open_dataset
from workspace.errors import InputError, counted
from workspace.home import HomePath
from workspace.home.dataset import Dataset
from workspace.judging.conditions import Where, parse
from workspace.judging.fates import Fates, assess
from workspace.judging.row_filter import RowFilter, RowFinder
from workspace.judging.votes import stored_overrides
from workspace.model import Mask, Progress, Store, silent
from workspace.model.votes import Decision, Override
from workspace.stores import open_store
from workspace.sync.review import fill_review

DONE = {"keep": "Kept {}", "drop": "Dropped {}", "review": "Sent {} to review", "clear": "Cleared the override of {}"}


@dataclass
class OverrideResult:
    decision: Decision
    items: int
    # Give it to `undo_override`.
    number: int
    # What had become of those items: the reasons for which they were dropped, or "kept".
    before: Counter[str] = field(default_factory=Counter)
    # The items of a filter that were left as they are, by cause.
    refused: Counter[str] = field(default_factory=Counter)
    is_undone: bool = False

    def in_words(self) -> list[str]:
        done = DONE[self.decision].format(counted(self.items, "item"))
        if self.is_undone:
            return [f"Undone: {done[0].lower()}{done[1:]}."]
        before = ", ".join(f"{count:,} {fate}" for fate, count in self.before.most_common())
        left = [f"Not changed: {counted(count, 'item')}. For each, {why}." for why, count in self.refused.items()]
        return [f"{done}. Before: {before}.", *left]


def override(
    name: str,
    *item_ids: str,
    decision: Decision,
    note: str = "",
    fate: str = "",
    reason: str = "",
    where: Where = (),
    text: str = "",
    home: HomePath = None,
    progress: Progress = silent,
) -> OverrideResult:
    """Decide on the items that are named, or on all that match `fate`, `reason`, `where` and `text`.

    The decision is "keep", "drop", "review", or "clear" to end an earlier one.
    """
    dataset = open_dataset(name, home, progress)
    store = open_store(dataset)
    fates = assess(dataset, store, progress)
    wanted = RowFilter(fate, reason, list(map(str, parse(where))), text)
    result = decide(RowFinder(fates, store), item_ids, wanted, decision, note)
    follow_in_review(fates, with_present_overrides(fates, store), store, progress)
    return result


def undo_override(
    name: str, number: int | None = None, *, home: HomePath = None, progress: Progress = silent
) -> OverrideResult:
    """Take back the latest override, or the one with this number. What was in force before it holds again."""
    dataset = open_dataset(name, home, progress)
    store = open_store(dataset)
    fates = assess(dataset, store, progress)
    result = undo(fates, number)
    follow_in_review(fates, with_present_overrides(fates, store), store, progress)
    return result


def decide(
    finder: RowFinder, item_ids: Sequence[str], wanted: RowFilter, decision: Decision, note: str, by: str = ""
) -> OverrideResult:
    fates, items = finder.fates, finder.fates.dataset.items
    _refuse_unclear(item_ids, wanted, decision, note)
    chosen = _named(fates.dataset, item_ids) if item_ids else finder.items(wanted)
    obstacles = fates.overrides.obstacles(decision, fates.before_overrides, fates.verdicts.outcomes)
    blocked = chosen & obstacles.where(bool)
    if item_ids and blocked.any():
        first = int(blocked.argmax())
        raise InputError(f"Nothing was changed. For the item {items.ids[first]}, {obstacles[first]}.")
    chosen &= ~blocked
    refused = obstacles.take(blocked).counts()
    _refuse_pointless(int(chosen.sum()), decision, refused)
    before = fates.outcomes.map(lambda outcome: outcome.reason or "kept").take(chosen).counts()
    now = datetime.now(UTC).replace(tzinfo=None)
    made = Override(decision, items.ids_of(chosen), bool(item_ids), now, by, note.strip())
    return OverrideResult(decision, len(made.item_ids), fates.dataset.overrides.add(made), before, refused)


def undo(fates: Fates, number: int | None) -> OverrideResult:
    made = [override for override in fates.votes.overrides if number in (None, override.number)]
    if not made:
        which = "no override" if number is None else f"no override number {number}"
        raise InputError(f"{fates.dataset.name} has {which} to undo.")
    fates.dataset.overrides.undo(made[-1].number)
    return OverrideResult(made[-1].decision, len(made[-1].item_ids), made[-1].number, is_undone=True)


def with_present_overrides(before: Fates, store: Store) -> Fates:
    return before.with_overrides(stored_overrides(before.dataset, store))


def follow_in_review(before: Fates, after: Fates, store: Store, progress: Progress) -> None:
    """Give the review dataset the items that an override sent there, and take out those that it settled."""
    dataset, has_changed = after.dataset, after.awaiting_review != before.awaiting_review
    if (has_changed & after.overrides.sent_to_review).any() or (has_changed.any() and dataset.manifest.review):
        with changing(dataset.name, dataset.home.path, progress) as present:
            fill_review(after if present.manifest == dataset.manifest else assess(present, store, progress), store)


def _named(dataset: Dataset, item_ids: Sequence[str]) -> Mask:
    if unknown := [item_id for item_id in item_ids if item_id not in dataset.items.position]:
        raise InputError(
            f"Nothing was changed: {dataset.name} has no item {unknown[0]!r}. Give an item_id, as an export and its "
            f"dropped/ have them. To go by a column of your own, use --where, as in --where id={unknown[0][:40]}."
        )
    return dataset.items.mask(item_ids)


def _refuse_unclear(item_ids: Sequence[str], wanted: RowFilter, decision: str, note: str) -> None:
    if decision not in get_args(Decision):
        raise InputError(f"The decision must be one of {', '.join(get_args(Decision))}.")
    if bool(item_ids) != wanted.is_empty:
        raise InputError("Name the items, or else choose them with --fate, --reason, --where or --text, but not both.")
    if len(note) > limits.NOTE_CHARACTERS_OF_OVERRIDE:
        raise InputError(f"A note can have at most {limits.NOTE_CHARACTERS_OF_OVERRIDE:,} characters.")


def _refuse_pointless(count: int, decision: Decision, refused: Counter[str]) -> None:
    if not count and refused:
        raise InputError(f"Nothing was changed. For each item that matches, {' or '.join(refused)}.")
    if not count:
        raise InputError("Nothing was changed: no item matches.")
    if decision == "review" and count > limits.ITEMS_SENT_TO_REVIEW:
        raise InputError(
            f"{counted(count, 'item')} match, and at most {limits.ITEMS_SENT_TO_REVIEW:,} can be sent to review at "
            "once. Narrow the filter, or give the slice to someone with `workspace assign`."
        )
