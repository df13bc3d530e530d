"""Vision-LLM-Alignment's preference data: one JSON array, with image paths relative to the folder."""

import json

import pyarrow as pa

from workspace.formats.format import PARQUET_COPY, TAG_WITH_LINE_END, Format, Kept
from workspace.model.items import IMAGE_TAG
from workspace.tasks.task import Task, UnsupportedError

# A turn's `value` is text or a list, and a Parquet column cannot be both, so the copy has a column for each.
COPY_TYPES = pa.schema(dict.fromkeys(("id", "image", "prompt", "chosen", "rejected", "review"), pa.string()))


class VisionLlmAlignment(Format):
    parquet_folder = PARQUET_COPY

    @staticmethod
    def can_hold(task: Task) -> bool:
        """Pairs of single answers, which whole conversations between models are not."""
        return task.candidates == 2 and not task.has_judges

    def add(self, kept: Kept, split: str) -> None:
        if len(kept.images) != 1:
            raise UnsupportedError("it takes exactly one image")
        example = self.example(kept)
        answers = [message.content for message in example.chosen + (example.rejected or [])]
        if len(answers) > 2 or example.prompt[0].role == "system":
            raise UnsupportedError("it takes no system prompt, and one answer for each side")
        # It takes earlier turns folded, and strips the letters of "USER:" and "ASSISTANT:" from a prompt's ends, so the
        # tag has to come first.
        prompt = f"{IMAGE_TAG}\n{TAG_WITH_LINE_END.sub('', kept.item.prompt)}"
        turns = [{"from": "human", "value": prompt}, {"from": "gpt", "value": answers}]
        row = {"id": kept.item.id, "image": self.image_files(kept)[0], "conversations": turns}
        row["review"] = kept.outcome.review
        file = self.file(f"data/{split}.json")
        is_first = not file.tell()
        if is_first:
            self.callback(file.write, b"\n]\n")
        # ASCII, because it opens the file in the locale's encoding.
        file.write((b"[\n" if is_first else b",\n") + json.dumps(row).encode())
        copy = dict(zip(COPY_TYPES.names, (row["id"], row["image"], prompt, *answers, row["review"]), strict=True))
        self.shards(split, COPY_TYPES).add(copy, len(prompt) + sum(map(len, answers)))
