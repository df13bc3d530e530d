"""A record as Argilla exports it, to disk or to the Hub, whatever its fields and questions."""

import base64
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from workspace.errors import InvalidRowError
from workspace.layouts.argilla_responses import by_person, flat_responses
from workspace.layouts.argilla_values import check_record
from workspace.layouts.cells import Cells, NoLayoutError, embedded_images
from workspace.layouts.layout import Layout, item_id
from workspace.model import Data, Field, Item, Json, Pictures, Record, Row, Schema, Suggestion, Text
from workspace.model.votes import comparable
from workspace.settings import Settings
from workspace.sources.image_names import is_url
from workspace.sources.source import Source

# The field that holds the images which the record's own fields link to.
LINKED_IMAGES = "workspace:images"
_IMAGE_ENDING = re.compile(r"\.(jpe?g|png|webp|gif|bmp|tiff?|avif)([?#].*)?$", re.IGNORECASE)


def item_of(record: Record, schema: Schema, cells: Cells) -> Item:
    """The item that a record stands for. Its suggestions are the source's labels. Inline images go to `cells`."""
    values, suggestions = record.fields or {}, record.suggestions or {}
    fields: dict[str, Field] = {}
    for name, value in values.items():
        fields[name] = Text(value) if isinstance(value, str) else Data(value)
    links = [link for field in schema.fields for link in _linked_images(values.get(field["name"]), field["settings"])]
    if links:
        fields[LINKED_IMAGES] = Pictures([cells.picture(LINKED_IMAGES, link) for link in dict.fromkeys(links)])
    labels = {name: comparable(suggestion.value) for name, suggestion in suggestions.items()}
    brought = Record(record.id, suggestions=suggestions, vectors=record.vectors, responses=record.responses)
    return Item(record.id, fields, record.metadata or {}, labels, brought=brought)


def disk_notes(settings: Settings) -> Iterator[str]:
    """What a `to_disk` export has lost."""
    for name in _rankings(settings.imported) if settings.imported else ():
        yield f"Answers to {name} are not read, since `to_disk` loses a ranking's order. `to_hub` keeps it."


def _rankings(schema: Schema) -> list[str]:
    return [question["name"] for question in schema.questions if question["settings"]["type"] == "ranking"]


def _parse(cells: Cells, source: Source) -> Item:
    schema = cells.settings.imported
    assert schema is not None
    read = _from_disk if isinstance(cells.row.get("fields"), dict) else _from_hub
    try:
        record = read(cells.row, schema)
        check_record(record, schema)
        item = item_of(record, schema, cells)
    except (KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise InvalidRowError(f"is not a record as Argilla exports it ({error!r})") from None
    # The export's columns: fields and metadata by name, and each question's suggestion.
    cells.row = {"id": record.id} | (record.fields or {}) | (record.metadata or {})
    cells.row |= {f"{name}.suggestion": s.value for name, s in (record.suggestions or {}).items()}
    return item


def _from_disk(row: Row, schema: Schema) -> Record:
    """A record of `to_disk`, whose responses have no status."""
    identity = _identity(row, row["fields"])
    rankings = _rankings(schema)
    given = [(question, entry) for question, entries in (row.get("responses") or {}).items() for entry in entries]
    # A completed record had `overlap` submitted responses: if it has no more than that, they are the ones.
    are_submitted = row.get("status") == "completed" and len({e["user_id"] for _, e in given}) == schema.overlap
    answers = []
    for question, entry in given:
        status = entry.get("status") or ("submitted" if are_submitted else None)
        # The SDK writes a ranking's values without their ranks, in the order of the options.
        has_lost_order = question in rankings and all(isinstance(value, str) for value in entry["value"])
        answers.append((entry["user_id"], status, question, None if has_lost_order else entry["value"]))
    return Record(
        identity,
        row["fields"],
        row.get("metadata") or {},
        msgspec.convert(row.get("suggestions") or {}, dict[str, Suggestion]),
        msgspec.convert(row.get("vectors") or {}, dict[str, list[float]]),
        by_person(identity, answers),
    )


def _from_hub(row: Row, schema: Schema) -> Record:
    """A row of `to_hub`."""
    if not any(field["name"] in row for field in schema.fields):
        raise NoLayoutError("has none of the fields in .argilla/settings.json")
    fields = {name: _field_value(value) for name, value in _named(row, schema.fields, "fields").items()}
    identity, questions = _identity(row, fields), [question["name"] for question in schema.questions]
    suggestions = {
        name: Suggestion(value, row.get(f"{name}.suggestion.agent"), score=row.get(f"{name}.suggestion.score"))
        for name in questions
        if (value := row.get(f"{name}.suggestion")) is not None
    }
    return Record(
        identity,
        fields,
        _named(row, schema.metadata, "metadata"),
        suggestions,
        msgspec.convert(_named(row, schema.vectors, "vector"), dict[str, list[float]]),
        flat_responses(row, identity, questions),
    )


def _named(row: Row, parts: list[Json], prefix: str) -> Json:
    found = {part["name"]: row.get(part["name"], row.get(f"{prefix}.{part['name']}")) for part in parts}
    return {name: value for name, value in found.items() if value is not None}


def _identity(row: Row, fields: Json) -> str:
    return str(row["id"]) if row.get("id") is not None else item_id([], sorted(fields.items()))


def _field_value(value: Any) -> Any:
    """On the Hub an image field is an Image feature."""
    if not isinstance(value, dict) or set(value) != {"bytes", "path"}:
        return value
    if not value["bytes"]:
        return value["path"]
    kind = "png" if value["bytes"].startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(value['bytes']).decode()}"


def _linked_images(value: Any, settings: Json) -> Iterator[str]:
    """The images that a field holds inline, or would have the browser fetch from outside."""
    for text in _texts_in(value):
        is_whole_field = settings["type"] == "image"
        is_image_address = settings["type"] == "custom" and is_url(text) and _IMAGE_ENDING.search(text)
        if is_whole_field or is_image_address:
            yield text
        elif settings.get("use_markdown") or settings["type"] == "custom":
            yield from (link for link in embedded_images(text) if is_url(link) or link.startswith("data:image/"))


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


LAYOUT = Layout("argilla", _parse)
