"""Holding an imported record to its dataset's settings, as Argilla's own API would."""

import math
from typing import Any

from workspace.errors import InvalidRowError
from workspace.model import Json, Record, Schema

FIELD_TYPES: dict[str, tuple[type, ...]] = {"chat": (list,), "custom": (dict, str)}
LIST_QUESTIONS = ("multi_label_selection", "ranking", "span")


def check_record(record: Record, schema: Schema) -> None:
    """Refuse what Argilla would, and put values in the form that its API takes."""
    for field in schema.fields:
        _check_field(field, (record.fields or {}).get(field["name"]))
    dimensions = {vector["name"]: vector["dimensions"] for vector in schema.vectors}
    for name, vector in record.vectors.items():
        if len(vector) != dimensions.get(name) or not math.isfinite(sum(vector)):
            raise InvalidRowError(f"has a vector `{name}` that does not fit the settings")
    record.metadata = {name: value for name, value in (record.metadata or {}).items() if _is_storable(value)}
    questions = {question["name"]: question["settings"] for question in schema.questions}
    for name, suggestion in (record.suggestions or {}).items():
        suggestion.value = _answer(name, questions.get(name), suggestion.value)
    for response in record.responses:
        response.values = {name: _answer(name, questions.get(name), value) for name, value in response.values.items()}


def _check_field(field: Json, value: Any) -> None:
    kind = field["settings"]["type"]
    if value is None and field["required"]:
        raise InvalidRowError(f"lacks the required field `{field['name']}`")
    if value is not None and not isinstance(value, FIELD_TYPES.get(kind, (str,))):
        raise InvalidRowError(f"has a value in `{field['name']}` that a {kind} field cannot hold")


def _is_storable(value: Any) -> bool:
    return not isinstance(value, float) or math.isfinite(value)


def _answer(name: str, settings: Json | None, value: Any) -> Any:
    if settings is None:
        raise InvalidRowError(f"answers the unknown question `{name}`")
    kind = settings["type"]
    if (kind in LIST_QUESTIONS) != isinstance(value, list) or (kind == "text" and not isinstance(value, str)):
        raise InvalidRowError(f"has a value for `{name}` that a {kind} question cannot take")
    if kind == "label_selection" and isinstance(value, bool):
        value = str(value).lower()
    if kind == "ranking":  # the SDK exports a ranking as its values in order
        value = [v if isinstance(v, dict) else {"value": v, "rank": rank} for rank, v in enumerate(value, 1)]
    if kind != "text":
        _check_options(name, settings, value if isinstance(value, list) else [value])
    return value


def _check_options(name: str, settings: Json, parts: list[Any]) -> None:
    options = [option["value"] for option in settings.get("options") or []]
    for part in parts:
        chosen = part.get("label", part.get("value")) if isinstance(part, dict) else part
        if chosen not in options:
            raise InvalidRowError(f"has the value {chosen!r} for `{name}`, which is not one of its options")
