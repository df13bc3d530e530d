"""The vision feedback mix: which of two answers about an image is better?"""

import json
from collections.abc import Sequence

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.errors import InvalidRowError
from workspace.model import PREFERENCE, Example, Item, Json, Message, Outcome, Row, Verdict
from workspace.sources.source import Source
from workspace.tasks.cells import Cells
from workspace.tasks.mix_layouts import LAYOUTS, read_pair
from workspace.tasks.pairs import PairTask, shuffle
from workspace.tasks.task import IMAGE

CARD_TYPES = {
    "id": pa.int64(),
    "origin_pre_dataset": pa.string(),
    "image": IMAGE,
    "image_path": pa.string(),
    "conversations": pa.string(),
}


class VisionMix(PairTask):
    roles = ("id", "image", "image-path", "origin", "upstream-origin", *sorted(set().union(*LAYOUTS)), "other")
    field_names = ("prompt", "answers")
    trainer_formats = ("trl", "llama-factory", "vision-llm-alignment")

    def parse(self, cells: Cells, source: Source) -> Item:
        pair = read_pair(cells, self.settings.seed)
        if not pair.prompt.strip():
            raise InvalidRowError("has an empty prompt")
        if self.columns.names.get("image"):
            cells.require("image")
        pictures = cells.pictures("image") if cells.has("image") else []
        if len(pictures) > 1:
            raise cells.error("image", "holds several images, and a pair has one")
        identity, swapped = shuffle(pictures, pair.prompt, [pair.chosen], [pair.rejected])
        return Item(
            identity,
            pair.prompt,
            [pair.rejected, pair.chosen] if swapped else [pair.chosen, pair.rejected],
            pictures,
            metadata={"origin": cells.optional_text("origin") or pair.origin or source.label},
            labels={PREFERENCE: "b" if swapped else "a"},
            margin=pair.margin,
            swapped=swapped,
        )

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        return dict(zip(self.field_names, screens.pair(images, item.prompt, item.answers), strict=True))

    def plain_fields(self, item: Item) -> Json:
        return {"prompt": item.prompt, "answer-a": item.answers[0], "answer-b": item.answers[1]}

    def decide(self, item: Item, verdict: Verdict) -> Outcome:
        if not verdict.submitted:
            return Outcome("unreviewed", labels=item.labels)
        match label := verdict.labels.get(PREFERENCE):
            case None:
                return Outcome("disputed", "disputed", "the votes are split", verdict.labels)
            case "a" | "b":
                return Outcome("confirmed" if label == item.labels[PREFERENCE] else "corrected", labels=verdict.labels)
            case "tie":
                return Outcome("rejected", "tie", "the answers were judged equally good", verdict.labels)
            case _:
                return Outcome("rejected", "rejected", f"judged {label}", verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        with_margin = "completions" in self.columns.match(tuple(source.names))[1]
        return pa.schema(CARD_TYPES | ({"margin": pa.float64()} if with_margin else {}))

    def export_row(self, row: Row, number: int, item: Item, outcome: Outcome, images: list[Json | None]) -> Row:
        cells = Cells(self.columns, row)
        conversations, identity = cells.get("conversations"), str(cells.get("id"))
        in_card_form = isinstance(conversations, str) and '"preference_values"' in conversations
        if outcome.review == "corrected" or not in_card_form:
            answers = item.answers[::-1] if self.exported_swapped(item, outcome) else item.answers
            turns = [{"from": "human", "value": item.prompt}, {"from": "gpt", "preference_values": answers}]
            conversations = json.dumps(turns)
        path = cells.get("image-path") or next((picture.name for picture in item.pictures), None)
        return {
            "id": int(identity) if identity.isdecimal() and len(identity) < 19 else number,
            "origin_pre_dataset": item.origin,
            "image": images[0] if images else None,
            "image_path": path and str(path),
            "conversations": conversations,
            "margin": None if outcome.review == "corrected" else item.margin,
        }

    def exported_swapped(self, item: Item, outcome: Outcome) -> bool:
        return item.swapped != (outcome.review == "corrected")

    def example(self, item: Item, outcome: Outcome) -> Example:
        chosen, rejected = item.answers[::-1] if self.winner(outcome) else item.answers
        return Example([Message("user", item.prompt)], [Message("assistant", chosen)], [Message("assistant", rejected)])
