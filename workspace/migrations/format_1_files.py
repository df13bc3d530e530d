"""The files of a dataset in format 1, as release 0.1.0 wrote them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from workspace.home.manifest import Location
from workspace.model import Json, Message, Record, Schema
from workspace.settings import Settings

T = TypeVar("T")

FILES = ("links.json", "images.json", "findings.json", "audit.json", "opinions.json", "shown.jsonl", "embedded.jsonl")
# A part held a row's values beside these columns.
NUMBER, ITEM_ID, ITEM, PROBLEM = ("workspace:row", "workspace:item_id", "workspace:item", "workspace:problem")
EARLIER_VERSION = " (earlier version)"


class Source(Struct):
    """The rows that a source's new version lacked were a source of their own, with no signature."""

    key: str
    label: str
    signature: str
    reading: str
    folder: str
    rows: int
    invalid: int
    whole: bool


class Manifest(Struct):
    name: str
    settings: Settings
    location: Location
    schema: Schema | None
    sources: list[Source]
    against: list[str]
    review: Location | None
    sample: bool
    trust_answers: bool
    findings: dict[str, int]
    done: dict[str, str]


class Item(Struct):
    id: str
    prompt: str = ""
    answers: list[str] = []
    pictures: list[tuple[str, str]] = []  # a name and a hash. links.json had the hashes of those found by name
    captions: list[str] = []
    conversations: list[list[Message]] = []
    models: list[str] = []
    metadata: Json = {}
    labels: dict[str, str] = {}
    votes: list[tuple[str, str, str, Any]] = []  # item, judge, question, value
    margin: float | None = None
    unsure: bool = False
    swapped: bool = False
    imported: Record | None = None


class Finding(Struct):
    item_id: str
    reason: str
    detail: str
    other: str = ""
    other_dataset: str = ""
    similarity: float | None = None


class Draw(Struct):
    position: int
    answered_before: bool


class Opinion(Struct):
    model: str
    at: datetime
    labels: dict[str, str]
    prediction: str | None


def manifests(datasets: Path) -> Iterator[Manifest]:
    """Any other manifest.json is upgraded already, or is not ours."""
    for path in sorted(datasets.glob("*/manifest.json")):
        with suppress(msgspec.DecodeError, IsADirectoryError):
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
            manifest.name = path.parent.name
            yield manifest


def document(path: Path, kind: type[T]) -> T:
    return msgspec.json.decode(path.read_bytes(), type=kind) if path.exists() else kind()


def journal(path: Path) -> dict[str, str]:
    """A mapping that was saved by appending lines. A crash could cut one short."""
    entries: dict[str, str] = {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            entries.update(msgspec.json.decode(line, type=dict[str, str]))
    return entries
