"""What the tasks that compare two candidates share."""

from typing import ClassVar

from workspace.model import PREFERENCE, Example, Item, Outcome
from workspace.model.votes import preferred_side
from workspace.tasks.task import Task, UnsupportedError


class PairTask(Task):
    question_labels: ClassVar = {PREFERENCE: ("a", "b", "tie", "both-bad", "unusable")}
    candidates = 2

    def example(self, item: Item, outcome: Outcome) -> Example:
        """The prompt is all that the two conversations share before an answer."""
        side = preferred_side(outcome.labels)
        if side is None:
            is_tie = outcome.labels.get(PREFERENCE) in ("tie", "both-bad")
            raise UnsupportedError("neither answer is preferred", "tie" if is_tie else "unsupported")
        chosen = item.history + item.candidates[side].messages
        rejected = item.history + item.candidates[1 - side].messages
        last = min(len(chosen), len(rejected)) - 1
        parting = next((index for index in range(last) if chosen[index] != rejected[index]), last)
        if not chosen[parting].role == rejected[parting].role == "assistant":
            raise UnsupportedError("the two conversations do not share a prompt")
        return Example(chosen[:parting], chosen[parting:], rejected[parting:])
