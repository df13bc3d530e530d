"""Bringing Argilla's records into line with the items: adding what is missing, and rewriting what has changed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import msgspec

from workspace.display import html
from workspace.home.files import digest
from workspace.model import Finding, ImageFacts, Item, Json, Record, Response, Store, Suggestion
from workspace.pipeline.work import Work, batched
from workspace.tasks.task import FINDINGS
from workspace.tasks.visit_bench import PREDICTION

BATCH_ITEMS = 500
REMOTE_BATCH_ITEMS = 25  # each takes a preview to make, and the server should not wait for many
# In place of a digest, for a record that is in Argilla though this home did not note writing it.
ADOPT, REWRITE = "adopt", "rewrite"


@dataclass
class Published:
    added: int = 0
    updated: int = 0
    refused: dict[str, str] = field(default_factory=dict)


def publish(work: Work) -> Published:
    dataset, store, result = work.dataset, work.store, Published()
    settings = work.settings
    look = digest(settings.metadata, settings.origins, settings.prediction_agent, work.manifest.trust_answers)
    inputs = digest(look, dataset.content, dataset.findings.value, dataset.audit.value, dataset.opinions.value)
    if store.count() != len(dataset.shown.entries):
        _reconcile(work, store.record_ids())
    elif work.manifest.done.get("records") == inputs:
        return result
    work.manifest.done.pop("records", None)
    dataset.save()
    findings, shown = work.findings(), dataset.shown.entries
    digests: dict[str, str] = {}

    def changed() -> Iterator[Item]:
        adopted = {}
        for item in work.counting("Writing records", dataset.items(), work.manifest.items):
            state = item.pictures, item.metadata, work.task.source_labels(item), item.imported, findings.get(item.id)
            current = digest(look, state, item.id in dataset.audit.value, dataset.opinions.value.get(item.id))[:12]
            if shown.get(item.id) == ADOPT:
                adopted[item.id] = current
            elif shown.get(item.id) != current:
                digests[item.id] = current
                yield item
        dataset.shown.update(adopted)

    for batch, refused in store.write(_records(work, changed(), findings)):
        written = {record.id: digests.pop(record.id) for record in batch if record.id not in refused}
        result.updated += sum(item_id in shown for item_id in written)
        result.added += sum(item_id not in shown for item_id in written)
        result.refused |= refused
        dataset.shown.update(written)
    if not result.refused:
        dataset.finished("records", inputs)
    return result


def _records(work: Work, items: Iterable[Item], findings: Mapping[str, list[Finding]]) -> Iterator[list[Record]]:
    existing = cache(lambda: {(response.item_id, response.user_id): response for response in work.store.responses()})
    for some in batched(items, REMOTE_BATCH_ITEMS if work.manifest.location.api_url else BATCH_ITEMS):
        facts = work.images.facts(picture.sha for item in some for picture in item.pictures)
        records = [build_record(work, work.store, item, facts, findings.get(item.id, [])) for item in some]
        for item, record in zip(some, records, strict=True):
            if item.imported:
                record.vectors = item.imported.vectors
                record.responses = list(
                    _new_responses(item.imported.responses, existing(), work.manifest.trust_answers)
                )
        yield records


def build_record(
    work: Work, store: Store, item: Item, facts: Mapping[str, ImageFacts], findings: Sequence[Finding]
) -> Record:
    images = []
    for picture in item.pictures:
        known, name = facts.get(picture.sha), picture.name.rpartition("/")[2][:200]
        if known and not known.problem:
            images.append(html.ShownImage(store.image_url(picture.sha, work.images.path(picture.sha))))
        else:
            problem = f"broken: {name or 'it'} {known.problem}" if known else f"missing: {name or 'the row has none'}"
            images.append(html.ShownImage(problem=f"Image {problem}"))
    fields = work.task.fields(item, images)
    suggestions = work.task.suggestions(item) | _model_suggestions(work, item)
    # In an audit nothing may hint at the source's answer, and a finding about the preferred answer would.
    if item.id in work.dataset.audit.value:
        suggestions = {name: s for name, s in suggestions.items() if name not in work.task.label_questions}
    elif lines := [f"{f.reason}: {f.detail}" for f in findings if f.reason not in ("image-missing", "image-broken")]:
        first = next(iter(fields))
        fields[first] = html.stack([*map(html.notice, lines), fields[first]])
    return Record(item.id, fields, record_metadata(work, item, findings), suggestions)


def record_metadata(work: Work, item: Item, findings: Sequence[Finding]) -> Json:
    metadata = work.metadata(item, findings)
    if work.settings.imported:
        return metadata
    names = (*(entry.name for entry in work.settings.metadata), FINDINGS)
    return {name: metadata[name] for name in names if name in metadata}


def _model_suggestions(work: Work, item: Item) -> dict[str, Suggestion]:
    if not (opinion := work.dataset.opinions.value.get(item.id)):
        return {}
    agent = re.sub(r"[^a-zA-Z0-9_:./ -]", "-", opinion.model)[-200:]  # the characters that Argilla allows
    values = opinion.labels | ({PREDICTION: opinion.prediction} if opinion.prediction else {})
    return {question: Suggestion(value, agent, "model") for question, value in values.items()}


def _reconcile(work: Work, present: set[str]) -> None:
    """Forget records that were deleted in Argilla, and adopt as they are those that this home did not note writing."""
    dataset = work.dataset
    present &= set(dataset.item_ids())
    if not dataset.embedded.entries.keys() <= present:
        dataset.embedded.replace({i: category for i, category in dataset.embedded.entries.items() if i in present})
        work.manifest.done.pop("vectors", None)
    # After a crash of our own they are written again, since their state is unknown. A colleague's are left alone.
    unknown = REWRITE if dataset.shown.entries else ADOPT
    dataset.shown.replace({item_id: dataset.shown.entries.get(item_id, unknown) for item_id in present})


def _new_responses(
    imported: list[Response], existing: Mapping[tuple[str, str], Response], trust: bool
) -> Iterator[Response]:
    """Imported responses never replace one that is there, except to submit a draft that is still as it was imported."""
    for response in imported:
        current = existing.get((response.item_id, response.user_id))
        if (
            response.unproven
            and trust
            and (not current or (current.status, current.values) == ("draft", response.values))
        ):
            yield msgspec.structs.replace(response, status="submitted")
        elif not current:
            yield response
