"""TRL's conversational rows: preference pairs for DPOTrainer, or instructions for SFTTrainer."""

from functools import cache

import pyarrow as pa

from workspace.formats.format import TAG_WITH_LINE_END, Format, Kept
from workspace.model import Json, Message
from workspace.tasks.task import IMAGE


class Trl(Format):
    def add(self, kept: Kept, split: str) -> None:
        example, visual = self.example(kept), self.context.has_images
        if example.rejected is None:
            columns = {"messages": example.prompt + example.chosen}
        else:
            columns = {"prompt": example.prompt, "chosen": example.chosen, "rejected": example.rejected}
        row: Json = {name: [_message(message, visual) for message in messages] for name, messages in columns.items()}
        row |= {"images": self.image_cells(kept), "item_id": kept.item.id, "review": kept.outcome.review}
        self.shards(split, _schema(tuple(columns), visual)).add(row, kept.size)


def _message(message: Message, visual: bool) -> Json:
    if not visual:
        return {"role": message.role, "content": message.content}
    blocks: list[Json] = []
    for position, text in enumerate(TAG_WITH_LINE_END.split(message.content)):
        if position:
            blocks.append({"type": "image"})
        if text:
            blocks.append({"type": "text", "text": text})
    return {"role": message.role, "content": blocks}


@cache
def _schema(columns: tuple[str, ...], visual: bool) -> pa.Schema:
    content = pa.list_(pa.struct({"type": pa.string(), "text": pa.string()})) if visual else pa.string()
    messages = pa.list_(pa.struct({"role": pa.string(), "content": content}))
    types = dict.fromkeys(columns, messages)
    if visual:
        types["images"] = pa.list_(IMAGE)
    return pa.schema(types | {"item_id": pa.string(), "review": pa.string()})
