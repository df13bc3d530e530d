"""The source's own columns, as a Hugging Face dataset."""

import pyarrow as pa

from workspace.formats.format import Context, Format, Kept
from workspace.tasks.task import Task

OURS = ("item_id", "review")


class HuggingFace(Format):
    takes_ties = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # A source that is itself an export has our columns already.
        types = context.task.export_types(context.dataset.value_types)
        theirs = [field for field in types if field.name not in OURS]
        self._schema = pa.schema([*theirs, *(pa.field(name, pa.string()) for name in OURS)])

    @staticmethod
    def can_hold(task: Task) -> bool:
        return True

    def add(self, kept: Kept, split: str) -> None:
        row = self.context.task.export_row(kept.row, self.image_cells(kept))
        self.shards(split, self._schema).add(row | {"item_id": kept.item.id, "review": kept.outcome.review}, kept.size)
