"""What becomes of each item. Exports, reports and the queue all read it from here."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from workspace.errors import InputError, counted
from workspace.home.dataset import Dataset
from workspace.judging import conditions, opinions, preference, risk
from workspace.judging.findings import Findings, Found
from workspace.judging.keys import Keys, Lookup
from workspace.judging.overrides import Overrides
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes, read_votes
from workspace.model import Column, Mask, Outcome, Progress, Review, Store, silent
from workspace.model.votes import Override
from workspace.signals import contradiction, near_duplicates, personal_data
from workspace.signals.run import update_signals

DELETED = "its record was deleted in Argilla"
WITHDRAWN = "the current version of its source does not have it"


@dataclass
class Fates:
    """A dataset's votes and findings at one moment, and the outcome that they give each item."""

    dataset: Dataset
    votes: Votes
    verdicts: Verdicts
    findings: Findings
    progress: Progress = silent
    # Whether asking for the risk fits the preference model where that is due, or does without it.
    may_fit: bool = True

    @cached_property
    def outcomes(self) -> Column[Outcome]:
        outcomes = self.overrides.applied(self.before_overrides, self.verdicts.outcomes)
        return _changed(outcomes, self.dataset.items.withdrawn, reason="withdrawn", detail=WITHDRAWN)

    @cached_property
    def before_overrides(self) -> Column[Outcome]:
        """What people, checks and rules make of each item."""
        outcomes = after_findings(self.dataset, self.verdicts.outcomes, self.findings)
        if self.findings.actions.get(near_duplicates.SIGNAL.name) == "drop":
            outcomes = self._keeping_one_of_each(outcomes)
        # What people rejected before it was deleted keeps their reason.
        deleted = self.dataset.items.mask(self.votes.deleted)
        deleted &= outcomes.where(lambda outcome: outcome.review != "rejected")
        return _changed(outcomes, deleted, review="rejected", reason="rejected", detail=DELETED)

    @cached_property
    def overrides(self) -> Overrides:
        return Overrides(self.dataset, self.votes)

    @cached_property
    def unaided(self) -> Column[Outcome]:
        """What the outcomes would be if nobody here had read an item. An override of a whole filter is like a rule."""
        like_rules = [o for o in self.votes.overrides if not o.is_read or o.decision == "clear"]
        if not self.votes.answered and not self.votes.deleted and like_rules == self.votes.overrides:
            return self.outcomes
        votes = Votes(self.votes.of("source"), overrides=like_rules)
        return Fates(self.dataset, votes, Verdicts(self.dataset, votes), self.findings).outcomes

    @cached_property
    def awaiting_review(self) -> Mask:
        """The items whose votes are split and those that the lead sent to review, until the lead answers them."""
        items = self.dataset.items
        is_split = self.outcomes.where(lambda outcome: "disputed" in (outcome.review, outcome.reason))
        is_wanted = (is_split & ~self.overrides.of("drop")) | self.overrides.sent_to_review
        return is_wanted & ~items.mask(self.votes.finals) & ~items.withdrawn

    @cached_property
    def forecast(self) -> risk.Forecast:
        if self.may_fit:
            preference.fit_if_due(self.dataset, self.progress)
        return risk.forecast(self.dataset, self.votes, self.findings)

    @cached_property
    def risks(self) -> Column[float]:
        """The chance that each item is wrong as it stands. Where people have decided, that is 0 or 1."""
        kept = self.outcomes.where(lambda outcome: outcome.review in ("confirmed", "corrected"))
        rejected = self.outcomes.where(lambda outcome: outcome.review == "rejected")
        return self.forecast.rounded.setting(kept, 0.0).setting(rejected, 1.0)

    @cached_property
    def keys(self) -> Keys:
        return self.findings.keys(risk=lambda: self.risks)

    def with_overrides(self, overrides: list[Override]) -> "Fates":
        """The same with other overrides. Neither the verdicts nor the risk learn from those, so both are reused."""
        votes = dataclasses.replace(self.votes, overrides=overrides)
        fates = Fates(self.dataset, votes, self.verdicts, self.findings, self.progress, self.may_fit)
        vars(fates).update({name: vars(self)[name] for name in ("forecast", "before_overrides") if name in vars(self)})
        return fates

    def select(self, where: conditions.Where | None) -> Mask:
        """The items that meet the conditions, withdrawn ones aside."""
        live = ~self.dataset.items.withdrawn
        parsed = conditions.parse(where)
        return live & conditions.select(self.keys, parsed) if parsed else live

    def select_as_if_unread(self, where: conditions.Where | None, selected: Mask) -> Mask:
        """What `select` gave, but a read item meets the conditions if it would have, had it not been audited."""
        parsed = conditions.parse(where)
        unread: dict[str, Lookup] = {
            "risk": lambda: self.forecast.rounded,
            opinions.VERDICT: lambda: opinions.verdicts_as_if_unaudited(self.dataset),
        }
        if not any(condition.key in unread for condition in parsed):
            return selected
        return ~self.dataset.items.withdrawn & conditions.matching(self.findings.keys(**unread), parsed)

    def refuse_if_incomplete(self) -> None:
        """Nothing is written or counted while a rule or an answer would be left out of it."""
        for problem in self.findings.unusable_rules.values():
            raise InputError(f"{problem} Add it with `workspace signal`, or correct the rule and push the settings.")
        items = self.dataset.items
        answered = self.votes.answered - self.votes.deleted
        strays = sorted(answered.difference(items.ids_of(items.mask(answered))))
        if strays:
            raise InputError(
                f"{counted(len(strays), 'answered record')} of {self.dataset.name} in Argilla match no row here, such "
                f"as {strays[0]}, and their answers would be lost. Give the source that holds those rows too."
            )

    def _keeping_one_of_each(self, outcomes: Column[Outcome]) -> Column[Outcome]:
        """Among near copies, the one that stands for all is one that people judged, or else the first usable one."""
        items, changes = self.dataset.items, {}

        def merit(position: int) -> tuple[bool, bool, bool, int]:
            outcome, is_deleted = outcomes[position], items.ids[position] in self.votes.deleted
            return is_deleted, outcome.review == "unreviewed", bool(outcome.reason), position

        for similarity in self._near_copies():
            chosen = min(similarity, key=merit)
            is_judged = outcomes[chosen].review != "unreviewed"
            for position in similarity.keys() - {chosen}:
                reason = outcomes[position].reason
                if not reason or (is_judged and reason == contradiction.SIGNAL.name):
                    detail = near_duplicates.detail(items.ids[chosen], similarity[position])
                    changes[position] = replace(
                        outcomes[position], reason=near_duplicates.SIGNAL.name, detail=detail, match=items.ids[chosen]
                    )
        return outcomes.replacing(changes)

    def _near_copies(self) -> list[dict[int, float]]:
        """Each group's positions, with how similar each is to the first. The first has its first copy's figure."""
        position = self.dataset.items.position
        groups: dict[int, dict[int, float]] = defaultdict(dict)
        for reading in self.findings[near_duplicates.SIGNAL.name]:
            if reading.item_id in position and reading.other in position:
                groups[position[reading.other]][position[reading.item_id]] = float(reading.value)
        return [{first: copies[min(copies)]} | copies for first, copies in groups.items()]


def assess(dataset: Dataset, store: Store, progress: Progress) -> Fates:
    """Read the votes, run any signals that are due, and put them together."""
    votes = read_votes(dataset, store)
    verdicts = Verdicts(dataset, votes)
    update_signals(dataset, withdrawn_reviews(dataset, votes, verdicts), progress)
    return Fates(dataset, votes, verdicts, Findings(dataset), progress)


def withdrawn_reviews(dataset: Dataset, votes: Votes, verdicts: Verdicts) -> dict[str, Review]:
    """What people made of the withdrawn items that they judged, deleted or dropped."""
    items = dataset.items
    if not items.withdrawn.any():
        return {}
    judged = items.ids_of(items.withdrawn & items.mask(votes.answered))
    reviews = {item_id: verdicts.outcomes[items.position[item_id]].review for item_id in judged}
    thrown_out = items.mask(votes.deleted) | Overrides(dataset, votes).of("drop")
    for item_id in items.ids_of(items.withdrawn & thrown_out):
        reviews[item_id] = "rejected"
    return reviews


def after_findings(dataset: Dataset, by_people: Column[Outcome], findings: Findings) -> Column[Outcome]:
    """The outcomes once checks and rules have dropped what they drop. Near copies are left, since one of them stays."""
    changes: dict[int, Outcome] = {}
    for found in findings.all:
        if found.action != "drop" or found.reason == near_duplicates.SIGNAL.name:
            continue
        for reading in found.readings:
            position = dataset.items.position.get(reading.item_id)
            if position is not None and position not in changes and not _is_settled(found, by_people[position]):
                changes[position] = replace(by_people[position], reason=found.reason, detail=reading.detail)
    if findings.actions.get(personal_data.SIGNAL.name) == "drop":
        by_people = by_people.map(_without_personal_data)
    return by_people.replacing(changes)


def _is_settled(found: Found, outcome: Outcome) -> bool:
    if found.settled_by == "an answer":
        return outcome.review != "unreviewed"
    return found.settled_by == "a rewrite" and outcome.rewrite is not None


def _without_personal_data(outcome: Outcome) -> Outcome:
    # People's answers to a text question are among the labels.
    kind = (
        personal_data.kind_in([outcome.rewrite, *outcome.labels.values()]) if outcome.review != "unreviewed" else None
    )
    if kind is None:
        return outcome
    return replace(outcome, reason=personal_data.SIGNAL.name, detail=f"the rewritten answer holds {kind}")


def _changed(outcomes: Column[Outcome], mask: Mask, **changes: str) -> Column[Outcome]:
    return outcomes.combining(mask, lambda outcome: replace(outcome, **changes))
