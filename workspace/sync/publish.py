"""Writing the records that are missing or have changed, and taking withdrawn ones out of the queue."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from workspace.home.dataset import Dataset
from workspace.model import Item, Progress, Record, Response, Store
from workspace.model.basics import batched, counting
from workspace.sync.records import RecordMaker

STEP = "records"
STAGE = "Writing records"
BATCH_ITEMS = 500
REMOTE_BATCH_ITEMS = 25  # each takes a preview to make, and the server should not wait for many
# In place of a digest, for a record of which it is not known what it shows.
UNKNOWN = "unknown"
# In place of this step's inputs, where an earlier release wrote the records.
OUTDATED = "outdated"


@dataclass
class Published:
    added: int = 0
    updated: int = 0
    # Records that someone deleted in Argilla, which are not added again.
    deleted: int = 0
    refused: dict[str, str] = field(default_factory=dict)


def are_outdated(dataset: Dataset) -> bool:
    return dataset.manifest.done.get(STEP) == OUTDATED


def publish(dataset: Dataset, store: Store, maker: RecordMaker, progress: Progress) -> Published:
    """Bring the records into line with the items. No answer is touched."""
    deleted = store.deleted(dataset.records)
    result = Published()
    if deleted:
        result.deleted = int((dataset.items.mask(deleted) & ~dataset.items.withdrawn).sum())
    is_in_step = store.count() + sum(item_id in dataset.records for item_id in deleted) == len(dataset.records)
    inputs = maker.inputs
    if is_in_step and dataset.manifest.done.get(STEP) == inputs:
        return result
    if not are_outdated(dataset):
        dataset.finished(STEP, "")
    digests = dict(zip(dataset.items.ids, maker.digests(), strict=True))
    if not is_in_step:
        _reconcile(dataset, store.record_ids(), deleted, digests)
    absent = deleted | _withdraw(dataset, store, deleted)
    shown = dataset.records.shown()
    stale = [item_id for item_id, now in digests.items() if shown.get(item_id) != now and item_id not in absent]
    items = counting(progress, STAGE, dataset.read_items(dataset.items.mask(stale)), len(stale))
    for batch, refused in store.write(_batches(dataset, store, maker, items)):
        written = {record.id: digests[record.id] for record in batch if record.id not in refused}
        result.updated += sum(item_id in shown for item_id in written)
        result.added += sum(item_id not in shown for item_id in written)
        result.refused |= refused
        dataset.records.note_shown(written)
    if not result.refused:
        dataset.finished(STEP, inputs)
    return result


def _reconcile(dataset: Dataset, present: set[str], deleted: set[str], digests: Mapping[str, str]) -> None:
    """Note the records that are in Argilla though this home did not note writing them, and the other way round."""
    noted = set(dataset.records)
    unnoted = (present & digests.keys()) - noted
    # After a crash of our own they are written again. A colleague's are left alone.
    dataset.records.note_shown({item_id: UNKNOWN if noted else digests[item_id] for item_id in unnoted})
    dataset.records.forget(noted - present - deleted)


def _withdraw(dataset: Dataset, store: Store, deleted: set[str]) -> set[str]:
    """Take withdrawn items out of the queue, and return those that are left with no record."""
    withdrawn = set(dataset.items.ids_of(dataset.items.withdrawn)) - deleted
    shown = dataset.records.shown() if withdrawn else {}
    # Forgotten first: a record that is noted and not there would count as deleted by someone.
    dataset.records.forget(withdrawn & shown.keys())
    answered = store.withdraw(withdrawn & shown.keys())
    dataset.records.note_shown({item_id: shown[item_id] for item_id in answered})
    return withdrawn - answered


def _batches(dataset: Dataset, store: Store, maker: RecordMaker, items: Iterable[Item]) -> Iterator[list[Record]]:
    existing = cache(lambda: {(response.item_id, response.user_id): response for response in store.responses()})
    for some in batched(items, REMOTE_BATCH_ITEMS if dataset.is_remote else BATCH_ITEMS):
        records = maker.records(some)
        for item, record in zip(some, records, strict=True):
            if item.brought:
                record.vectors = item.brought.vectors
                brought = [replace(response, item_id=item.id) for response in item.brought.responses]
                record.responses = list(_new_responses(brought, existing(), dataset.manifest.trust_answers))
        yield records


def _new_responses(
    brought: list[Response], existing: Mapping[tuple[str, str], Response], trust: bool
) -> Iterator[Response]:
    """Imported responses never replace one that is there, except to submit a draft that is still as it was imported."""
    for response in brought:
        current = existing.get((response.item_id, response.user_id))
        is_as_imported = current is None or (current.status, current.values) == ("draft", response.values)
        if response.unproven and trust and is_as_imported:
            yield replace(response, status="submitted")
        elif current is None:
            yield response
