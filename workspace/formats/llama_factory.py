"""LLaMA-Factory's sharegpt rows, with the dataset_info.json that makes the folder its `dataset_dir`."""

import json
from functools import cache

import msgspec
import pyarrow as pa

from workspace.formats.format import PARQUET_COPY, Context, Format, Kept
from workspace.model import Json, Message
from workspace.tasks.task import UnsupportedError

SPEAKERS = {"system": "system", "user": "human", "assistant": "gpt"}
MEDIA_TAGS = ("<image>", "<video>", "<audio>")
TURN = pa.struct({"from": pa.string(), "value": pa.string()})
TYPES = {
    "conversations": pa.list_(TURN),
    "chosen": TURN,
    "rejected": TURN,
    "images": pa.list_(pa.string()),
    "item_id": pa.string(),
    "review": pa.string(),
}


class LlamaFactory(Format):
    parquet_folder = PARQUET_COPY

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._info: Json = {}
        self.callback(lambda: (context.folder / "dataset_info.json").write_text(json.dumps(self._info, indent=2)))

    def add(self, kept: Kept, split: str) -> None:
        example = self.example(kept, MEDIA_TAGS)
        # It skips a malformed row with only a warning, so we drop that row here, with a reason.
        if len(example.chosen) > 1 or len(example.rejected or []) > 1:
            raise UnsupportedError("the conversations part before their last answers, and it takes one shared history")
        roles = [message.role for message in example.prompt + example.chosen]
        roles = roles[1:] if roles[0] == "system" else roles
        if roles != ["user", "assistant"] * (len(roles) // 2):
            raise UnsupportedError("the turns do not alternate")
        if example.rejected is None:
            row: Json = {"conversations": [_turn(message) for message in example.prompt + example.chosen]}
        else:
            row = {"conversations": [_turn(message) for message in example.prompt]}
            row |= {"chosen": _turn(example.chosen[0]), "rejected": _turn(example.rejected[0])}
        if self.context.has_images:
            row["images"] = self.image_files(kept)
        name = self.context.dataset.name + ("" if split == "train" else f"_{split}")
        if name not in self._info:
            self._info[name] = {
                "file_name": f"data/{split}.jsonl",
                "formatting": "sharegpt",
                **({} if example.rejected is None else {"ranking": True}),
                "columns": {"messages": "conversations"} | {column: column for column in list(row)[1:]},
            }
        row |= {"item_id": kept.item.id, "review": kept.outcome.review}
        line = msgspec.json.encode(row)
        self.file(f"data/{split}.jsonl").write(line + b"\n")
        self.shards(split, _schema(tuple(row))).add(row, len(line))


@cache
def _schema(columns: tuple[str, ...]) -> pa.Schema:
    return pa.schema({column: TYPES[column] for column in columns})


def _turn(message: Message) -> Json:
    return {"from": SPEAKERS[message.role], "value": message.content}
