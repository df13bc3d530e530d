"""Argilla's own Hub layout: `.argilla/` and flat columns. Fields hold the data's own text, not our display HTML."""

import json
from functools import lru_cache
from uuid import UUID

import pyarrow as pa

from workspace.enrich.images import data_url
from workspace.formats.format import Context, Format, Kept
from workspace.model import Json
from workspace.tasks.task import FINDINGS

TEXTS = pa.list_(pa.string())
ANSWER_TYPES = {
    "rating": pa.int64(),
    "multi_label_selection": TEXTS,
    # With their ranks: the SDK writes only the values, and then cannot import its own export.
    "ranking": pa.list_(pa.struct({"value": pa.string(), "rank": pa.int64()})),
    "span": pa.list_(pa.struct({"label": pa.string(), "start": pa.int64(), "end": pa.int64()})),
}
METADATA_TYPES = {"integer": pa.int64(), "float": pa.float64()}


class ArgillaFormat(Format):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._types: pa.Schema | None = None
        self._metadata = [
            part for part in context.schema.metadata if part["name"] != FINDINGS or context.task.settings.imported
        ]
        self._inline = lru_cache(8)(
            lambda sha, size, kind: f"![image]({data_url(context.read_image(sha, size), kind)})"
        )

    def add(self, kept: Kept, split: str) -> None:
        item, context = kept.item, self.context
        fields = context.task.plain_fields(item)
        if context.has_images:
            pictures = zip(item.pictures, kept.images, strict=True)
            tags = [self._inline(p.sha, f.size, f.format) if f else "*Image missing*" for p, f in pictures]
            fields = {"image": "\n".join(tags) or "*No image*"} | fields
        if self._types is None:
            self._types = self._start(list(fields))
        responses = context.responses.get(item.id, [])
        complete = sum(response.status == "submitted" for response in responses) >= context.schema.overlap
        row = {"id": item.id, "status": "completed" if complete else "pending"} | context.metadata(item) | fields
        row |= context.vectors(item)
        for name, suggestion in context.task.suggestions(item).items():
            row[f"{name}.suggestion"] = suggestion.value
            row[f"{name}.suggestion.agent"], row[f"{name}.suggestion.score"] = suggestion.agent, suggestion.score
        for name in (question["name"] for question in context.schema.questions if responses):
            given = [response for response in responses if name in response.values]
            row[f"{name}.responses"] = [response.values[name] for response in given]
            row[f"{name}.responses.users"] = [str(UUID(response.user_id)) for response in given]
            row[f"{name}.responses.status"] = [response.status for response in given]
        self.shards(split, self._types).add(row, kept.size * 4 // 3)

    def _start(self, field_names: list[str]) -> pa.Schema:
        """Write `.argilla/`, and return the columns' types."""
        context, schema = self.context, self.context.schema
        imported = context.task.settings.imported
        fields = (
            schema.fields
            if imported
            else [
                {
                    "name": name,
                    "title": name,
                    "required": True,
                    "settings": {"type": "text", "use_markdown": name == "image"},
                }
                for name in field_names
            ]
        )
        distribution = schema.dataset_attributes()["distribution"]
        settings = {
            "guidelines": schema.guidelines,
            "fields": _typed(fields),
            "questions": _typed(schema.questions),
            "metadata": _typed(self._metadata),
            "vectors": schema.vectors,
            "allow_extra_metadata": True,
            "distribution": distribution,
            "mapping": None,
        }
        self.file(".argilla/settings.json").write(json.dumps(settings).encode())
        dataset = {
            "name": context.name,
            "status": "ready",
            "guidelines": schema.guidelines,
            "distribution": distribution,
        }
        self.file(".argilla/dataset.json").write(json.dumps(dataset | {"allow_extra_metadata": True}).encode())

        source = dict(zip(context.source_types.names, context.source_types.types, strict=True)) if imported else {}
        types = dict.fromkeys(("id", "status", "_server_id"), pa.string())
        types |= {field["name"]: source.get(field["name"], pa.string()) for field in fields}
        for part in self._metadata:
            types[part["name"]] = source.get(part["name"], METADATA_TYPES.get(part["settings"]["type"], pa.string()))
        types |= {vector["name"]: pa.list_(pa.float32()) for vector in schema.vectors}
        for question in schema.questions:
            name, kind = question["name"], ANSWER_TYPES.get(question["settings"]["type"], pa.string())
            score = pa.list_(pa.float64()) if pa.types.is_list(kind) else pa.float64()
            types |= {
                f"{name}.suggestion": kind,
                f"{name}.suggestion.agent": pa.string(),
                f"{name}.suggestion.score": score,
            }
            if context.responses:
                types |= {
                    f"{name}.responses": pa.list_(kind),
                    f"{name}.responses.users": TEXTS,
                    f"{name}.responses.status": TEXTS,
                }
        return pa.schema(types)


def _typed(parts: list[Json]) -> list[Json]:
    return [part | {"type": part["settings"]["type"]} for part in parts]
