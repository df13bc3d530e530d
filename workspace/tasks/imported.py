"""A dataset that Argilla exported: its own fields and questions, with its suggestions as the source's answers."""

from collections.abc import Iterator, Sequence
from statistics import mode
from typing import Any

import msgspec
import pyarrow as pa

from workspace.display import imported as display
from workspace.display.html import ShownImage
from workspace.model import Data, Item, Json, Labels, Outcome, Row, Schema, Suggestion, Text, Verdict
from workspace.settings import Settings
from workspace.tasks.schema import MARKDOWN
from workspace.tasks.task import JudgedRow, Task

ANSWER_TYPES = {
    "label_selection": pa.string(),
    "text": pa.string(),
    "rating": pa.int64(),
    "multi_label_selection": pa.list_(pa.string()),
    # With their ranks: the SDK writes only the values, and then cannot import its own export.
    "ranking": pa.list_(pa.struct({"value": pa.string(), "rank": pa.int64()})),
    "span": pa.list_(pa.struct({"label": pa.string(), "start": pa.int64(), "end": pa.int64()})),
}


class Imported(Task):
    def __init__(self, settings: Settings, is_remote: bool = False) -> None:
        super().__init__(settings, is_remote)
        assert settings.imported is not None
        self._schema = settings.imported
        self.question_types = {question["name"]: question["settings"]["type"] for question in self._schema.questions}
        # Spans are counted in a field's own characters, and another server runs a custom field's script.
        spanned = {question["settings"].get("field") for question in self._schema.questions}
        self._adapted = {
            field["name"]: field["settings"]
            for field in self._schema.fields
            if field["name"] not in spanned and not (is_remote and _is_custom(field))
        }

    @property
    def hidden_in_audit(self) -> list[str]:
        # Nobody writes the source's text by chance. Where texts are all that there is to judge, they have to show.
        return list(self.question_types) if self.closed_questions else []

    def problems(self) -> Iterator[str]:
        """Argilla checked these settings when the dataset was made."""
        return iter(())

    def schema(self) -> Schema:
        """A custom field is a script, which our pages do not run. Its data is shown in a text field instead."""
        fields = [
            field | {"settings": MARKDOWN} if _is_custom(field) and not self.is_remote else field
            for field in self._schema.fields
        ]
        return msgspec.structs.replace(self._schema, fields=fields)

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        linked = dict(zip((picture.name for picture in item.pictures), images, strict=True))
        values = self.plain_fields(item)
        return {name: display.field(value, self._adapted.get(name, {}), linked) for name, value in values.items()}

    def with_notices(self, fields: Json, notices: Sequence[str]) -> Json:
        """None, since its fields need not be HTML."""
        return fields

    def record_metadata(self, metadata: Json) -> Json:
        return metadata

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        return dict(item.brought.suggestions or {}) if item.brought else {}

    def plain_fields(self, item: Item) -> Json:
        values: Json = {}
        for name, field in item.fields.items():
            if isinstance(field, Text):
                values[name] = field.text
            elif isinstance(field, Data):
                values[name] = field.value
        return values

    def portable_fields(self, item: Item, inline_images: Sequence[str]) -> Json:
        return self.plain_fields(item)

    def portable_field_settings(self, names: Sequence[str]) -> list[Json]:
        return self._schema.fields

    def portable_schema(self, live: Schema) -> Schema:
        return live

    def portable_types(self, source: pa.Schema) -> dict[str, pa.DataType]:
        return dict(zip(source.names, source.types, strict=True))

    def decide(self, source: Labels, verdict: Verdict) -> Outcome:
        if not verdict.people:
            return Outcome("unreviewed", labels=source)
        labels = dict(verdict.labels)
        for name, rewrites in verdict.rewrites.items():
            labels[name] = _text_verdict(source.get(name), rewrites, verdict.people)
        if split := [name for name, label in labels.items() if label is None]:
            return Outcome("disputed", "disputed", f"the votes are split on {', '.join(split)}", labels)
        changed = any(labels[name] != label for name, label in source.items())
        return Outcome("corrected" if changed else "confirmed", labels=labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        return pa.schema(types | {name: ANSWER_TYPES[kind] for name, kind in self.question_types.items()})

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        return row.values | row.item.labels | row.outcome.labels


def _is_custom(field: Json) -> bool:
    return field["settings"]["type"] == "custom"


def _text_verdict(original: str | None, rewrites: list[str], people: int) -> Any:
    """The commonest text that people wrote. To replace the source's, it takes a majority for changing it."""
    if original is None or 2 * len(rewrites) > people:
        return mode(rewrites)
    return None if 2 * len(rewrites) == people else original
