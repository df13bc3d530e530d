"""What people, or failing them the source, make of each item."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec

from workspace.home.dataset import Dataset
from workspace.judging import ballots
from workspace.judging.rewrites import is_rewrite
from workspace.judging.votes import Votes
from workspace.model import Column, Labels, Outcome, Verdict, Vote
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

    def rewrites(self, originals: dict[str, str], votes: list[Vote]) -> dict[str, list[str]]:
        """What these votes wrote in each text box in place of the original, latest first."""
        rewrites: dict[str, list[str]] = {}
        for vote in reversed(votes):
            for question in self._task.text_questions:
                text = vote.values.get(question) or ""
                if is_rewrite(originals.get(question, ""), text):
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
        originals = self._original_texts(self._votes.answered)
        voted = items.positions(self._votes.answered | self._votes.by_judges.keys()).tolist()
        changes = {p: self._outcome(items.ids[p], items.labels[p], originals.get(items.ids[p], {})) for p in voted}
        return unvoted.replacing(changes)

    def _original_texts(self, item_ids: Collection[str]) -> dict[str, dict[str, str]]:
        if not self._task.text_questions or not item_ids:
            return {}
        items = self._dataset.read_items(self._dataset.items.mask(item_ids))
        return {item.id: self._task.original_texts(item) for item in items}

    def _outcome(self, item_id: str, source: Labels, originals: dict[str, str]) -> Outcome:
        if item_id in self._blind:
            # A text that was hidden was neither kept nor changed.
            unseen = set(self._task.text_questions) & set(self._task.hidden_in_audit)
            source = {question: label for question, label in source.items() if question not in unseen}
            originals = {question: text for question, text in originals.items() if question not in unseen}
        people = self._votes.by_people(item_id)
        submitted = [vote for vote in people if vote.status == "submitted"]
        written = self._written_by_model(item_id)
        labels = source | {question: found[item_id] for question, found in self.labels.items() if item_id in found}
        verdict = Verdict(labels, len(submitted), self.rewrites(originals | written, submitted))
        verdict.is_first = bool(self._dataset.items.unvoted[self._dataset.items.position[item_id]])
        outcome = self._task.decide(source, verdict)
        if people and not submitted:
            return Outcome("rejected", "rejected", DISCARDED, outcome.labels)
        if written and outcome.review == "confirmed":  # a model's text enters the data only through a person
            return Outcome("corrected", labels=outcome.labels, rewrite=next(iter(written.values())))
        return outcome

    def _written_by_model(self, item_id: str) -> dict[str, str]:
        """The text that a model put in an empty box, which is then what people judged."""
        opinion = self._votes.opinions.get(item_id)
        return {q: opinion.values[q] for q in self._task.text_questions if q in opinion.values} if opinion else {}
