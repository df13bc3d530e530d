"""The vision feedback mix: preference data whose export has the columns of the mix's card."""

import json
from functools import cached_property

import pyarrow as pa

from workspace.layouts.cells import Cells
from workspace.layouts.folding import unfold
from workspace.layouts.prompts import IMAGES_COLUMN
from workspace.model import Item, Json, Message, Row
from workspace.model.items import folded
from workspace.tasks.own_columns import exchange_twins
from workspace.tasks.preferences import Preferences
from workspace.tasks.task import IMAGE, JudgedRow, UnsupportedError

CARD_TYPES = {
    "id": pa.string(),  # or whole numbers, where they all are
    "origin_pre_dataset": pa.string(),
    "image": IMAGE,
    "image_path": pa.string(),
    "conversations": pa.string(),
}


class VisionMix(Preferences):
    numbers_its_rows = True

    def history(self, item: Item) -> list[Message]:
        return unfold(item.history)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        """The card's columns, and after them whichever of the source's they do not stand for."""
        _, roles = self.columns.match(tuple(source.names))
        replaced = {name for role in self._roles_in_card for name in roles.get(role, [])}
        types = dict(CARD_TYPES)
        if "completions" in roles:
            types["margin"] = pa.float64()
        if IMAGES_COLUMN in source.names:
            types[IMAGES_COLUMN] = pa.list_(IMAGE)
        for field in source:
            if field.name not in replaced:
                types.setdefault(field.name, field.type)
        return pa.schema(types)

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells, item = Cells(self.columns, row.values), row.item
        revision = self.revision(item, row.outcome)
        path = cells.get("image-path") or next((picture.name for picture in item.pictures), None)
        card = {
            "id": item.source_id or str(row.number),
            "origin_pre_dataset": item.origin,
            "image": images[0] if images else None,
            IMAGES_COLUMN: images,
            "image_path": path and str(path),
            "conversations": self._conversations(cells, row),
        }
        if revision and revision.is_overruled:
            exchange_twins(cells.row)
        if cells.filled("completions"):
            card["margin"] = None if revision else item.evidence.get("margin")
        return cells.row | card

    @cached_property
    def _roles_in_card(self) -> set[str]:
        holding_the_pair = {role for layout in self.reader.layouts for role in layout.needs}
        return holding_the_pair | {"image", "image-path", "origin", "history"}

    def _conversations(self, cells: Cells, row: JudgedRow) -> str:
        """The source's own cell, byte for byte, wherever it is in the card's form and was not corrected."""
        own, item = cells.get("conversations"), row.item
        if isinstance(own, str) and '"preference_values"' in own and row.outcome.review != "corrected":
            return own
        if any(len(candidate.messages) > 1 for candidate in item.candidates):
            raise UnsupportedError("its sides part before their last answers, which the mix's columns cannot hold")
        answers = item.answers[::-1] if self.exported_swapped(item.swapped, row.outcome) else item.answers
        if row.outcome.rewrite is not None:
            answers[0] = row.outcome.rewrite
        turns: list[Json] = [{"from": "system", "value": m.content} for m in item.history if m.role == "system"]
        turns.append({"from": "human", "value": folded([m for m in item.history if m.role != "system"])})
        return json.dumps([*turns, {"from": "gpt", "preference_values": answers}])
