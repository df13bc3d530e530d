"""What a format is given, and what formats share."""

import re
from abc import abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import pyarrow as pa

from workspace.formats.parquet import Shards
from workspace.home.dataset import Dataset
from workspace.judging.votes import Votes
from workspace.model import Example, ImageFacts, Item, Json, Message, Outcome, Store
from workspace.model.items import IMAGE_TAG
from workspace.tasks.task import JudgedRow, Task, UnsupportedError

PARQUET_COPY = "parquet"
TAG_WITH_LINE_END = re.compile(rf"{IMAGE_TAG}\n|\n?{IMAGE_TAG}")


@dataclass
class Context:
    """Where a format writes, and the dataset that its rows are from."""

    folder: Path
    dataset: Dataset
    task: Task
    store: Store
    votes: Votes

    def __post_init__(self) -> None:
        self.has_images = self.task.has_images = self.dataset.rows.has_pictures
        # Rows that share a picture are usually neighbours.
        self.read_image = lru_cache(8)(self.dataset.images.read)
        self.image_cell = lru_cache(8)(self._image_cell)

    def _image_cell(self, sha: str, size: int, name: str) -> Json:
        return {"bytes": self.read_image(sha, size), "path": name or None}


class Kept(NamedTuple):
    """A row that goes into the export."""

    row: JudgedRow
    images: list[ImageFacts | None]  # None where it is missing or broken

    @property
    def item(self) -> Item:
        return self.row.item

    @property
    def outcome(self) -> Outcome:
        return self.row.outcome

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        size = sum(map(len, self.item.texts()))
        for facts in self.images:
            size += facts.size if facts else 0
        return size


class Format(ExitStack):
    """A writer, whose files are complete once its `with` block ends."""

    # Where its shards go. A format whose `data/` is JSON keeps a copy elsewhere, for `load_dataset`.
    parquet_folder = "data"
    # Whether it can write a pair in which neither answer is preferred.
    takes_ties = False
    # Whether it writes the source's own columns, which are otherwise not read.
    needs_source_values = False

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self._shards: dict[str, Shards] = {}
        self._files: dict[str, IO[bytes]] = {}
        self._copied: set[str] = set()  # the images, and the folders made for them

    @staticmethod
    def can_hold(task: Task) -> bool:
        """By default a format is a trainer's, which takes a prompt and answers."""
        return task.candidates > 0

    @abstractmethod
    def add(self, kept: Kept, split: str) -> None:
        """Write a row, or raise UnsupportedError before writing anything."""

    def shards(self, split: str, schema: pa.Schema) -> Shards:
        if split not in self._shards:
            self._shards[split] = self.enter_context(Shards(self.context.folder / self.parquet_folder, split, schema))
        return self._shards[split]

    def file(self, name: str) -> IO[bytes]:
        if name not in self._files:
            path = self.context.folder / name
            path.parent.mkdir(exist_ok=True)
            self._files[name] = self.enter_context(path.open("wb"))
        return self._files[name]

    def image_cells(self, kept: Kept) -> list[Any]:
        """Values for an Image feature, with the original bytes."""
        return [
            facts and self.context.image_cell(picture.sha, facts.size, picture.name)
            for picture, facts in zip(kept.item.pictures, kept.images, strict=True)
        ]

    def image_files(self, kept: Kept) -> list[str]:
        """Copy a row's images into the export, and return their paths in it."""
        paths = []
        for picture, facts in zip(kept.item.pictures, kept.images, strict=True):
            assert facts is not None
            path = f"images/{picture.sha[:2]}/{picture.sha[2:32]}.{facts.format.lower().replace('jpeg', 'jpg')}"
            if path not in self._copied:
                self._copied.add(path)
                self._copy(picture.sha, facts.size, self.context.folder / path)
            paths.append(path)
        return paths

    def _copy(self, sha: str, size: int, path: Path) -> None:
        if sha[:2] not in self._copied:
            self._copied.add(sha[:2])
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.context.read_image(sha, size))

    def example(self, kept: Kept, reserved: tuple[str, ...] = (IMAGE_TAG,)) -> Example:
        """A row as trainers take it, with exactly one tag in its prompt for each image.

        A trainer reads the `reserved` tags as media wherever they stand, so a row whose text has others is refused.
        """
        if not all(kept.images):
            raise UnsupportedError("an image is missing or broken")
        example = self.context.task.example(kept.item, kept.outcome)
        count = len(kept.images)
        example.prompt = _with_image_tags(example.prompt, count)
        messages = example.prompt + example.chosen + (example.rejected or [])
        for tag in reserved:
            if sum(message.content.count(tag) for message in messages) != (count if tag == IMAGE_TAG else 0):
                raise UnsupportedError(f"the text holds {tag}, which the trainer would read as media")
        if not all(message.content.strip() for message in messages):
            raise UnsupportedError("a message is empty")
        return example


def _with_image_tags(prompt: list[Message], count: int) -> list[Message]:
    """If the user's turns do not have a tag for each image, all the tags go at the start of the first."""
    asked = [index for index, message in enumerate(prompt) if message.role == "user"]
    if not count or sum(prompt[index].content.count(IMAGE_TAG) for index in asked) == count:
        return prompt
    tagged = list(prompt)
    for index in asked:
        tags = f"{IMAGE_TAG}\n" * count if index == asked[0] else ""
        tagged[index] = Message("user", tags + TAG_WITH_LINE_END.sub("", prompt[index].content))
    return tagged
