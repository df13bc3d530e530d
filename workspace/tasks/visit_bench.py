"""VisIT-Bench: is GPT-4's answer to an instruction about an image fit to keep?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.errors import InvalidRowError
from workspace.model import Example, Item, Json, Message, Outcome, Record, Row, Suggestion, Verdict
from workspace.sources.source import Source
from workspace.tasks.argilla_responses import flat_responses
from workspace.tasks.cells import Cells, item_id
from workspace.tasks.task import IMAGE, Task

CORRECT = "human-ratings-gpt4-correct"
CAPTION_PROBLEM = "human-ratings-problem-in-caption"
PREDICTION_PROBLEM = "human-ratings-problem-in-gpt4"
PREDICTION = "gpt4-prediction"
CAPTION = "instruction-conditioned-caption"
RATINGS = {CORRECT: "correct", CAPTION_PROBLEM: "problem-in-caption", PREDICTION_PROBLEM: "problem-in-prediction"}
SOUND = {CORRECT: "true", CAPTION_PROBLEM: "false", PREDICTION_PROBLEM: "false"}
FAULTS = {
    CORRECT: "the prediction is not correct",
    CAPTION_PROBLEM: "the caption has a problem",
    PREDICTION_PROBLEM: "GPT-4 made a mistake",
}


class VisitBench(Task):
    roles = ("image", "instruction", "caption", "prediction", *RATINGS.values(), "other")
    field_names = ("image", "instruction", CAPTION)
    question_labels: ClassVar = {**dict.fromkeys(RATINGS, ("true", "false")), PREDICTION: ()}
    is_benchmark = True
    trainer_formats = ("trl", "llama-factory")

    def parse(self, cells: Cells, source: Source) -> Item:
        cells.require("image", "instruction", "caption")
        if self.columns.names.get("prediction"):
            cells.require("prediction")
        several = cells.column("image") == "images"
        pictures = cells.pictures("image")
        if len(pictures) > 1 and not several:
            cells.row["images"] = cells.row.pop(cells.column("image"))
        instruction, captions = cells.text("instruction"), _captions(cells, several or len(pictures) > 1)
        for role, texts in (("instruction", [instruction]), ("caption", captions)):
            if not "".join(texts).strip():
                raise cells.error(role, "is empty")
        prediction = cells.text("prediction") if cells.filled("prediction") else ""
        labels = {name: cells.label(role, ("true", "false")) for name, role in RATINGS.items() if cells.filled(role)}
        for name, label in labels.items():
            cells.row[cells.column(RATINGS[name])] = label == "true"
        identity = item_id(pictures, instruction, captions, prediction)
        responses = flat_responses(cells.row, identity, self.question_labels)
        if any(
            response.values.get(name, "true") not in ("true", "false") for response in responses for name in RATINGS
        ):
            raise InvalidRowError("has a response that is neither true nor false")
        imported = Record(identity, responses=responses) if responses else None
        return Item(identity, instruction, [prediction], pictures, captions, labels=labels, imported=imported)

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        shown = screens.visit_bench(images, item.prompt, item.captions, item.answers[0])
        return dict(zip(self.field_names, shown, strict=True))

    def plain_fields(self, item: Item) -> Json:
        numbered = (f"Image {number}: {caption}" for number, caption in enumerate(item.captions, 1))
        return {"instruction": item.prompt, CAPTION: "\n\n".join(numbered if item.captions[1:] else item.captions)}

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        prediction = Suggestion(item.answers[0], self.settings.prediction_agent, "model")
        return super().suggestions(item) | ({PREDICTION: prediction} if item.answers[0].strip() else {})

    def decide(self, item: Item, verdict: Verdict) -> Outcome:
        if not verdict.submitted:
            faults = _faults(item.labels)
            return Outcome("unreviewed", "source-rating" if faults else "", faults, item.labels)
        labels = verdict.labels
        faults, split = _faults(labels), ", ".join(name for name in RATINGS if labels.get(name) is None)
        rewrites = [
            text
            for response in reversed(verdict.submitted)
            if _normal(text := response.values.get(PREDICTION) or "") not in ("", _normal(item.answers[0]))
        ]
        caption = labels.get(CAPTION_PROBLEM)
        # Where the ratings find no fault, one person's edit does not outvote those who left the text alone.
        if rewrites and caption == "false" and (faults or 2 * len(rewrites) > len(verdict.submitted)):
            # The UI's editor adds a line end to what was typed.
            rewrite = Counter(text.rstrip("\n") for text in rewrites).most_common(1)[0][0]
            return Outcome("corrected", labels=labels, rewrite=rewrite)
        if faults and not (rewrites and caption is None):
            return Outcome("rejected", "rejected", faults, labels)
        if split:
            return Outcome("disputed", "disputed", f"the votes are split on {split}", labels)
        return Outcome("confirmed", labels=labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        types |= dict.fromkeys(self.columns.match(tuple(source.names))[1].get("image", []), IMAGE)
        if "images" in types:
            types["images"] = pa.list_(IMAGE)
        return pa.schema(types | {self._prediction_column(dict.fromkeys(types)): pa.string()})

    def export_row(self, row: Row, number: int, item: Item, outcome: Outcome, images: list[Json | None]) -> Row:
        cells = Cells(self.columns, row)
        if len(images) > 1 or not cells.has("image") or cells.column("image") == "images":
            cells.row["images"] = images
        else:
            cells.row[cells.column("image")] = images[0]
        for name, role in RATINGS.items():
            if cells.has(role) and name in outcome.labels:
                cells.row[cells.column(role)] = {"true": True, "false": False}.get(outcome.labels[name] or "")
        if outcome.rewrite is not None:
            cells.row[self._prediction_column(row)] = outcome.rewrite
        return cells.row

    def example(self, item: Item, outcome: Outcome) -> Example:
        return Example([Message("user", item.prompt)], [Message("assistant", outcome.rewrite or item.answers[0])])

    def _prediction_column(self, row: Row) -> str:
        cells = Cells(self.columns, row)
        return cells.column("prediction") if cells.has("prediction") else "gpt4_prediction"


def _captions(cells: Cells, several: bool) -> list[str]:
    value = cells.get("caption")
    if isinstance(value, list) or (several and isinstance(value, str) and value.lstrip().startswith("[")):
        return [caption for caption in cells.nested("caption", list[Any]) if isinstance(caption, str)]
    return [cells.text("caption")]


def _faults(labels: Mapping[str, str | None]) -> str:
    return "; ".join(fault for name, fault in FAULTS.items() if labels.get(name) not in (SOUND[name], None))


def _normal(text: str) -> str:
    """Text without the differences that opening it in a browser's editor can make."""
    return " ".join(text.split())
