"""Creating a dataset in Argilla, and changing its settings without orphaning answers."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from workspace.errors import InputError, counted
from workspace.home.dataset import Dataset
from workspace.judging.votes import read_votes
from workspace.model import Json, Schema, Store, Vote, changed_parts
from workspace.settings import Settings
from workspace.stores import find_review_store, store_at
from workspace.sync.merge import merge_schemas
from workspace.tasks import task_of
from workspace.tasks.schema import MARKDOWN

VOTES_FIELD = "votes"


def wanted_schema(dataset: Dataset) -> Schema:
    """What the dataset's settings ask for. The overlap is no setting, and stays as it was last given."""
    schema = task_of(dataset).schema()
    # Annotators can read the recipe, so it is whole only where a colleague's export needs it.
    recipe = {"task": dataset.settings.task}
    if dataset.is_remote:
        recipe = msgspec.to_builtins(replace(dataset.settings, guidelines=""))
    return replace(schema, recipe=recipe, overlap=(dataset.manifest.schema or schema).overlap)


def review_schema(schema: Schema) -> Schema:
    votes = {"name": VOTES_FIELD, "title": "Votes", "required": True, "settings": MARKDOWN}
    return replace(schema, fields=[votes, *schema.fields], vectors=[], overlap=1, recipe={"task": "review"})


def store_for_push(dataset: Dataset) -> Store:
    """The dataset's store, which need not exist yet."""
    store = store_at(dataset.home, dataset.name, dataset.manifest.location)
    is_new_here = dataset.manifest.schema is None
    if store.locate() and is_new_here and (store.recipe() or {}).get("task") != dataset.settings.task:
        raise InputError(f"Argilla already has another dataset named {dataset.name}. Choose a new one with --name.")
    return store


def refuse_unsafe_changes(dataset: Dataset, store: Store, before: Settings) -> None:
    if problem := next(_unsafe_changes(dataset, store, before), None):
        raise InputError(f"{problem}. Undo that, or push under a new --name. Nothing was changed.")


def apply_schema(dataset: Dataset, store: Store, overlap: int | None = None) -> None:
    """Create the dataset in Argilla, or give it what has changed in its settings, and save the manifest."""
    manifest, wanted = dataset.manifest, wanted_schema(dataset)
    wanted.overlap = overlap or wanted.overlap
    found = store.locate()
    if found != manifest.location.dataset_id or not found:
        # What was written to a dataset that has since been deleted is gone with it.
        dataset.records.forget(list(dataset.records))
        manifest.done.clear()
    if not found:
        store.create(wanted)
    elif overlap or wanted != manifest.schema:
        live = store.schema()
        merged = merge_schemas(manifest.schema or wanted, wanted, live)
        merged.overlap = overlap or live.overlap
        _update(store, live, merged)
        if review := find_review_store(dataset):
            follow(review, review_schema(merged))
    manifest.schema, manifest.location.dataset_id = wanted, found or store.locate()
    dataset.save()


def follow(store: Store, schema: Schema) -> None:
    """Give a dataset these settings, whatever it has."""
    _update(store, store.schema(), schema)


def _update(store: Store, live: Schema, wanted: Schema) -> None:
    # A vector whose size changed before any was stored has to be made anew.
    sizes = {vector["name"]: vector["dimensions"] for vector in wanted.vectors}
    lasting = replace(live, vectors=[v for v in live.vectors if sizes.get(v["name"]) == v["dimensions"]])
    for before, after in ((live, lasting), (lasting, wanted)):
        if before != after:
            store.update(before, after)


def _unsafe_changes(dataset: Dataset, store: Store, before: Settings) -> Iterator[str]:
    old, new = before.embedding, dataset.settings.embedding
    if old and new and (old.model, old.dimensions) != (new.model, new.dimensions) and dataset.records.has_vectors():
        yield f"`embedding.model` was {old.model}, and vectors of two models cannot be compared"
    wanted = wanted_schema(dataset)
    applied = dataset.manifest.schema or wanted
    if {field["name"] for field in applied.fields} != {field["name"] for field in wanted.fields}:
        yield f"The fields of {dataset.name} cannot change, since answers were given to what they show"
    for kind, name, part in changed_parts(applied, wanted):
        previous = next((known for known in getattr(applied, kind) if known["name"] == name), None)
        if previous and kind == "questions":
            yield from _orphaned(previous, part, read_votes(dataset, store).stored("annotator", "lead"))
        if previous and part and kind == "metadata" and _type(previous) != _type(part):
            yield f"The type of `metadata.{name}` cannot change"


def _orphaned(before: Json, after: Json | None, votes: list[Vote]) -> Iterator[str]:
    name = before["name"]
    answers = [vote.values[name] for vote in votes if name in vote.values]
    if after is None or _type(after) != _type(before):
        if answers:
            yield f"Removing or retyping `questions.{name}` would orphan {counted(len(answers), 'answer')}"
        return
    for label in _options(before):
        uses = sum(label == answer or (isinstance(answer, list) and label in answer) for answer in answers)
        if uses and label not in _options(after):
            yield f"Removing `questions.{name}.labels.{label}` would orphan {counted(uses, 'answer')}"


def _type(part: Json) -> str:
    return part["settings"]["type"]


def _options(question: Json) -> list[object]:
    return [option["value"] for option in question["settings"].get("options", [])]
