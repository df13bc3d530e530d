"""A dataset that Argilla exported: its own fields and questions, with its suggestions as the source's answers."""

from collections.abc import Iterator, Sequence

import msgspec
import pyarrow as pa

from workspace.display import imported as display
from workspace.display.html import ShownImage
from workspace.model import Data, Item, Json, Schema, Suggestion, Text
from workspace.settings import Settings
from workspace.tasks.questions import QuestionsTask
from workspace.tasks.schema import MARKDOWN


class Imported(QuestionsTask):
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
        linked = {picture.name: image for picture, image in zip(item.pictures, images, strict=True) if picture.name}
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


def _is_custom(field: Json) -> bool:
    return field["settings"]["type"] == "custom"
