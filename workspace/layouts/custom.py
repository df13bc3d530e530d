"""A row of a task that a settings file alone defines: a column for each field, and perhaps one for each question."""

import re
from typing import Any

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout, item_id
from workspace.layouts.messages import conversation
from workspace.model import Field, Item, Messages, Pictures, Text
from workspace.model.votes import comparable
from workspace.settings import Field as FieldSettings
from workspace.settings import Question
from workspace.sources.source import Source


def count_column(field: str) -> str:
    """Stored with a row that has a list of images in a field, so that the export's column is known to be a list."""
    return f"workspace:images in {field}"


def _parse(cells: Cells, source: Source) -> Item:
    settings = cells.settings
    cells.require(*(f"field:{field.name}" for field in settings.fields))
    fields = {field.name: _field(cells, field) for field in settings.fields}
    item = Item("", fields)
    texts = [(name, field) for name, field in sorted(fields.items()) if not isinstance(field, Pictures)]
    item.id = item_id(item.pictures, texts)
    for question in settings.questions:
        if cells.filled(role := f"question:{question.name}"):
            item.labels[question.name] = comparable(_answer(cells, role, question, fields))
    item.metadata["origin"] = cells.optional_text("origin") or source.label
    return item


def _field(cells: Cells, field: FieldSettings) -> Field:
    role = f"field:{field.name}"
    if field.required and not cells.filled(role) and field.type != "image":
        raise cells.error(role, "has no value")
    if field.type == "image":
        is_list = isinstance(cells.get(role), list)
        pictures = cells.pictures(role) if cells.filled(role) or field.required else []
        if is_list or len(pictures) > 1:
            cells.row[count_column(field.name)] = len(pictures)
        return Pictures(pictures)
    if not cells.filled(role):
        return Text("")
    if field.type == "text":
        return Text(cells.text(role))
    messages, pictures = conversation(cells, role)
    if pictures:
        raise cells.error(role, "holds images, which need a field of their own")
    return Messages(messages)


def _answer(cells: Cells, role: str, question: Question, fields: dict[str, Field]) -> Any:
    """A cell as the answer to a question, in the form that Argilla's API takes."""
    match question.type:
        case "text":
            return cells.text(role)
        case "label_selection":
            return _label(cells, role, question, cells.get(role))
        case "rating":
            return int(_label(cells, role, question, cells.get(role)))
        case "multi_label_selection":
            return list(dict.fromkeys(_label(cells, role, question, part) for part in _parts(cells, role)))
        case "ranking":
            return _ranking(cells, role, question)
        case _:
            return _spans(cells, role, question, fields[str(question.field)])


def _label(cells: Cells, role: str, question: Question, value: Any) -> str:
    """By its key, by its text, or as `values` spells it."""
    spelled = cells.spelled(value)
    for label, text in question.labels.items():
        if spelled in (cells.spelled(label), cells.spelled(text)):
            return label
    raise cells.error(role, f"has {value!r}, not one of {', '.join(question.labels)}")


def _parts(cells: Cells, role: str) -> list[Any]:
    value = cells.get(role)
    if isinstance(value, str) and not value.lstrip().startswith("["):
        return [part for part in re.split(r"\s*[,;|>]\s*", value.strip()) if part]
    return cells.nested(role, list[Any]) if isinstance(value, str | list) else [value]


def _ranking(cells: Cells, role: str, question: Question) -> list[dict[str, Any]]:
    """Labels with the best first, or each with its `rank`."""
    ranking: list[dict[str, Any]] = []
    for place, part in enumerate(_parts(cells, role), 1):
        value, rank = (part.get("value"), part.get("rank")) if isinstance(part, dict) else (part, place)
        if not isinstance(rank, int) or not 1 <= rank <= len(question.labels):
            raise cells.error(role, f"has the rank {rank!r}, not one from 1 to {len(question.labels)}")
        ranking.append({"value": _label(cells, role, question, value), "rank": rank})
    if sorted(part["value"] for part in ranking) != sorted(question.labels):
        raise cells.error(role, f"does not rank each of {', '.join(question.labels)} once")
    return ranking


def _spans(cells: Cells, role: str, question: Question, field: Field) -> list[dict[str, Any]]:
    length = len(field.text) if isinstance(field, Text) else 0
    spans = []
    for part in cells.nested(role, list[dict[str, Any]]):
        start, end = part.get("start"), part.get("end")
        if not isinstance(start, int) or not isinstance(end, int) or not 0 <= start < end <= length:
            raise InvalidRowError(f"has a span from {start!r} to {end!r}, which is not in `{question.field}`")
        spans.append({"label": _label(cells, role, question, part.get("label")), "start": start, "end": end})
    return spans


LAYOUT = Layout("custom", _parse, optional=("id", "origin"))
