"""What tasks share that are only fields and questions: each question has a verdict, and a column for it."""

from statistics import mode
from typing import Any

import pyarrow as pa

from workspace.model import Json, Labels, Outcome, Row, Verdict
from workspace.tasks.task import JudgedRow, Task

ANSWER_TYPES = {
    "label_selection": pa.string(),
    "text": pa.string(),
    "rating": pa.int64(),
    "multi_label_selection": pa.list_(pa.string()),
    # With their ranks: the SDK writes only the values, and then cannot import its own export.
    "ranking": pa.list_(pa.struct({"value": pa.string(), "rank": pa.int64()})),
    "span": pa.list_(pa.struct({"label": pa.string(), "start": pa.int64(), "end": pa.int64()})),
}


class QuestionsTask(Task):
    @property
    def hidden_in_audit(self) -> list[str]:
        # Nobody writes the source's text by chance. Where texts are all that there is to judge, they have to show.
        return list(self.question_types) if self.closed_questions else []

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            return Outcome("unreviewed", labels=source)
        labels = dict(verdict.labels)
        for name, rewrites in verdict.rewrites.items():
            labels[name] = _text_verdict(source.get(name), rewrites, verdict.people)
        if split := [name for name, label in labels.items() if label is None]:
            return Outcome("disputed", "disputed", f"the votes are split on {', '.join(split)}", labels)
        changed = any(labels[name] != label for name, label in source.items())
        return Outcome("corrected" if changed else "confirmed", labels=labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        return pa.schema(types | {name: ANSWER_TYPES[kind] for name, kind in self.question_types.items()})

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        return row.values | dict.fromkeys(self.question_types) | row.item.labels | row.outcome.labels


def _text_verdict(original: str | None, rewrites: list[str], people: int) -> Any:
    """The commonest text that people wrote. To replace the source's, it takes a majority for changing it."""
    if original is None or 2 * len(rewrites) > people:
        return mode(rewrites)
    return None if 2 * len(rewrites) == people else original
