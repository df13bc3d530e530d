"""The vision feedback mix: which of two answers about an image is better?"""

import json
from collections.abc import Sequence

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.layouts.cells import Cells
from workspace.model import PREFERENCE, Item, Json, Labels, Outcome, Row, Verdict
from workspace.tasks.pairs import PairTask
from workspace.tasks.task import IMAGE, JudgedRow

CARD_TYPES = {
    "id": pa.int64(),
    "origin_pre_dataset": pa.string(),
    "image": IMAGE,
    "image_path": pa.string(),
    "conversations": pa.string(),
}
DIGITS_IN_INT64 = 18


class VisionMix(PairTask):
    field_names = ("prompt", "answers")

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        return dict(zip(self.field_names, screens.pair(images, item.prompt, item.answers), strict=True))

    def plain_fields(self, item: Item) -> Json:
        first, second = item.answers
        return {"prompt": item.prompt, "answer-a": first, "answer-b": second}

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            return Outcome("unreviewed", labels=source)
        match label := verdict.labels[PREFERENCE]:
            case None:
                return Outcome("disputed", "disputed", "the votes are split", verdict.labels)
            case "a" | "b":
                return Outcome("confirmed" if label == source[PREFERENCE] else "corrected", labels=verdict.labels)
            case "tie":
                return Outcome("rejected", "tie", "the answers were judged equally good", verdict.labels)
            case _:
                return Outcome("rejected", "rejected", f"judged {label}", verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(CARD_TYPES)
        if Cells(self.columns, dict.fromkeys(source.names)).has("completions"):
            types["margin"] = pa.float64()
        return pa.schema(types)

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells, item = Cells(self.columns, row.values), row.item
        own_id = str(cells.get("id"))
        path = cells.get("image-path") or next((picture.name for picture in item.pictures), None)
        return {
            "id": int(own_id) if own_id.isdecimal() and len(own_id) <= DIGITS_IN_INT64 else row.number,
            "origin_pre_dataset": item.origin,
            "image": images[0] if images else None,
            "image_path": path and str(path),
            "conversations": self._conversations(cells, item, row.outcome),
            "margin": None if row.outcome.review == "corrected" else item.evidence.get("margin"),
        }

    def exported_swapped(self, swapped: bool, outcome: Outcome) -> bool:
        return swapped != (outcome.review == "corrected")

    def _conversations(self, cells: Cells, item: Item, outcome: Outcome) -> str:
        """The source's own cell, byte for byte, wherever it is in the card's form and was not overruled."""
        own = cells.get("conversations")
        if isinstance(own, str) and '"preference_values"' in own and outcome.review != "corrected":
            return own
        answers = item.answers[::-1] if self.exported_swapped(item.swapped, outcome) else item.answers
        return json.dumps([{"from": "human", "value": item.prompt}, {"from": "gpt", "preference_values": answers}])
