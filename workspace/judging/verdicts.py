"""What people, or failing them the source, make of each item."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import msgspec

from workspace.home.dataset import Dataset
from workspace.judging import ballots
from workspace.judging.rewrites import is_rewrite
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Column, Item, Labels, Outcome, Review, Verdict, Vote
from workspace.model.items import EARLIER_REVIEW
from workspace.model.votes import comparable
from workspace.signals.stored import read_audit
from workspace.tasks import task_of

DISCARDED = "discarded"


class Verdicts:
    """The verdicts that some votes give on a dataset's items, before any signal is taken into account."""

    def __init__(self, dataset: Dataset, votes: Votes) -> None:
        self._dataset = dataset
        self._task = task_of(dataset)
        self._votes = votes
        self._blind = {item_id for item_id, draw in read_audit(dataset).items() if not draw.answered_before}
        # For each question, the label of each item that has votes on it. None is a split.
        self.labels = {question: self._aggregate(question) for question in self._task.closed_questions}
        self.outcomes = self._outcomes()

    def cast(self, question: str, votes: Iterable[Vote]) -> ballots.Ballots:
        """The ballots of these votes on one question. A voter's last vote on an item is the one that counts."""
        cast: ballots.Ballots = {}
        for vote in votes:
            answer = self._answer(vote, question)
            if answer is not None:
                ballot = ballots.Ballot(self._as_label(question, answer), vote.swapped, vote.kind != "source")
                cast.setdefault(vote.item_id, {})[vote.voter] = ballot
        return cast

    def rewrites(
        self, originals: dict[str, str], votes: list[Vote], others: Sequence[str] = ()
    ) -> dict[str, list[str]]:
        """What these votes wrote in each text box in place of the original, latest first. `others` are no news."""
        rewrites: dict[str, list[str]] = {}
        for vote in reversed(votes):
            for question in self._task.text_questions:
                text = vote.values.get(question) or ""
                if all(is_rewrite(known, text) for known in others or [originals.get(question, "")]):
                    # The UI's editor adds a line end to what was typed.
                    rewrites.setdefault(question, []).append(text.rstrip("\n"))
        return rewrites

    def _aggregate(self, question: str) -> Labels:
        finals = [vote for vote in self._votes.finals.values() if vote.status == "submitted"]
        gold = {item: ballot.label for item, cast in self.cast(question, finals).items() for ballot in cast.values()}
        found = ballots.aggregate(self.cast(question, self._votes.submitted), gold)
        if self._task.question_types[question] == "label_selection":
            return found
        return {item_id: label and msgspec.json.decode(label) for item_id, label in found.items()}

    def _answer(self, vote: Vote, question: str) -> Any:
        if question in vote.values:
            return vote.values[question]
        # Argilla's UI leaves out a question whose every label was unselected.
        if self._task.question_types[question] == "multi_label_selection" and self._source(vote.item_id).get(question):
            return []
        return None

    def _as_label(self, question: str, answer: Any) -> str:
        if self._task.question_types[question] == "label_selection":
            return str(answer)
        return msgspec.json.encode(comparable(answer)).decode()

    def _source(self, item_id: str) -> Labels:
        items = self._dataset.items
        return items.labels[items.position[item_id]] if item_id in items.position else {}

    def _outcomes(self) -> Column[Outcome]:
        """Items that nobody voted on are decided together, once for each answer that the source gives."""
        items = self._dataset.items
        unvoted = items.labels.map(lambda source: self._task.decide(source, Verdict(source)))
        with_texts = self._items_with_texts(self._votes.answered)
        voted = items.positions(self._votes.answered | self._votes.by_judges.keys()).tolist()
        changes = {p: self._outcome(items.ids[p], items.labels[p], with_texts.get(items.ids[p])) for p in voted}
        outcomes, earlier = unvoted.replacing(changes), items.evidence.map(lambda said: said.get(EARLIER_REVIEW))
        if not any(earlier.values):
            return outcomes
        return outcomes.beside(earlier).map(lambda pair: _with_earlier_review(*pair))

    def _items_with_texts(self, item_ids: Collection[str]) -> dict[str, Item]:
        """Only a text question needs an item itself, to tell a rewrite from what was there."""
        if not self._task.text_questions or not item_ids:
            return {}
        return {item.id: item for item in self._dataset.read_items(self._dataset.items.mask(item_ids))}

    def _outcome(self, item_id: str, source: Labels, item: Item | None) -> Outcome:
        # A text that was hidden was neither kept nor changed.
        unseen = set(self._task.text_questions) & set(self._task.hidden_in_audit) if item_id in self._blind else set()
        source = {question: label for question, label in source.items() if question not in unseen}
        people = self._votes.by_people(item_id)
        submitted = [vote for vote in people if vote.status == "submitted"]
        labels = source | {question: found[item_id] for question, found in self.labels.items() if item_id in found}
        written = self._written_by_model(item_id) if self._task.candidates == 1 else {}
        rewrites = {}
        if item and self._task.candidates == 2:
            # Only those who chose the winning side were writing about it, and the box may hold either answer.
            winning = [vote for vote in submitted if vote.values.get(PREFERENCE) == labels.get(PREFERENCE)]
            rewrites = self.rewrites({}, winning, [candidate.messages[-1].content for candidate in item.candidates])
        elif item:
            shown = {q: text for q, text in self._task.original_texts(item).items() if q not in unseen}
            rewrites = self.rewrites(shown | written, submitted)
        is_first = bool(self._dataset.items.unvoted[self._dataset.items.position[item_id]])
        outcome = self._task.decide(source, Verdict(labels, len(submitted), rewrites, is_first))
        if people and not submitted:
            return Outcome("rejected", "rejected", DISCARDED, outcome.labels)
        if written and outcome.review == "confirmed":  # a model's text enters the data only through a person
            return Outcome("corrected", labels=outcome.labels, rewrite=next(iter(written.values())))
        return outcome

    def _written_by_model(self, item_id: str) -> dict[str, str]:
        """The text that a model put in an empty box, which is then what people judged."""
        opinion = self._votes.opinions.get(item_id)
        return {q: opinion.values[q] for q in self._task.text_questions if q in opinion.values} if opinion else {}


def _with_earlier_review(outcome: Outcome, review: Review | None) -> Outcome:
    """A row of one of our own exports keeps its review until someone here judges it again."""
    if review is None or outcome.review != "unreviewed":
        return outcome
    if review in ("rejected", "disputed"):
        return Outcome(review, review, f"it was {review} in the export that it came from", outcome.labels)
    return Outcome(review, labels=outcome.labels)
