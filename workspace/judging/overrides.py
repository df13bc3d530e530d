"""What the lead's overrides do to the outcomes. They outrank people and every rule but a missing or broken image."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from workspace.home.dataset import Dataset
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Column, Labels, Mask, Outcome
from workspace.model.votes import Decision, Override
from workspace.signals import image_faults
from workspace.tasks import task_of

OVERRIDDEN = "overridden"
_WITHDRAWN = "its source no longer has it: push the source with --append"
_NO_WINNER = "it has no winner: send it to review, and choose one there"
_ANSWERED = "you have answered it in the review: change that answer there, under Submitted"
_IMAGE_FAULTS = {
    image_faults.BROKEN.name: "its image is broken: correct the source and push again",
    image_faults.MISSING.name: "its image is missing: push again with --images",
}


class Overrides:
    """The override that is in force on each item."""

    def __init__(self, dataset: Dataset, votes: Votes) -> None:
        self._dataset, self._votes = dataset, votes

    @cached_property
    def in_force(self) -> Column[Override | None]:
        """Each item's latest "keep" or "drop", unless it was cleared. Sending it to review does not end that."""
        return self._latest([override for override in self._votes.overrides if override.decision != "review"])

    @cached_property
    def sent_to_review(self) -> Mask:
        """Those on which the lead has decided nothing else since."""
        return self._latest(self._votes.overrides).where(lambda override: override and override.decision == "review")

    def of(self, decision: Decision) -> Mask:
        return self.in_force.where(lambda override: override and override.decision == decision)

    def _latest(self, overrides: list[Override]) -> Column[Override | None]:
        items = self._dataset.items
        codes = np.zeros(len(items), np.int64)
        for code, override in enumerate(overrides, 1):
            codes[items.positions(override.item_ids)] = 0 if override.decision == "clear" else code
        return Column(codes, [None, *overrides])

    @cached_property
    def _answered_since(self) -> Mask:
        """The items that the lead answered in the review after overriding them."""
        items, later = self._dataset.items, []
        for item_id, final in self._votes.finals.items():
            override = self.in_force[items.position[item_id]] if item_id in items.position else None
            if override and final.at and final.at > override.at:
                later.append(item_id)
        return items.mask(later)

    def applied(self, outcomes: Column[Outcome], by_people: Column[Outcome]) -> Column[Outcome]:
        """`by_people` are the outcomes before any rule."""
        if not self._votes.overrides:
            return outcomes
        dropped = self.of("drop") & ~self._answered_since
        rejected_since = self._answered_since & by_people.where(lambda outcome: outcome.reason)
        kept = self.of("keep") & ~rejected_since & ~self.obstacles("keep", outcomes, by_people).where(bool)
        outcomes = outcomes.combining(kept, _kept, by_people, self._dataset.items.labels, self.in_force)
        return outcomes.combining(dropped, _dropped, self.in_force)

    def obstacles(self, decision: Decision, outcomes: Column[Outcome], by_people: Column[Outcome]) -> Column[str]:
        """For each item, why this cannot be decided of it and what to do instead, or ""."""
        dataset, items = self._dataset, self._dataset.items
        obstacles = Column.filled(len(items), "")
        if decision == "review":
            obstacles = obstacles.setting(items.mask(self._votes.finals), _ANSWERED)
        if decision == "keep" and task_of(dataset).candidates == 2:
            has_no_label = items.labels.where(lambda labels: PREFERENCE not in labels)
            obstacles = obstacles.setting(has_no_label & by_people.where(lambda outcome: outcome.reason), _NO_WINNER)
        if decision == "keep":
            is_dropped = outcomes.where(lambda outcome: outcome.reason)
            for check, why in _IMAGE_FAULTS.items():
                obstacles = obstacles.setting(is_dropped & items.mask(dataset.signals.values(check)), why)
        return obstacles.setting(items.withdrawn, _WITHDRAWN)

    def counts(self, outcomes: Column[Outcome], without: Column[Outcome], kept_items: Mask) -> "OverrideCounts":
        """What they did to an export. `without` are the outcomes that there would be with no override."""
        kept = self.of("keep") & kept_items
        rescued = without.map(lambda outcome: outcome.reason).take(kept).counts()
        rescued.pop("", 0)
        unread = kept & outcomes.where(lambda outcome: outcome.review == "unreviewed")
        return OverrideCounts(int(kept.sum()), int(unread.sum()), rescued)


@dataclass
class OverrideCounts:
    """The rows of an export that the lead's override keeps. Those that it drops are counted under their reason."""

    kept: int = 0
    # Those that were kept as part of a whole filter, and that nobody has read.
    unread: int = 0
    # The reasons for which they would have been dropped.
    rescued: Counter[str] = field(default_factory=Counter)


def _kept(outcome: Outcome, by_people: Outcome, source: Labels, override: Override) -> Outcome:
    """What people corrected stays corrected. What they threw out comes back as the source had it."""
    if by_people.review in ("confirmed", "corrected") and not by_people.reason:
        return by_people
    is_read = override.is_read or outcome.review != "unreviewed"
    return Outcome("confirmed" if is_read else "unreviewed", labels=source if by_people.reason else by_people.labels)


def _dropped(outcome: Outcome, override: Override) -> Outcome:
    detail = f"the lead dropped it: {override.note}" if override.note else "the lead dropped it"
    return replace(outcome, reason=OVERRIDDEN, detail=detail)
