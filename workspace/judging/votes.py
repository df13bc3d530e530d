"""The one table of a dataset's votes, and which of them count."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from workspace.embedded import exclusions
from workspace.embedded.store import LocalStore
from workspace.home.dataset import Dataset
from workspace.home.ids import NO_ITEM
from workspace.model import Response, Store, Vote, VoterKind
from workspace.model.people import CheckAnswer, Note
from workspace.model.votes import Override
from workspace.stores import find_review_store


@dataclass
class Votes:
    """The votes that count, by a source's judges, annotators, the lead and models. In a kind, the oldest is first."""

    all: list[Vote]
    # The items whose records someone deleted, which is a decision to drop them.
    deleted: set[str] = field(default_factory=set)
    # What excluded people gave, as annotators or in the review.
    excluded: list[Vote] = field(default_factory=list)
    checks: list[CheckAnswer] = field(default_factory=list)
    notes: dict[str, list[Note]] = field(default_factory=dict)
    # The ids of the owners and admins.
    leads: set[str] = field(default_factory=set)
    overrides: list[Override] = field(default_factory=list)

    def of(self, *kinds: VoterKind) -> list[Vote]:
        return [vote for vote in self.all if vote.kind in kinds]

    def stored(self, *kinds: VoterKind) -> list[Vote]:
        """With excluded people's, which must be kept safe too."""
        return [vote for vote in (*self.all, *self.excluded) if vote.kind in kinds]

    def only(self, *kinds: VoterKind) -> "Votes":
        return Votes(self.of(*kinds))

    @cached_property
    def by_judges(self) -> dict[str, list[Vote]]:
        return _by_item(self.of("source"))

    @cached_property
    def by_annotators(self) -> dict[str, list[Vote]]:
        """What they submitted or discarded. A draft is no vote."""
        return _by_item(vote for vote in self.of("annotator") if vote.status != "draft")

    @cached_property
    def finals(self) -> dict[str, Vote]:
        """The lead's last word on each item that has one."""
        return {vote.item_id: vote for vote in self.of("lead") if vote.status != "draft"}

    @cached_property
    def opinions(self) -> dict[str, Vote]:
        """The vote of the last model that was asked about each item. It decides nothing."""
        return {vote.item_id: vote for vote in self.of("model")}

    @cached_property
    def answered(self) -> set[str]:
        """The items that people here have judged."""
        return self.by_annotators.keys() | self.finals.keys()

    @cached_property
    def submitted(self) -> list[Vote]:
        """What verdicts are learned from, and what exports list."""
        votes = [*self.of("source", "annotator"), *self.finals.values()]
        return [vote for vote in votes if vote.status == "submitted"]

    def by_people(self, item_id: str) -> list[Vote]:
        """The votes cast here that speak for an item: the lead's stands for all."""
        final = self.finals.get(item_id)
        return [final] if final else self.by_annotators.get(item_id, [])

    def deciding(self, item_id: str) -> list[Vote]:
        """The submitted votes that speak for an item, with the source's judges' unless the lead has decided."""
        judges = [] if item_id in self.finals else self.by_judges.get(item_id, [])
        return [vote for vote in (*judges, *self.by_people(item_id)) if vote.status == "submitted"]


def read_votes(dataset: Dataset, store: Store) -> Votes:
    """Read Argilla once, so that everything made from the result agrees."""
    if review := find_review_store(dataset):
        keep_decisions(dataset, review)
    cast = [*_latest(store.responses(), "annotator"), *stored_votes(dataset, store)]
    counted, excluded = _without_excluded(dataset, cast)
    votes = Votes([*judges_votes(dataset), *counted], store.deleted(dataset.records), excluded)
    votes.overrides = stored_overrides(dataset, store)
    if isinstance(store, LocalStore):
        votes.checks, votes.leads = store.check_answers(), store.leads()
        for item_id, note in [*store.notes(), *(review.notes() if isinstance(review, LocalStore) else ())]:
            votes.notes.setdefault(item_id, []).append(note)
    return votes


def stored_overrides(dataset: Dataset, store: Store) -> list[Override]:
    """Like the lead's other decisions, they end when the dataset is deleted in Argilla."""
    start = store.created_at()
    return [override for override in dataset.overrides.read() if override.at >= start]


def stored_votes(dataset: Dataset, store: Store) -> list[Vote]:
    """Models' votes and the lead's, but for decisions on a dataset of this name that was deleted in Argilla."""
    start = store.created_at()
    return [vote for vote in dataset.votes.read() if vote.kind != "lead" or (vote.at and vote.at >= start)]


def keep_decisions(dataset: Dataset, review: Store) -> None:
    """Copy the lead's answers into the home. The review dataset is only a screen for giving them."""
    kept = {(vote.item_id, vote.voter): vote for vote in dataset.votes.read() if vote.kind == "lead"}
    fresh = [vote for vote in _latest(review.responses(), "lead") if kept.get((vote.item_id, vote.voter)) != vote]
    if fresh:
        dataset.votes.put(fresh)


def judges_votes(dataset: Dataset) -> list[Vote]:
    """A vote for each distinct ballot among the rows, item by item, in the order in which they were last cast."""
    rows = dataset.rows
    last_rows = sorted((rows.positions[cast[-1]], cast[-1]) for cast in ballot_rows(dataset))
    return [
        Vote(rows.ids[position], rows.judges[row], "source", rows.labels[row], swapped=bool(rows.swapped[row]))
        for position, row in last_rows
    ]


def ballot_rows(dataset: Dataset) -> list[list[int]]:
    """The rows of each ballot: one judge's one answer to one item in one order. Repeating it adds nothing."""
    rows = dataset.rows
    voting = np.flatnonzero(rows.judges.where(bool) & ~rows.withdrawn & (rows.positions != NO_ITEM))
    parts = [codes[voting].tolist() for codes in (rows.positions, rows.judges.codes, rows.labels.codes)]
    ballots = defaultdict(list)
    for row, *ballot in zip(voting.tolist(), *parts, rows.swapped[voting].tolist(), strict=True):
        ballots[tuple(ballot)].append(row)
    return list(ballots.values())


def _without_excluded(dataset: Dataset, votes: list[Vote]) -> tuple[list[Vote], list[Vote]]:
    """Those that count, and the others. Another server has its own ids, so there a name is enough."""
    people = exclusions.read(dataset.home)
    names = set(people.values()) if dataset.is_remote else set()
    counted, excluded = [], []
    for vote in votes:
        if vote.kind != "model" and (vote.voter in people or vote.name in names):
            excluded.append(vote)
        else:
            counted.append(vote)
    return counted, excluded


def _latest(responses: list[Response], kind: VoterKind) -> list[Vote]:
    """A person has two responses to an item only if its record was deleted and added again."""
    latest = {(response.item_id, response.user_id): response for response in responses}
    return [Vote.of(response, kind) for response in latest.values()]


def _by_item(votes: Iterable[Vote]) -> dict[str, list[Vote]]:
    by_item = defaultdict(list)
    for vote in votes:
        by_item[vote.item_id].append(vote)
    return dict(by_item)
