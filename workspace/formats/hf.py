"""The source's own columns, as a Hugging Face dataset."""

import re
from typing import Any

import pyarrow as pa

from workspace.formats.format import Context, Format, Kept
from workspace.tasks.task import IMAGE, Task

OURS = ("item_id", "review")
# Without leading zeros, which would be lost, and short enough for 64 bits.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0)?")


class HuggingFace(Format):
    takes_ties = True
    needs_source_values = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        source = context.task.export_types(context.dataset.value_types)
        self._renamed = {name: _free_name(name, source.names) for name in OURS if name in source.names}
        types = {self._renamed.get(field.name, field.name): field.type for field in source}
        self._has_whole_ids = types.get("id") == pa.string() and self._are_ids_whole_numbers()
        if self._has_whole_ids:
            types["id"] = pa.int64()
        self._single_images = [name for name, kind in types.items() if kind == IMAGE]
        self._schema = pa.schema(types | dict.fromkeys(OURS, pa.string()))

    @staticmethod
    def can_hold(task: Task) -> bool:
        return True

    def add(self, kept: Kept, split: str) -> None:
        row = self.context.task.export_row(kept.row, self.image_cells(kept))
        for name, free in self._renamed.items():
            row[free] = row.get(name)
        if self._has_whole_ids:
            row["id"] = _as_integer(row.get("id"))
        for name in self._single_images:
            if isinstance(row.get(name), list):
                row[name] = next(iter(row[name]), None)
        row["item_id"], row["review"] = kept.item.id, kept.outcome.review
        self.shards(split, self._schema).add(row, kept.size)

    def _are_ids_whole_numbers(self) -> bool:
        """Text ids become numbers for the mix, whose card has them so, and where a spreadsheet made 7 into 7.0."""
        dataset = self.context.dataset
        if self.context.task.numbers_its_rows:
            return all(_WHOLE_NUMBER.fullmatch(own) for own in dataset.rows.column("source_id").values if own)
        ids = [str(own).strip() for own in dataset.source_column("id").values if own not in (None, "")]
        return all(map(_WHOLE_NUMBER.fullmatch, ids)) and any(own.endswith(".0") for own in ids)


def _free_name(name: str, taken: list[str]) -> str:
    """What a source's own column is called, if it has the name of one of ours."""
    while name in taken:
        name = f"source_{name}"
    return name


def _as_integer(value: Any) -> int | None:
    return None if value in (None, "") else int(str(value).strip().removesuffix(".0"))
