"""Chatbot-arena votes: which of two conversations is better?"""

from collections.abc import Sequence

import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.layouts.arena import ONE_HOT
from workspace.layouts.cells import Cells
from workspace.model import PREFERENCE, Item, Json, Labels, Outcome, Review, Row, Verdict, seen_from
from workspace.tasks.pairs import PairTask
from workspace.tasks.task import JudgedRow


class Arena(PairTask):
    field_names = ("conversations",)
    has_judges = True

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        sides = [candidate.messages for candidate in item.candidates]
        return {"conversations": screens.conversations(sides, item.metadata["flagged"] == "true")}

    def plain_fields(self, item: Item) -> Json:
        return {
            f"conversation-{side}": "\n\n".join(f"{m.role.upper()}: {m.content}" for m in candidate.messages)
            for side, candidate in zip("ab", item.candidates, strict=True)
        }

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        label = verdict.labels.get(PREFERENCE)
        if label is None:
            review: Review = "disputed" if verdict.people else "unreviewed"
            return Outcome(review, "disputed", "the votes are split", verdict.labels)
        if not verdict.people:
            return Outcome("unreviewed", labels=verdict.labels)
        if label == "unusable":
            return Outcome("rejected", "rejected", "judged unusable", verdict.labels)
        return Outcome("confirmed" if label == source.get(PREFERENCE) else "corrected", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        _, roles = self.columns.match(tuple(source.names))
        types |= {name: pa.int64() for role in ONE_HOT.values() for name in roles.get(role, [])}
        return pa.schema(types | dict.fromkeys(roles.get("winner", ["winner"]), pa.string()))

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells = Cells(self.columns, row.values)
        label = seen_from(row.item.swapped, row.outcome.labels.get(PREFERENCE) or "")
        # A source with no word for "both are bad" calls it a tie.
        coarse = "tie" if label == "both-bad" else label
        spellings = self.settings.values.get(label) or self.settings.values.get(coarse)
        winner = cells.column("winner") if cells.has("winner") else "winner"
        cells.row[winner] = str(spellings[0]) if spellings else None
        for side, role in ONE_HOT.items():
            if cells.filled(role):
                cells.row[cells.column(role)] = int(side == coarse) if spellings else None
        if cells.has("judge") and (row.outcome.review != "unreviewed" or row.judges > 1):
            cells.row[cells.column("judge")] = None
        return cells.row
