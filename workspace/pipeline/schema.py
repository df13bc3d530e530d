"""Creating a dataset in Argilla, and changing its settings without orphaning answers."""

from collections.abc import Iterator

import msgspec

from workspace.errors import InputError, counted
from workspace.model import Json, Response, Schema, Store, changed_parts
from workspace.pipeline.work import Work, store_at
from workspace.settings import Settings


def wanted_schema(work: Work, overlap: int | None) -> Schema:
    current = work.manifest.schema or work.settings.imported
    schema = work.task.schema(overlap or (current.overlap if current else 1))
    # Annotators can read the recipe, so it is whole only where a colleague's export needs it.
    whole = msgspec.to_builtins(msgspec.structs.replace(work.settings, guidelines=""))
    schema.recipe = whole if work.manifest.location.api_url else {"task": work.settings.task}
    return schema


def refuse_unsafe_changes(work: Work, before: Settings, after: Schema, store: Store) -> None:
    def refuse(problem: str) -> None:
        raise InputError(f"{problem}. Undo that, or push under a new --name. Nothing was changed.")

    old, new = before.embedding, work.settings.embedding
    if old and new and work.dataset.embedded.entries and (old.model, old.dimensions) != (new.model, new.dimensions):
        refuse(f"`embedding.model` was {old.model}, and vectors of two models cannot be compared")
    applied = work.manifest.schema or after
    changes = list(changed_parts(applied, after))
    if {field["name"] for field in applied.fields} != {field["name"] for field in after.fields}:
        refuse(f"The fields of {work.name} cannot change, since answers were given to what they show")
    if any(kind == "questions" for kind, *_ in changes):
        responses = store.responses() + (work.review_store.responses() if work.review_store else [])
        was = {question["name"]: question for question in applied.questions}
        for kind, name, part in changes:
            for problem in _orphaned(was[name], part, responses) if kind == "questions" and name in was else ():
                refuse(problem)
    for kind, name, part in changes:
        previous = next((p for p in applied.metadata if p["name"] == name), None) if kind == "metadata" else None
        if previous and part and previous["settings"]["type"] != part["settings"]["type"]:
            refuse(f"The type of `metadata.{name}` cannot change")


def apply_schema(work: Work, store: Store, schema: Schema) -> None:
    manifest = work.manifest
    if not store.locate():
        store.create(schema)
    elif manifest.schema and manifest.schema != schema:
        # A vector whose size changed before any was stored has to be made anew.
        resized = [
            v for v in manifest.schema.vectors if all(v["dimensions"] != w["dimensions"] for w in schema.vectors)
        ]
        without = msgspec.structs.replace(
            manifest.schema, vectors=[v for v in manifest.schema.vectors if v not in resized]
        )
        if resized:
            store.update(manifest.schema, without)
        store.update(without, schema)
        if work.review_store:
            work.review_store.update(review_schema(manifest.schema), review_schema(schema))
    manifest.schema, manifest.location.dataset_id = schema, store.locate()
    work.dataset.save()


def locate_for_push(work: Work) -> Store:
    store = store_at(work.home, work.name, work.manifest.location)
    if store.locate() and (store.recipe() or {}).get("task") != work.settings.task and not work.manifest.schema:
        raise InputError(f"Argilla already has another dataset named {work.name}. Choose a new one with --name.")
    return store


def review_schema(schema: Schema) -> Schema:
    votes = {"name": "votes", "title": "Votes", "required": True, "settings": {"type": "text", "use_markdown": True}}
    return Schema(
        [votes, *schema.fields], schema.questions, schema.metadata, [], schema.guidelines, 1, {"task": "review"}
    )


def _orphaned(before: Json, after: Json | None, responses: list[Response]) -> Iterator[str]:
    name = before["name"]
    answers = [response.values[name] for response in responses if name in response.values]
    if answers and (after is None or after["settings"]["type"] != before["settings"]["type"]):
        yield f"Removing or retyping `questions.{name}` would orphan {counted(len(answers), 'answer')}"
    elif after:
        remaining = [option["value"] for option in after["settings"].get("options", [])]
        for label in (option["value"] for option in before["settings"].get("options", [])):
            uses = sum(label == answer or (isinstance(answer, list) and label in answer) for answer in answers)
            if uses and label not in remaining:
                yield f"Removing `questions.{name}.labels.{label}` would orphan {counted(uses, 'answer')}"
