"""Chatbot-arena battles: which of two conversations is better?"""

from collections.abc import Sequence

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.layouts.arena import BOTH_BAD, ONE_HOT
from workspace.layouts.cells import Cells
from workspace.layouts.prompts import IMAGES_COLUMN
from workspace.model import PREFERENCE, Item, Json, Labels, Outcome, Review, Row, Verdict, seen_from
from workspace.tasks.pairs import PairTask
from workspace.tasks.task import IMAGE, JudgedRow


class Arena(PairTask):
    field_names = ("conversations",)
    has_judges = True

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        sides = [candidate.messages for candidate in item.candidates]
        return {"conversations": screens.conversations(sides, item.metadata["flagged"] == "true", images)}

    def plain_fields(self, item: Item) -> Json:
        return {
            f"conversation-{side}": "\n\n".join(f"{m.role.upper()}: {m.content}" for m in candidate.messages)
            for side, candidate in zip("ab", item.candidates, strict=True)
        }

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        label = verdict.labels.get(PREFERENCE)
        if PREFERENCE not in verdict.labels:
            return Outcome("unreviewed", "unreviewed", "nobody has voted on it")
        if label is None:
            review: Review = "disputed" if verdict.people else "unreviewed"
            return Outcome(review, "disputed", "the votes are split", verdict.labels)
        if not verdict.people:
            return Outcome("unreviewed", labels=verdict.labels)
        if label == "unusable":
            return Outcome("rejected", "rejected", "judged unusable", verdict.labels)
        stands = verdict.is_first or label == source.get(PREFERENCE)
        return Outcome("confirmed" if stands else "corrected", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        _, roles = self.columns.match(tuple(source.names))
        types |= {name: pa.int64() for role in ONE_HOT.values() for name in roles.get(role, [])}
        if self.has_images:
            types |= {name: pa.list_(IMAGE) if name == IMAGES_COLUMN else IMAGE for name in roles.get("image", [])}
            if IMAGES_COLUMN in types:
                types[IMAGES_COLUMN] = pa.list_(IMAGE)
        return pa.schema(types | dict.fromkeys(roles.get("winner", ["winner"]), pa.string()))

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells = Cells(self.columns, row.values)
        label = seen_from(row.item.swapped, row.outcome.labels.get(PREFERENCE) or "")
        # A source with no word for "both are bad" calls it a tie.
        coarse = "tie" if label == "both-bad" else label
        spellings = self.settings.values.get(label) or self.settings.values.get(coarse)
        winner = cells.column("winner") if cells.has("winner") else "winner"
        if label == "both-bad" and (cells.has("judge-hash") or cells.get("winner") == BOTH_BAD):
            spellings = [BOTH_BAD]
        cells.row[winner] = str(spellings[0]) if spellings else None
        for side, role in ONE_HOT.items():
            if cells.filled(role) or (cells.has(role) and not row.item.judge):
                cells.row[cells.column(role)] = int(side == coarse) if spellings else None
        for role in ("judge", "judge-hash"):
            if cells.has(role) and (row.outcome.review != "unreviewed" or row.judges > 1):
                cells.row[cells.column(role)] = None
        return cells.row | self._image_cells(cells, images) if self.has_images else cells.row

    def _image_cells(self, cells: Cells, images: list[Json | None]) -> Row:
        """The images, in the column that the row had them in."""
        own = self.columns.match(tuple(cells.row))[1].get("image", [])
        # Other image columns were not read, so all that is known of them is a name.
        exported: Row = {name: _unread(cells.row[name]) for name in own if name != IMAGES_COLUMN}
        if len(images) == 1 and own and cells.column("image") != IMAGES_COLUMN and cells.get("image") is not None:
            return exported | {cells.column("image"): images[0], IMAGES_COLUMN: []}
        return exported | {IMAGES_COLUMN: images}


def _unread(cell: object) -> Json | None:
    return {"bytes": None, "path": cell} if isinstance(cell, str) and cell.strip() else None
