"""Writing the records that are missing or have changed, and taking withdrawn ones out of the queue."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from msgspec.structs import replace

from workspace.home.dataset import Dataset
from workspace.model import Item, Progress, Record, Response, Store
from workspace.model.basics import batched, counting
from workspace.sync.records import Digests, RecordMaker

STEP = "records"
STAGE = "Writing records"
BATCH_ITEMS = 1000
REMOTE_BATCH_ITEMS = 25  # each takes a preview to make, and the server should not wait for many
DIGEST_CHARACTERS = 16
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
    digests = maker.digests()
    if not is_in_step:
        _reconcile(dataset, store.record_ids(), deleted, digests)
    absent = dataset.items.mask(deleted | _withdraw(dataset, store, deleted))
    stale = ~np.isin(digests, _noted_digests(dataset)) & ~absent
    noted_before, stored = len(dataset.records), 0
    items = counting(progress, STAGE, dataset.read_items(stale), int(stale.sum()))
    for written in store.write(_batches(dataset, store, maker, items), in_bulk=True):
        stored += len(written.ids)
        result.refused |= written.refused
        shown = _as_text(digests[dataset.items.positions(written.ids)])
        dataset.records.note_shown(dict(zip(written.ids, shown, strict=True)))
    result.added = len(dataset.records) - noted_before
    result.updated = stored - result.added
    if not result.refused:
        dataset.finished(STEP, inputs)
    return result


def _noted_digests(dataset: Dataset) -> Digests:
    """Of what the records show. A digest covers its item's id, so they need no order."""
    return np.frombuffer(bytes.fromhex(dataset.records.shown_joined(DIGEST_CHARACTERS)), ">u8").astype(np.uint64)


def _as_text(digests: Digests) -> list[str]:
    return digests.astype(">u8").tobytes().hex(" ", 8).split()


def _reconcile(dataset: Dataset, present: set[str], deleted: set[str], digests: Digests) -> None:
    """Note the records that are in Argilla though this home did not note writing them, and the other way round."""
    records, items = dataset.records, dataset.items
    has_noted, gone = bool(len(records)), []
    for item_id in records:
        if item_id in present:
            present.remove(item_id)
        elif item_id not in deleted:
            gone.append(item_id)
    unnoted = items.ids.take(items.positions(present))
    # After a crash of our own they are written again. A colleague's are left alone.
    shown = [UNKNOWN] * len(unnoted) if has_noted else _as_text(digests[items.positions(unnoted)])
    records.note_shown(dict(zip(unnoted, shown, strict=True)))
    records.forget(gone)


def _withdraw(dataset: Dataset, store: Store, deleted: set[str]) -> set[str]:
    """Take withdrawn items out of the queue, and return those that are left with no record."""
    withdrawn = set(dataset.items.ids_of(dataset.items.withdrawn)) - deleted
    shown = dataset.records.shown(withdrawn)
    # Forgotten first: a record that is noted and not there would count as deleted by someone.
    dataset.records.forget(shown)
    answered = store.withdraw(shown.keys())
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
