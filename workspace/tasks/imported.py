"""A dataset that Argilla exported, to disk or to the Hub, whatever its fields and questions."""

import base64
import math
from collections.abc import Sequence
from typing import Any

import msgspec
import pyarrow as pa

from workspace.display.html import ShownImage
from workspace.errors import InvalidRowError
from workspace.model import Example, Item, Json, Outcome, Record, Row, Schema, Suggestion, Verdict
from workspace.settings import Settings
from workspace.sources.source import Source
from workspace.tasks.argilla_responses import by_person, flat_responses
from workspace.tasks.cells import Cells, NoLayoutError, item_id
from workspace.tasks.task import Task, UnsupportedError

FIELD_TYPES: dict[str, tuple[type, ...]] = {"chat": (list,), "custom": (dict, str)}


class Imported(Task):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        assert settings.imported is not None
        self._schema = settings.imported
        self._questions = {question["name"]: question["settings"] for question in self._schema.questions}
        self.label_questions = [
            name for name, question in self._questions.items() if question["type"] in ("label_selection", "rating")
        ]

    def check_settings(self, file: object) -> None:
        """Argilla checked these settings when the dataset was made."""

    def schema(self, overlap: int) -> Schema:
        return msgspec.structs.replace(self._schema, overlap=overlap)

    def parse(self, cells: Cells, source: Source) -> Item:
        try:
            record = self._nested(cells.row) if isinstance(cells.row.get("fields"), dict) else self._flat(cells.row)
        except (KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
            raise InvalidRowError(f"is not a record as Argilla exports it ({error!r})") from None
        self._check(record)
        labels = {name: s.value for name, s in (record.suggestions or {}).items() if name in self.label_questions}
        # The export's columns: fields and metadata by name, and each question's suggestion.
        cells.row = {"id": record.id} | (record.fields or {}) | (record.metadata or {})
        cells.row |= {f"{name}.suggestion": s.value for name, s in (record.suggestions or {}).items()}
        return Item(record.id, metadata=record.metadata or {}, labels=_as_text(labels), imported=record)

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        return self.plain_fields(item)

    def plain_fields(self, item: Item) -> Json:
        return dict((item.imported and item.imported.fields) or {})

    def suggestions(self, item: Item) -> dict[str, Suggestion]:
        return dict((item.imported and item.imported.suggestions) or {})

    def decide(self, item: Item, verdict: Verdict) -> Outcome:
        if not verdict.submitted:
            return Outcome("unreviewed", labels=item.labels)
        if split := [name for name, label in verdict.labels.items() if label is None]:
            return Outcome("disputed", "disputed", f"the votes are split on {', '.join(split)}", verdict.labels)
        changed = any(item.labels.get(name, label) != label for name, label in verdict.labels.items())
        return Outcome("corrected" if changed else "confirmed", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        return pa.schema(types | dict.fromkeys(self.label_questions, pa.string()))

    def export_row(self, row: Row, number: int, item: Item, outcome: Outcome, images: list[Json | None]) -> Row:
        return row | dict(outcome.labels)

    def example(self, item: Item, outcome: Outcome) -> Example:
        raise UnsupportedError("an imported dataset has no prompt and answer")

    def _nested(self, row: Row) -> Record:
        """A record of `to_disk`, whose responses have no status."""
        identity = _identity(row, row["fields"])
        answers = [
            (entry["user_id"], entry.get("status"), question, entry["value"])
            for question, entries in (row.get("responses") or {}).items()
            for entry in entries
        ]
        # A completed record had `overlap` submitted responses: if it has no more than that, they are the ones.
        if row.get("status") == "completed" and len({user for user, *_ in answers}) == self._schema.overlap:
            answers = [(user, status or "submitted", question, value) for user, status, question, value in answers]
        return Record(
            identity,
            row["fields"],
            row.get("metadata") or {},
            msgspec.convert(row.get("suggestions") or {}, dict[str, Suggestion]),
            msgspec.convert(row.get("vectors") or {}, dict[str, list[float]]),
            by_person(identity, answers),
        )

    def _flat(self, row: Row) -> Record:
        """A row of `to_hub`."""

        def named(parts: list[Json], prefix: str) -> Json:
            found = {part["name"]: row.get(part["name"], row.get(f"{prefix}.{part['name']}")) for part in parts}
            return {name: value for name, value in found.items() if value is not None}

        fields = {name: _field(value) for name, value in named(self._schema.fields, "fields").items()}
        if not any(field["name"] in row for field in self._schema.fields):
            raise NoLayoutError("has none of the fields in .argilla/settings.json")
        identity = _identity(row, fields)
        suggestions = {
            name: Suggestion(value, row.get(f"{name}.suggestion.agent"), score=row.get(f"{name}.suggestion.score"))
            for name in self._questions
            if (value := row.get(f"{name}.suggestion")) is not None
        }
        return Record(
            identity,
            fields,
            named(self._schema.metadata, "metadata"),
            suggestions,
            msgspec.convert(named(self._schema.vectors, "vector"), dict[str, list[float]]),
            flat_responses(row, identity, self._questions),
        )

    def _check(self, record: Record) -> None:
        """Refuse what Argilla would, and put values in the form that its API takes."""
        fields = record.fields or {}
        for field in self._schema.fields:
            value, kind = fields.get(field["name"]), field["settings"]["type"]
            if value is None and field["required"]:
                raise InvalidRowError(f"lacks the required field `{field['name']}`")
            if value is not None and not isinstance(value, FIELD_TYPES.get(kind, (str,))):
                raise InvalidRowError(f"has a value in `{field['name']}` that a {kind} field cannot hold")
        dimensions = {vector["name"]: vector["dimensions"] for vector in self._schema.vectors}
        for name, vector in record.vectors.items():
            if len(vector) != dimensions.get(name) or not math.isfinite(sum(vector)):
                raise InvalidRowError(f"has a vector `{name}` that does not fit the settings")
        finite = {k: v for k, v in (record.metadata or {}).items() if not isinstance(v, float) or math.isfinite(v)}
        record.metadata = finite
        for name, suggestion in (record.suggestions or {}).items():
            suggestion.value = self._value(name, suggestion.value)
        for response in record.responses:
            response.values = {name: self._value(name, value) for name, value in response.values.items()}

    def _value(self, name: str, value: Any) -> Any:
        if name not in self._questions:
            raise InvalidRowError(f"answers the unknown question `{name}`")
        kind, options = self._questions[name]["type"], [o["value"] for o in self._questions[name].get("options") or []]
        if kind == "label_selection" and isinstance(value, bool):
            value = str(value).lower()
        many = kind in ("multi_label_selection", "ranking", "span")
        if many != isinstance(value, list) or (kind == "text" and not isinstance(value, str)):
            raise InvalidRowError(f"has a value for `{name}` that a {kind} question cannot take")
        if kind == "ranking":  # the SDK exports a ranking as its values in order
            value = [v if isinstance(v, dict) else {"value": v, "rank": rank} for rank, v in enumerate(value, 1)]
        chosen = [v.get("label", v.get("value")) if isinstance(v, dict) else v for v in (value if many else [value])]
        if kind != "text" and (strange := [label for label in chosen if label not in options]):
            raise InvalidRowError(f"has the value {strange[0]!r} for `{name}`, which is not one of its options")
        return value


def _identity(row: Row, fields: Json) -> str:
    return str(row["id"]) if row.get("id") is not None else item_id([], sorted(fields.items()))


def _field(value: Any) -> Any:
    """On the Hub an image field is an Image feature."""
    if isinstance(value, dict) and set(value) == {"bytes", "path"}:
        kind = "png" if (value["bytes"] or b"").startswith(b"\x89PNG") else "jpeg"
        return (
            f"data:image/{kind};base64,{base64.b64encode(value['bytes']).decode()}" if value["bytes"] else value["path"]
        )
    return value


def _as_text(labels: Json) -> dict[str, str]:
    return {name: str(label) for name, label in labels.items()}
