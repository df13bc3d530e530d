"""Preference data: which of two answers to one prompt is better?"""

from collections.abc import Iterator, Sequence
from statistics import mode

import pyarrow as pa
from msgspec.structs import replace

from workspace.display import dialogue
from workspace.display.html import ShownImage
from workspace.layouts.layout import Revision
from workspace.model import PREFERENCE, Example, Item, Json, Labels, Message, Outcome, Row, Schema, Suggestion, Verdict
from workspace.model.items import folded
from workspace.model.votes import preferred_side
from workspace.settings import Question, Settings
from workspace.tasks import own_columns
from workspace.tasks.pairs import PairTask
from workspace.tasks.schema import schema_of
from workspace.tasks.task import JudgedRow

BETTER_ANSWER = Question(
    name="better-answer", title="The better answer (rewrite it to correct it)", type="text", required=False
)


class Preferences(PairTask):
    """The task `pairs`. Its export keeps the source's own columns."""

    field_names = ("prompt", "answers")
    can_rewrite = True

    def __init__(self, settings: Settings, is_remote: bool = False) -> None:
        super().__init__(settings, is_remote)
        if settings.rewrite:
            self.question_types[BETTER_ANSWER.name] = "text"

    @property
    def hidden_in_audit(self) -> list[str]:
        return list(self.question_types)

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if any(question.name == BETTER_ANSWER.name for question in self.settings.questions):
            yield f"`questions` cannot use the name {BETTER_ANSWER.name}; set `rewrite: true` to ask for that"

    def schema(self) -> Schema:
        asked = [*self.settings.questions, BETTER_ANSWER] if self.settings.rewrite else self.settings.questions
        return schema_of(replace(self.settings, questions=asked))

    def history(self, item: Item) -> list[Message]:
        return item.history

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        sides = [candidate.messages for candidate in item.candidates]
        return dict(zip(self.field_names, dialogue.pair(images, self.history(item), sides), strict=True))

    def plain_fields(self, item: Item) -> Json:
        first, second = (folded(candidate.messages) for candidate in item.candidates)
        return {"prompt": item.prompt, "answer-a": first, "answer-b": second}

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        suggestions = super().suggestions(item)
        for name, text in self.original_texts(item).items():
            if text.strip():
                suggestions[name] = replace(suggestions[PREFERENCE], value=text)
        return suggestions

    def original_texts(self, item: Item) -> dict[str, str]:
        return {name: _last_answers(item, item.labels)[0] for name in self.text_questions}

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            return Outcome("unreviewed", labels=source)
        match label := verdict.labels[PREFERENCE]:
            case None:
                return Outcome("disputed", "disputed", "the votes are split", verdict.labels)
            case "tie":
                return Outcome("rejected", "tie", "the answers were judged equally good", verdict.labels)
            case "both-bad" | "unusable":
                return Outcome("rejected", "rejected", f"judged {label}", verdict.labels)
        rewrites = verdict.rewrites.get(BETTER_ANSWER.name, [])
        # One person's edit does not outvote those who left the text alone.
        if 2 * len(rewrites) > verdict.people:
            return Outcome("corrected", labels=verdict.labels, rewrite=mode(rewrites))
        return Outcome("confirmed" if label == source[PREFERENCE] else "corrected", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        return own_columns.with_image_types(self.reader, source)

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        return own_columns.revised_row(self.reader, row.values, images, self.revision(row.item, row.outcome))

    def revision(self, item: Item, outcome: Outcome) -> Revision | None:
        is_overruled = self.exported_swapped(item.swapped, outcome) != item.swapped
        if not is_overruled and outcome.rewrite is None:
            return None
        return Revision(*_last_answers(item, outcome.labels), is_overruled, outcome.rewrite)

    def exported_swapped(self, swapped: bool, outcome: Outcome) -> bool:
        side = preferred_side(outcome.labels)
        return swapped if side is None else side == 1

    def example(self, item: Item, outcome: Outcome) -> Example:
        plain = super().example(item, outcome)
        prompt = self.history(item) + plain.prompt[len(item.history) :]
        if outcome.rewrite is None:
            return Example(prompt, plain.chosen, plain.rejected)
        return Example(prompt, [*plain.chosen[:-1], Message("assistant", outcome.rewrite)], plain.rejected)


def _last_answers(item: Item, labels: Labels) -> tuple[str, str]:
    """The last message of the side that the labels prefer, and of the other."""
    first, second = (candidate.messages[-1].content for candidate in item.candidates)
    return (second, first) if preferred_side(labels) == 1 else (first, second)
