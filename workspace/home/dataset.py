"""One dataset's folder in the home: its manifest, its rows, and what has been worked out about its items."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from workspace.errors import InputError
from workspace.home import Home
from workspace.home.files import Journal, digest, remove, write_atomically
from workspace.home.rows import StoredRow, read_item_ids, read_part
from workspace.model import Finding, Item, Schema
from workspace.settings import Settings

T = TypeVar("T")
NAME = re.compile(r"\w([\w .-]{0,78}\w)?")


class StoredSource(Struct):
    key: str  # where it was read from
    label: str  # what exports call it
    signature: str  # of its content
    reading: str  # of the settings that turned its rows into items
    folder: str
    rows: int = 0
    invalid: int = 0
    whole: bool = True  # not cut off by --limit
    named_images: bool = False


class Location(Struct):
    workspace: str
    api_url: str | None = None
    dataset_id: str | None = None


class Manifest(Struct):
    name: str
    settings: Settings
    location: Location
    schema: Schema | None = None  # as last applied
    sources: list[StoredSource] = []
    against: list[str] = []
    review: Location | None = None
    sample: bool = False
    trust_answers: bool = False
    items: int = 0
    findings: dict[str, int] = {}  # items for each reason
    # For each step, a digest of the inputs that it last finished with.
    done: dict[str, str] = {}


class Draw(Struct):
    """An item in the audit sample."""

    position: int
    answered_before: bool


class Opinion(Struct):
    """What a model asked by `suggest` made of an item."""

    model: str
    at: datetime
    labels: dict[str, str] = {}
    prediction: str | None = None


class Document(Generic[T]):
    """A JSON file that is read once and replaced whole."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self.path = path
        self._kind = kind

    @cached_property
    def value(self) -> T:
        return msgspec.json.decode(self.path.read_bytes(), type=self._kind) if self.path.exists() else self._kind()

    def save(self, value: T) -> None:
        write_atomically(self.path, msgspec.json.encode(value))
        self.value = value


class Dataset:
    def __init__(self, home: Home, manifest: Manifest) -> None:
        self.home = home
        self.manifest = manifest
        self.name = manifest.name
        self.path = home.datasets / manifest.name
        # Hashes of the images that were found by name, for each item, and of all the images that its items use.
        self.links = Document(self.path / "links.json", dict[str, list[str]])
        self.image_shas = Document(self.path / "images.json", set[str])
        self.findings = Document(self.path / "findings.json", list[Finding])
        self.audit = Document(self.path / "audit.json", dict[str, Draw])
        self.opinions = Document(self.path / "opinions.json", dict[str, Opinion])

    @classmethod
    def find(cls, home: Home, name: str) -> "Dataset | None":
        path = home.datasets / name / "manifest.json"
        if not NAME.fullmatch(name) or not path.exists():
            return None
        return cls(home, msgspec.json.decode(path.read_bytes(), type=Manifest))

    @classmethod
    def open(cls, home: Home, name: str) -> "Dataset":
        if dataset := cls.find(home, name):
            return dataset
        if names := ", ".join(dataset.name for dataset in cls.all(home)):
            raise InputError(f"There is no dataset named {name!r} in {home.path}. Choose one of: {names}.")
        raise InputError(f"There is no dataset named {name!r}: {home.path} is empty. Run `workspace push` first.")

    @classmethod
    def all(cls, home: Home) -> list["Dataset"]:
        return [dataset for path in sorted(home.datasets.glob("*")) if (dataset := cls.find(home, path.name))]

    @property
    def settings(self) -> Settings:
        return self.manifest.settings

    @cached_property
    def shown(self) -> Journal:
        """For each item in Argilla, a digest of what its record shows."""
        return Journal(self.path / "shown.jsonl")

    @cached_property
    def embedded(self) -> Journal:
        """For each item whose vectors are in Argilla, its inferred category or ""."""
        return Journal(self.path / "embedded.jsonl")

    @property
    def content(self) -> str:
        """Changes whenever the items or their images do."""
        return digest([source.folder for source in self.manifest.sources], self.links.value)

    def save(self) -> None:
        write_atomically(self.path / "manifest.json", msgspec.json.encode(self.manifest))

    def finished(self, step: str, inputs: str) -> None:
        self.manifest.done[step] = inputs
        self.save()

    def parts(self, source: StoredSource) -> list[Path]:
        return sorted((self.path / "rows" / source.folder).glob("*.parquet"))

    def remove_unlisted_rows(self) -> None:
        listed = {source.folder for source in self.manifest.sources}
        for folder in self.path.glob("rows/*"):
            if folder.name not in listed:
                remove(folder)

    def item_ids(self, sources: list[StoredSource] | None = None) -> list[str | None]:
        """The item of each row, or None for an invalid one."""
        sources = self.manifest.sources if sources is None else sources
        return [item_id for source in sources for part in self.parts(source) for item_id in read_item_ids(part)]

    def rows_of(self, source: StoredSource, with_values: bool = False) -> Iterator[StoredRow]:
        for part in self.parts(source):
            yield from read_part(part, source.label, with_values)

    def rows(self, with_values: bool = False) -> Iterator[StoredRow]:
        """Every row. An item's first row has its images, and the votes of all its rows."""
        links, further = self.links.value, dict(self._further_rows)
        for source in self.manifest.sources:
            for row in self.rows_of(source, with_values):
                if item := row.item:
                    for picture, sha in zip(item.pictures, links.get(item.id, ()), strict=False):
                        picture.sha = sha
                    for other in further.pop(item.id, ()):
                        item.votes += other.votes
                        item.contested |= other.labels != item.labels
                yield row

    def items(self) -> Iterator[Item]:
        seen = set()
        for row in self.rows():
            if row.item and row.item.id not in seen:
                seen.add(row.item.id)
                yield row.item

    @cached_property
    def _further_rows(self) -> dict[str, list[Item]]:
        """The votes and labels of each item's rows after its first. Only parts that have such rows are decoded."""
        seen: set[str] = set()
        further = defaultdict(list)
        for part in (part for source in self.manifest.sources for part in self.parts(source)):
            repeats = set()
            for index, item_id in enumerate(read_item_ids(part)):
                if item_id in seen:
                    repeats.add(index)
                elif item_id:
                    seen.add(item_id)
            for index, row in enumerate(read_part(part, "", False) if repeats else ()):
                if index in repeats and row.item:
                    further[row.item.id].append(Item(row.item.id, labels=row.item.labels, votes=row.item.votes))
        return further

    def replace_sources(self, sources: list[StoredSource]) -> None:
        self.manifest.sources = sources
        self.manifest.items = len(set(self.item_ids()) - {None})
        self.__dict__.pop("_further_rows", None)
