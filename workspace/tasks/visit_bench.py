"""VisIT-Bench: is GPT-4's answer to an instruction about an image fit to keep?"""

from collections.abc import Sequence
from statistics import mode
from typing import ClassVar

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.layouts.cells import Cells
from workspace.layouts.visit_bench import CAPTION_PROBLEM, CORRECT, PREDICTION, PREDICTION_PROBLEM, RATINGS, YES_OR_NO
from workspace.model import Example, Item, Json, Labels, Message, Outcome, Row, Suggestion, Verdict
from workspace.tasks.task import IMAGE, JudgedRow, Task

CAPTION = "instruction-conditioned-caption"
SOUND = {CORRECT: "true", CAPTION_PROBLEM: "false", PREDICTION_PROBLEM: "false"}
FAULTS = {
    CORRECT: "the prediction is not correct",
    CAPTION_PROBLEM: "the caption has a problem",
    PREDICTION_PROBLEM: "GPT-4 made a mistake",
}


class VisitBench(Task):
    field_names = ("image", "instruction", CAPTION)
    question_labels: ClassVar = {**dict.fromkeys(RATINGS, YES_OR_NO), PREDICTION: ()}
    candidates = 1

    def advice(self, unread: Sequence[str]) -> str:
        return (
            f"A model's answers in {' or '.join(unread)} are not what is judged here: GPT-4's are. "
            "To judge your own model's, run: workspace compare visit-bench FILE"
        )

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        shown = screens.visit_bench(images, item.prompt, item.captions, item.answers[0])
        return dict(zip(self.field_names, shown, strict=True))

    def plain_fields(self, item: Item) -> Json:
        captions = item.captions
        if len(captions) > 1:
            captions = [f"Image {number}: {caption}" for number, caption in enumerate(captions, 1)]
        return {"instruction": item.prompt, CAPTION: "\n\n".join(captions)}

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        suggestions = super().suggestions(item)
        if item.answers[0].strip():
            suggestions[PREDICTION] = Suggestion(item.answers[0], self.settings.prediction_agent, "model")
        return suggestions

    def original_texts(self, item: Item) -> dict[str, str]:
        return {PREDICTION: item.answers[0]}

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            faults = _faults(source)
            return Outcome("unreviewed", "source-rating" if faults else "", faults, source)
        labels, rewrites = verdict.labels, verdict.rewrites.get(PREDICTION, [])
        faults, caption_problem = _faults(labels), labels.get(CAPTION_PROBLEM)
        # Where the ratings find no fault, one person's edit does not outvote those who left the text alone.
        wants_rewrite = faults or 2 * len(rewrites) > verdict.people
        if rewrites and wants_rewrite and caption_problem == "false":
            return Outcome("corrected", labels=labels, rewrite=mode(rewrites))
        # A rewrite could still save it, if the caption turns out to be sound.
        could_be_saved = rewrites and caption_problem is None
        if faults and not could_be_saved:
            return Outcome("rejected", "rejected", faults, labels)
        if split := [name for name in RATINGS if labels.get(name) is None]:
            return Outcome("disputed", "disputed", f"the votes are split on {', '.join(split)}", labels)
        return Outcome("confirmed", labels=labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        _, roles = self.columns.match(tuple(source.names))
        types |= dict.fromkeys(roles.get("image", []), IMAGE)
        if "images" in types:
            types["images"] = pa.list_(IMAGE)
        return pa.schema(types | {self._prediction_column(dict.fromkeys(types)): pa.string()})

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells, outcome = Cells(self.columns, row.values), row.outcome
        if len(images) > 1 or not cells.has("image") or cells.column("image") == "images":
            cells.row["images"] = images
        else:
            cells.row[cells.column("image")] = images[0]
        for name, role in RATINGS.items():
            if cells.has(role) and name in outcome.labels:
                cells.row[cells.column(role)] = {"true": True, "false": False}.get(outcome.labels[name])
        if outcome.rewrite is not None:
            cells.row[self._prediction_column(row.values)] = outcome.rewrite
        return cells.row

    def example(self, item: Item, outcome: Outcome) -> Example:
        return Example(item.history, [Message("assistant", outcome.rewrite or item.answers[0])])

    def _prediction_column(self, row: Row) -> str:
        cells = Cells(self.columns, row)
        return cells.column("prediction") if cells.has("prediction") else "gpt4_prediction"


def _faults(labels: Labels) -> str:
    return "; ".join(fault for name, fault in FAULTS.items() if labels.get(name) not in (SOUND[name], None))
