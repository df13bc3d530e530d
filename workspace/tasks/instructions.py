"""Instruction data: is the answer fit to train on, as it is or rewritten?"""

from collections.abc import Sequence
from statistics import mode
from typing import ClassVar

import pyarrow as pa

from workspace.display import dialogue, html
from workspace.display.html import ShownImage
from workspace.layouts.instructions import ACCEPT, VERDICT
from workspace.layouts.layout import Revision
from workspace.model import Example, Item, Json, Labels, Message, Outcome, Row, Suggestion, Verdict
from workspace.tasks import own_columns
from workspace.tasks.task import JudgedRow, Task

REWRITE = "rewrite"


class Instructions(Task):
    """The task `sft`. Having a row at all is the source's way of accepting it."""

    field_names = ("prompt", "answer")
    question_labels: ClassVar = {VERDICT: (ACCEPT, "reject", "unusable"), REWRITE: ()}
    candidates = 1

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        return {"prompt": dialogue.prompt(images, item.history), "answer": html.answer(item.answers[0])}

    def plain_fields(self, item: Item) -> Json:
        return {"prompt": item.prompt, "answer": item.answers[0]}

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        suggestions = super().suggestions(item)
        if item.answers[0].strip():
            suggestions[REWRITE] = Suggestion(item.answers[0], self.settings.prediction_agent)
        return suggestions

    def original_texts(self, item: Item) -> dict[str, str]:
        return {REWRITE: item.answers[0]}

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            return Outcome("unreviewed", labels=source)
        label, rewrites = verdict.labels[VERDICT], verdict.rewrites.get(REWRITE, [])
        if label == "unusable":
            return Outcome("rejected", "rejected", "judged unusable", verdict.labels)
        # Where the answer is not rejected, one person's edit does not outvote those who left the text alone.
        if rewrites and (label == "reject" or 2 * len(rewrites) > verdict.people):
            return Outcome("corrected", labels=verdict.labels, rewrite=mode(rewrites))
        if label is None:
            return Outcome("disputed", "disputed", "the votes are split", verdict.labels)
        if label == "reject":
            return Outcome("rejected", "rejected", "the answer was rejected", verdict.labels)
        return Outcome("confirmed", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        return own_columns.with_image_types(self.reader, source)

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        rewrite = row.outcome.rewrite
        revision = None if rewrite is None else Revision(row.item.answers[0], rewrite=rewrite)
        return own_columns.revised_row(self.reader, row.values, images, revision)

    def example(self, item: Item, outcome: Outcome) -> Example:
        return Example(item.history, [Message("assistant", outcome.rewrite or item.answers[0])])
