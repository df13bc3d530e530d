"""The items whose answer is sure enough to score a person by."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from workspace.home.dataset import Dataset
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Labels, Vote
from workspace.model.votes import SIDES
from workspace.signals.stored import read_audit
from workspace.tasks import task_of


@dataclass(frozen=True)
class Evidence:
    """What is known of the right answers. Answers to hidden checks are no part of it."""

    votes: Votes
    # The questions that have one right label.
    questions: Sequence[str]
    source: Callable[[str], Labels]
    # The items that were answered without a suggestion.
    blind: Collection[str]
    is_pairs: bool

    @classmethod
    def of(cls, dataset: Dataset, votes: Votes) -> "Evidence":
        items = dataset.items

        def source(item_id: str) -> Labels:
            return items.labels[items.position[item_id]] if item_id in items.position else {}

        blind = {item_id for item_id, draw in read_audit(dataset).items() if not draw.answered_before}
        return cls(votes, scored_questions(dataset), source, blind, task_of(dataset).candidates == 2)

    def settled(self, proven: Collection[str] = (), doubted: Collection[str] = ()) -> dict[str, Labels]:
        """The right labels of each settled item. The `doubted` people are not heard."""
        found = {}
        for item_id in self.votes.answered:
            cast = [vote for vote in self.votes.by_people(item_id) if vote.voter not in doubted]
            labels = self._unanimous(cast)
            if labels and self._is_backed(cast, labels, proven):
                found[item_id] = labels
        return found

    def labels(self, values: Labels) -> Labels:
        return {question: values[question] for question in self.questions if question in values}

    def _unanimous(self, cast: list[Vote]) -> Labels | None:
        if not cast:
            return None
        labels = self.labels(cast[0].values)
        if any(vote.status != "submitted" or self.labels(vote.values) != labels for vote in cast):
            return None
        # Careful people differ on what is a tie, and on what cannot be judged.
        is_clear = labels.get(PREFERENCE) in SIDES if self.is_pairs else "unusable" not in labels.values()
        return labels if is_clear else None

    def _is_backed(self, cast: list[Vote], labels: Labels, proven: Collection[str]) -> bool:
        """Accepting a suggestion adds nothing to it, unless the person is known to look."""
        vote = cast[0]
        if len(cast) > 1 or vote.kind == "lead" or vote.voter in self.votes.leads:
            return True
        is_own_judgement = vote.item_id in self.blind or vote.voter in proven
        return is_own_judgement and self.labels(self.source(vote.item_id)) == labels


def contradicts(labels: Labels, right: Labels) -> bool:
    return any(right.get(question, label) != label for question, label in labels.items())


def scored_questions(dataset: Dataset) -> list[str]:
    """Careful people often differ a little on a rating, a ranking, a set of labels or a span."""
    return [name for name, kind in task_of(dataset).question_types.items() if kind == "label_selection"]
