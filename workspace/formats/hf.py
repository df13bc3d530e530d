"""The source's own columns, as a Hugging Face dataset."""

import pyarrow as pa

from workspace.formats.format import Context, Format, Kept

OURS = ("item_id", "review")


class HuggingFace(Format):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # A source that is itself an export has our columns already.
        theirs = [field for field in context.task.export_types(context.source_types) if field.name not in OURS]
        self._schema = pa.schema([*theirs, *(pa.field(name, pa.string()) for name in OURS)])

    def add(self, kept: Kept, split: str) -> None:
        row = self.context.task.export_row(kept.row, kept.number, kept.item, kept.outcome, self.image_cells(kept))
        self.shards(split, self._schema).add(row | {"item_id": kept.item.id, "review": kept.outcome.review}, kept.size)
