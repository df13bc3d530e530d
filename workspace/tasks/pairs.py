"""What the tasks that compare two sides share."""

from collections.abc import Sequence
from typing import ClassVar

from workspace.model import PREFERENCE, Item, Outcome, Picture
from workspace.tasks.cells import item_id
from workspace.tasks.task import Task, UnsupportedError


class PairTask(Task):
    question_labels: ClassVar = {PREFERENCE: ("a", "b", "tie", "both-bad", "unusable")}

    def preferred_answer(self, item: Item) -> str:
        label = self.source_labels(item).get(PREFERENCE)
        return item.answers[label == "b"] if label in ("a", "b") else ""

    def winner(self, outcome: Outcome) -> int:
        """The index of the preferred side, for formats that need one."""
        label = outcome.labels.get(PREFERENCE)
        if label not in ("a", "b"):
            raise UnsupportedError(
                "neither answer is preferred", "tie" if label in ("tie", "both-bad") else "unsupported"
            )
        return "ab".index(label)


def shuffle(pictures: Sequence[Picture], context: str, first: Sequence[str], second: Sequence[str]) -> tuple[str, bool]:
    """The id of an unordered pair, and whether its row's first side is shown as B. The id alone picks side A."""
    identity = item_id(pictures, context, sorted([tuple(first), tuple(second)]))
    return identity, (tuple(first) > tuple(second)) != (int(identity[-1], 16) % 2 == 1)
