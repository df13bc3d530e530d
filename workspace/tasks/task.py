"""What every task provides, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import ClassVar, NamedTuple

import pyarrow as pa
from msgspec.structs import replace

from workspace.display import html
from workspace.display.html import ShownImage
from workspace.layouts.reader import RowReader
from workspace.model import Example, Item, Json, Labels, Outcome, Row, Schema, Suggestion, Verdict
from workspace.settings import Question, Settings
from workspace.tasks.schema import FINDINGS, RESERVED_METADATA, schema_of

IMAGE = pa.struct({"bytes": pa.binary(), "path": pa.string()})


class UnsupportedError(Exception):
    """An item cannot be expressed in a trainer's format. It is dropped with this detail."""

    def __init__(self, detail: str, reason: str = "unsupported") -> None:
        super().__init__(detail)
        self.reason = reason


class JudgedRow(NamedTuple):
    """An item's first row, with what became of the item."""

    values: Row
    number: int
    item: Item
    outcome: Outcome
    # How many of the source's judges voted on the item.
    judges: int = 0


class Task(ABC):
    """A settings file, and the few rules that say what its answers mean."""

    field_names: ClassVar[tuple[str, ...]] = ()
    # The questions that the rules read, each with its labels. A text question has none.
    question_labels: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # How many candidates an item has. With none, it has no prompt and answer for a trainer or a model.
    candidates: ClassVar[int] = 0
    # Whether its rows are votes by named judges on named models.
    has_judges: ClassVar[bool] = False
    # Whether it has the setting `rewrite`.
    can_rewrite: ClassVar[bool] = False
    # Whether its export has an `id` for every row, which is a number wherever it can be.
    numbers_its_rows: ClassVar[bool] = False

    def __init__(self, settings: Settings, is_remote: bool = False) -> None:
        self.settings = settings
        self.is_remote = is_remote
        # Whether any of the dataset's items has a picture. An export sets it.
        self.has_images = False
        self.reader = RowReader(settings)
        self.columns = self.reader.columns
        # The type of each question that decides an item's outcome.
        self.question_types = {
            name: "label_selection" if labels else "text" for name, labels in self.question_labels.items()
        }

    @property
    def closed_questions(self) -> list[str]:
        """Those whose answers can be compared and counted: all but text."""
        return [name for name, kind in self.question_types.items() if kind != "text"]

    @property
    def text_questions(self) -> list[str]:
        return [name for name, kind in self.question_types.items() if kind == "text"]

    @property
    def hidden_in_audit(self) -> list[str]:
        """The questions whose suggestions would give the source's answer away."""
        return self.closed_questions

    def problems(self) -> Iterator[str]:
        """What in the settings the task's rules could not work with."""
        yield from self.problems_of_any_task()
        settings = self.settings
        if any(field.column for field in settings.fields) or any(question.column for question in settings.questions):
            yield "only a custom task takes a `column` in `fields` and `questions`; this one takes `columns`"
        if sorted(field.name for field in settings.fields) != sorted(self.field_names):
            yield f"`fields` must have the names {', '.join(self.field_names)}; titles are free"
        questions = {question.name: question for question in settings.questions}
        for name, labels in self.question_labels.items():
            if name not in questions or questions[name].type != self.question_types[name]:
                yield f"`questions` must have a {self.question_types[name]} named {name}"
            else:
                yield from _question_problems(questions[name], labels)

    def problems_of_any_task(self) -> Iterator[str]:
        settings, roles = self.settings, self.reader.roles
        labels = sorted({label for question in settings.questions for label in question.labels})
        labels += [label for own in self.question_labels.values() for label in own if label not in labels]
        yield from (f"`columns.{r}` is not one of {', '.join(roles)}" for r in settings.columns if r not in roles)
        yield from (f"`values.{v}` is not one of {', '.join(labels)}" for v in settings.values if v not in labels)
        for entry in settings.metadata:
            if entry.name in RESERVED_METADATA:
                yield f"`metadata` cannot use the name {entry.name}"
        if settings.rewrite and not self.can_rewrite:
            yield "`rewrite` is for the tasks pairs and vision-mix"
        for layout in self.reader.layouts:
            for first, second in combinations(layout.needs, 2):
                if shared := set(self.columns.names.get(first, [])) & set(self.columns.names.get(second, [])):
                    yield f"`columns.{first}` and `columns.{second}` both name {min(shared)!r}"

    def advice(self, unread: Sequence[str]) -> str:
        """Anything to say about a source that has these columns, which the settings do not know."""
        return ""

    def schema(self) -> Schema:
        """The dataset's settings in Argilla."""
        return schema_of(self.settings)

    @abstractmethod
    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        """The record's fields."""

    def with_notices(self, fields: Json, notices: Sequence[str]) -> Json:
        """The same fields, with lines of ours above the first."""
        first = next(iter(fields))
        return fields | {first: html.stack([*map(html.notice, notices), fields[first]])}

    def record_metadata(self, metadata: Json) -> Json:
        """The part of what is known of an item that its record holds."""
        names = (*(entry.name for entry in self.settings.metadata), FINDINGS)
        return {name: metadata[name] for name in names if name in metadata}

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        origin = self.settings.origin(item.origin)
        return {name: Suggestion(label, origin.agent, origin.by) for name, label in item.labels.items()}

    @abstractmethod
    def plain_fields(self, item: Item) -> Json:
        """The item's texts, without markup."""

    def portable_fields(self, item: Item, inline_images: Sequence[str]) -> Json:
        """The fields for any other Argilla: the texts as written, and the images as Markdown."""
        image = {"image": "\n".join(inline_images)} if inline_images else {}
        return image | self.plain_fields(item)

    def portable_field_settings(self, names: Sequence[str]) -> list[Json]:
        return [
            {"name": n, "title": n, "required": True, "settings": {"type": "text", "use_markdown": n == "image"}}
            for n in names
        ]

    def portable_schema(self, live: Schema) -> Schema:
        """The settings for any other Argilla, which has none of our findings."""
        return replace(live, metadata=[part for part in live.metadata if part["name"] != FINDINGS])

    def portable_types(self, source: pa.Schema) -> dict[str, pa.DataType]:
        """The types of those fields and metadata that are not plain texts and numbers."""
        return {}

    def original_texts(self, item: Item) -> dict[str, str]:
        """What each text question's box holds before anyone types in it."""
        return {name: item.labels[name] for name in self.text_questions if name in item.labels}

    @abstractmethod
    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        """What votes make of an item, or with none, what the source does. Checks and discards are applied later."""

    def export_types(self, source: pa.Schema) -> pa.Schema:
        """The columns of the cleaned rows, given the source's."""
        return source

    @abstractmethod
    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row: ...

    def exported_swapped(self, swapped: bool, outcome: Outcome) -> bool:
        """Whether the first side of the exported row is B on screen, given whether the source row's is."""
        return swapped

    def example(self, item: Item, outcome: Outcome) -> Example:
        raise UnsupportedError("it has no prompt and answer")


def _question_problems(question: Question, labels: tuple[str, ...]) -> Iterator[str]:
    if not set(labels[:2]) <= set(question.labels) <= set(labels):
        yield (
            f"the keys of `questions.{question.name}.labels` must be among {', '.join(labels)}, and include the first "
            "two; their text is free, and `values` says how the source spells them"
        )
    if labels and not question.required:
        yield f"`questions.{question.name}.required` must be true"
