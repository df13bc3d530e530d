"""Argilla's own Hub layout: `.argilla/` and flat columns. Fields hold the data's own text, not our display HTML."""

import json
from collections import defaultdict
from functools import lru_cache
from uuid import UUID

import pyarrow as pa

from workspace.enrich.images import data_url
from workspace.formats.format import Context, Format, Kept
from workspace.home.vectors import VectorCache, has_all_vectors
from workspace.judging.votes import Votes
from workspace.model import Item, Json, Row, Vote
from workspace.signals.personal_data import Redactor
from workspace.signals.stored import CATEGORY
from workspace.tasks.questions import ANSWER_TYPES
from workspace.tasks.task import Task

TEXTS = pa.list_(pa.string())
METADATA_TYPES = {"terms": pa.string(), "integer": pa.int64(), "float": pa.float64()}


class ArgillaFormat(Format):
    takes_ties = True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        dataset = context.dataset
        self._schema = context.task.portable_schema(context.store.schema())
        self._responses = _responses(context.votes)
        self._withholding = Redactor(dataset).withholding
        self._categories = dataset.signals.values(CATEGORY)
        embedding = dataset.settings.embedding
        self._vectors = VectorCache(dataset.home, embedding) if embedding and has_all_vectors(dataset) else None
        self._inline = lru_cache(8)(self._as_markdown)
        self._types: pa.Schema | None = None

    @staticmethod
    def can_hold(task: Task) -> bool:
        return True

    def add(self, kept: Kept, split: str) -> None:
        item = kept.item
        fields = self.context.task.portable_fields(item, self._images(kept))
        if self._types is None:
            field_settings = self.context.task.portable_field_settings(list(fields))
            self._write_settings(field_settings)
            self._types = self._column_types(field_settings)
        row = {CATEGORY: self._categories.get(item.id)} | item.metadata | fields | self._vectors_of(item)
        row |= self._suggestions(item) | self._answers(self._responses.get(item.id, []))
        self.shards(split, self._types).add(row | {"id": item.id}, kept.size * 4 // 3)

    def _images(self, kept: Kept) -> list[str]:
        if not self.context.has_images:
            return []
        pictures = zip(kept.item.pictures, kept.images, strict=True)
        tags = [self._inline(p.sha, facts.size, facts.format) if facts else "*Image missing*" for p, facts in pictures]
        return tags or ["*No image*"]

    def _as_markdown(self, sha: str, size: int, kind: str) -> str:
        return f"![image]({data_url(self.context.read_image(sha, size), kind)})"

    def _vectors_of(self, item: Item) -> Row:
        if self._vectors is None:
            return dict(item.brought.vectors) if item.brought else {}
        keys = self._vectors.keys(item)
        found = self._vectors.get(keys.values())
        return {name: found.get(key) for name, key in keys.items()}

    def _suggestions(self, item: Item) -> Row:
        row = {}
        for name, suggestion in self.context.task.suggestions(item).items():
            row[f"{name}.suggestion"] = suggestion.value
            row[f"{name}.suggestion.agent"] = suggestion.agent
            row[f"{name}.suggestion.score"] = suggestion.score
        return row

    def _answers(self, votes: list[Vote]) -> Row:
        is_complete = sum(vote.status == "submitted" for vote in votes) >= self._schema.overlap
        row: Row = {"status": "completed" if is_complete else "pending"}
        for question in self._schema.questions if votes else ():
            name = question["name"]
            given = [vote for vote in votes if name in vote.values]
            row[f"{name}.responses"] = [self._withholding(vote.values[name]) for vote in given]
            row[f"{name}.responses.users"] = [str(UUID(vote.voter)) for vote in given]
            row[f"{name}.responses.status"] = [vote.status for vote in given]
        return row

    def _write_settings(self, fields: list[Json]) -> None:
        schema = self._schema
        shared = {
            "guidelines": schema.guidelines,
            "allow_extra_metadata": True,
            "distribution": schema.dataset_attributes()["distribution"],
        }
        parts = {"fields": _typed(fields), "questions": _typed(schema.questions), "metadata": _typed(schema.metadata)}
        settings = shared | parts | {"vectors": schema.vectors, "mapping": None}
        self.file(".argilla/settings.json").write(json.dumps(settings).encode())
        dataset = shared | {"name": self.context.dataset.name, "status": "ready"}
        self.file(".argilla/dataset.json").write(json.dumps(dataset).encode())

    def _column_types(self, fields: list[Json]) -> pa.Schema:
        own = self.context.task.portable_types(self.context.dataset.value_types)
        types = dict.fromkeys(("id", "status", "_server_id"), pa.string())
        types |= {field["name"]: own.get(field["name"], pa.string()) for field in fields}
        for part in self._schema.metadata:
            types[part["name"]] = own.get(part["name"], METADATA_TYPES[part["settings"]["type"]])
        types |= {vector["name"]: pa.list_(pa.float32()) for vector in self._schema.vectors}
        for question in self._schema.questions:
            name, kind = question["name"], ANSWER_TYPES[question["settings"]["type"]]
            types[f"{name}.suggestion"] = kind
            types[f"{name}.suggestion.agent"] = pa.string()
            types[f"{name}.suggestion.score"] = pa.list_(pa.float64()) if pa.types.is_list(kind) else pa.float64()
            if self._responses:
                types[f"{name}.responses"] = pa.list_(kind)
                types[f"{name}.responses.users"] = types[f"{name}.responses.status"] = TEXTS
        return pa.schema(types)


def _responses(votes: Votes) -> dict[str, list[Vote]]:
    """Each item's responses, with the lead's decision last. Argilla allows a person one response to a record."""
    by_item: dict[str, dict[str, Vote]] = defaultdict(dict)
    for vote in (*votes.of("annotator"), *votes.finals.values()):
        by_item[vote.item_id].pop(vote.voter, None)
        by_item[vote.item_id][vote.voter] = vote
    return {item_id: list(by_voter.values()) for item_id, by_voter in by_item.items()}


def _typed(parts: list[Json]) -> list[Json]:
    return [part | {"type": part["settings"]["type"]} for part in parts]
