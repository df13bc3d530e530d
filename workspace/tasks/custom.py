"""A task that its settings file alone defines: text, image and chat fields, and any of Argilla's questions."""

from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa
from msgspec.structs import replace

from workspace.display import dialogue, html
from workspace.display.html import ShownImage
from workspace.layouts.cells import Cells
from workspace.layouts.custom import count_column
from workspace.model import Item, Json, Messages, Pictures, Row, Schema, Text
from workspace.model.items import folded
from workspace.settings import Settings
from workspace.tasks.questions import QuestionsTask
from workspace.tasks.task import IMAGE, JudgedRow

IMAGE_HEIGHT = 300
PLAIN = {"type": "text", "use_markdown": False}


class Custom(QuestionsTask):
    def __init__(self, settings: Settings, is_remote: bool = False) -> None:
        super().__init__(settings, is_remote)
        self.question_types = {question.name: question.type for question in settings.questions}
        # Spans are counted in a field's own characters, so such a field holds its text and none of our markup.
        self._spanned = {question.field for question in settings.questions if question.type == "span"}
        self._image_fields = [field.name for field in settings.fields if field.type == "image"]

    def problems(self) -> Iterator[str]:
        yield from self.problems_of_any_task()
        settings = self.settings
        if not any(field.required for field in settings.fields):
            yield "`fields` needs at least one that is required"
        if not any(question.required for question in settings.questions):
            yield "`questions` needs at least one that is required"
        texts = [field.name for field in settings.fields if field.type == "text"]
        for question in settings.questions:
            if question.type == "span" and question.field not in texts:
                yield f"`questions.{question.name}.field` must name a text field: {', '.join(texts)}"
        if len(self._spanned) < list(self.question_types.values()).count("span"):
            yield "two span questions cannot mark one field"

    def schema(self) -> Schema:
        schema, required = super().schema(), {field.name: field.required for field in self.settings.fields}
        fields = [field | {"required": required[field["name"]]} for field in schema.fields]
        return replace(schema, fields=[f | {"settings": PLAIN} if f["name"] in self._spanned else f for f in fields])

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        shown, remaining = {}, iter(images)
        for name, field in item.fields.items():
            if isinstance(field, Pictures):
                shown[name] = html.gallery(list(islice(remaining, len(field.pictures))), IMAGE_HEIGHT)
            elif isinstance(field, Messages):
                shown[name] = dialogue.chat(field.messages, len(images))
            elif isinstance(field, Text) and field.text:
                shown[name] = html.same_length_text(field.text) if name in self._spanned else html.text(field.text)
        return {name: value for name, value in shown.items() if value}

    def with_notices(self, fields: Json, notices: Sequence[str]) -> Json:
        ours = {name: value for name, value in fields.items() if name not in self._spanned}
        return fields | super().with_notices(ours, notices) if ours else fields

    def plain_fields(self, item: Item) -> Json:
        texts = {}
        for name, field in item.fields.items():
            if isinstance(field, Messages):
                texts[name] = folded(field.messages)
            elif isinstance(field, Text):
                texts[name] = field.text
        return texts

    def portable_fields(self, item: Item, inline_images: Sequence[str]) -> Json:
        remaining, texts = iter(inline_images), self.plain_fields(item)
        for name, field in item.fields.items():
            if isinstance(field, Pictures):
                texts[name] = "\n".join(islice(remaining, len(field.pictures)))
        return {name: texts[name] for name in item.fields}

    def portable_field_settings(self, names: Sequence[str]) -> list[Json]:
        return [
            field | {"settings": PLAIN | {"use_markdown": field["name"] in self._image_fields}}
            for field in self.schema().fields
        ]

    def export_types(self, source: pa.Schema) -> pa.Schema:
        """An image field's column holds a list wherever a row has several."""
        cells = Cells(self.columns, dict.fromkeys(source.names))
        types = {self._own_name(field.name): field.type for field in source}
        for name in self._image_fields:
            types[cells.column(f"field:{name}")] = pa.list_(IMAGE) if count_column(name) in types else IMAGE
            types.pop(count_column(name), None)
        return super().export_types(pa.schema(types))

    def export_row(self, row: JudgedRow, images: list[Json | None]) -> Row:
        cells, remaining = Cells(self.columns, row.values), iter(images)
        for name, field in row.item.fields.items():
            if isinstance(field, Pictures):
                cells.row[cells.column(f"field:{name}")] = list(islice(remaining, len(field.pictures)))
        values = {self._own_name(name): value for name, value in cells.row.items()}
        return super().export_row(row._replace(values=values), images)

    def _own_name(self, column: str) -> str:
        """A question's verdict takes its name. A column of that name stays, unless it held the source's answer."""
        is_in_the_way = column in self.question_types and column not in self.columns.names.get(f"question:{column}", [])
        return f"source_{column}" if is_in_the_way else column
