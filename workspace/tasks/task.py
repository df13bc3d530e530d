"""What every task provides, and what they share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import pyarrow as pa

from workspace import limits
from workspace.display.html import ShownImage
from workspace.errors import InputError, InvalidRowError
from workspace.model import Example, Item, Json, Outcome, Row, Schema, Suggestion, Verdict
from workspace.settings import Metadata, Question, Settings
from workspace.sources.source import Source
from workspace.tasks.cells import Cells, Columns

IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})
IMAGE_TAG = "<image>"
FINDINGS = "findings"
CATEGORY = "instruction-category"


class UnsupportedError(Exception):
    """An item cannot be expressed in a trainer's format. It is dropped with this detail."""

    def __init__(self, detail: str, reason: str = "unsupported") -> None:
        super().__init__(detail)
        self.reason = reason


class Task(ABC):
    roles: ClassVar[tuple[str, ...]] = ()
    field_names: ClassVar[tuple[str, ...]] = ()
    # The questions that the task's rules read, each with its labels. A text question has none.
    question_labels: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # Whether other datasets are checked against this one for leaks.
    is_benchmark: ClassVar[bool] = False
    has_source_votes: ClassVar[bool] = False
    trainer_formats: ClassVar[tuple[str, ...]] = ()

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.columns = Columns(settings)
        self.label_questions = [name for name, labels in self.question_labels.items() if labels]

    def check_settings(self, file: object) -> None:
        """Refuse settings that the task's rules could not work with, naming the key."""
        settings = self.settings
        questions = {question.name: question for question in settings.questions}
        all_labels = sorted({label for labels in self.question_labels.values() for label in labels})
        problems = [
            *(f"`columns.{r}` is not one of {', '.join(self.roles)}" for r in settings.columns if r not in self.roles),
            *(f"`values.{v}` is not one of {', '.join(all_labels)}" for v in settings.values if v not in all_labels),
            *(f"`metadata` cannot use the name {m.name}" for m in settings.metadata if m.name in _RESERVED),
        ]
        if sorted(field.name for field in settings.fields) != sorted(self.field_names):
            problems.append(f"`fields` must have the names {', '.join(self.field_names)}; titles are free")
        for name, labels in self.question_labels.items():
            question = questions.get(name)
            if question is None or (question.type == "text") != (not labels):
                problems.append(f"`questions` must have a {'label_selection' if labels else 'text'} named {name}")
            elif not set(labels[:2]) <= set(question.labels) <= set(labels):
                problems.append(
                    f"the keys of `questions.{name}.labels` must be among {', '.join(labels)}, and include the first "
                    "two; their text is free, and `values` says how the source spells them"
                )
            elif labels and not question.required:
                problems.append(f"`questions.{name}.required` must be true")
        if problems:
            raise InputError(f"{file}: {problems[0]}.")

    def schema(self, overlap: int) -> Schema:
        settings, embedding = self.settings, self.settings.embedding
        markdown = {"type": "text", "use_markdown": True}
        return Schema(
            fields=[
                {"name": f.name, "title": f.title, "required": True, "settings": markdown} for f in settings.fields
            ],
            questions=[_question(question) for question in settings.questions],
            metadata=[_metadata(entry) for entry in (*settings.metadata, Metadata(name=FINDINGS, title="Findings"))],
            vectors=[{"name": v.name, "title": v.title, "dimensions": embedding.dimensions} for v in embedding.vectors]
            if embedding
            else [],
            guidelines=settings.guidelines or None,
            overlap=overlap,
        )

    def read(self, row: Row, source: Source) -> tuple[Item, Cells]:
        """Turn a row into an item, or raise InvalidRowError."""
        cells = Cells(self.columns, row)
        item = self.parse(cells, source)
        if len(item.prompt) + sum(map(len, item.answers + item.captions)) > limits.TEXT_CHARACTERS:
            raise InvalidRowError(f"has more than the limit of {limits.TEXT_CHARACTERS:,} characters of text")
        for entry in self.settings.metadata:
            if entry.column and cells.filled(role := f"metadata:{entry.name}"):
                item.metadata[entry.name] = _metadata_value(cells, role, entry.type)
        return item, cells

    @abstractmethod
    def parse(self, cells: Cells, source: Source) -> Item: ...

    @abstractmethod
    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        """The record's fields as HTML, first the one that findings are shown above."""

    @abstractmethod
    def plain_fields(self, item: Item) -> Json:
        """The item's texts, without markup."""

    def source_labels(self, item: Item) -> dict[str, str]:
        """What the source says, for each question where it says something."""
        return item.labels

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        origin = self.settings.origin(item.origin)
        return {name: Suggestion(label, origin.agent, origin.by) for name, label in self.source_labels(item).items()}

    def preferred_answer(self, item: Item) -> str:
        """The answer that a trainer would learn from, or "" where the source prefers none."""
        return item.answers[0] if item.answers else ""

    def vector_text(self, item: Item, kind: str) -> str:
        if kind == "answer":
            return self.preferred_answer(item) or item.answers[0]
        return " ".join(item.captions) if kind == "caption" else item.prompt.replace(IMAGE_TAG, " ").strip()

    @abstractmethod
    def decide(self, item: Item, verdict: Verdict) -> Outcome:
        """What votes make of an item, or with none, what the source does. Checks and discards are applied later."""

    def export_types(self, source: pa.Schema) -> pa.Schema:
        return source

    @abstractmethod
    def export_row(self, row: Row, number: int, item: Item, outcome: Outcome, images: list[Json | None]) -> Row: ...

    def exported_swapped(self, item: Item, outcome: Outcome) -> bool:
        """Whether the first side of the exported row is B on screen."""
        return item.swapped

    @abstractmethod
    def example(self, item: Item, outcome: Outcome) -> Example: ...


# Argilla's flat export writes metadata over these columns of its own.
_RESERVED = ("id", "status", "_server_id", FINDINGS)


def _question(question: Question) -> Json:
    options = [{"value": value, "text": text, "description": None} for value, text in question.labels.items()]
    settings: Json = (
        {"use_markdown": False} if question.type == "text" else {"options": options, "visible_options": None}
    )
    return {
        "name": question.name,
        "title": question.title,
        "description": question.description,
        "required": question.required,
        "settings": {"type": question.type} | settings,
    }


def _metadata(entry: Metadata) -> Json:
    bounds = {"values": None} if entry.type == "terms" else {"min": None, "max": None}
    return {
        "name": entry.name,
        "title": entry.title,
        "visible_for_annotators": entry.visible,
        "settings": {"type": entry.type} | bounds,
    }


def _metadata_value(cells: Cells, role: str, kind: str) -> Any:
    value = cells.get(role)
    if kind == "terms":
        return str(value).lower() if isinstance(value, bool) else cells.text(role).strip()
    try:
        number = float(cells.text(role))
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (kind == "integer" and not number.is_integer()):
        raise cells.error(role, f"is not {'a whole' if kind == 'integer' else 'a finite'} number")
    return int(number) if kind == "integer" else number
