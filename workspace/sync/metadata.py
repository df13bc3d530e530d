"""Putting back metadata that was erased, as Argilla does when the SDK updates a record without any."""

from collections.abc import Iterator

from workspace.home.dataset import Dataset
from workspace.model import Record, Store
from workspace.model.basics import batched
from workspace.sync.records import RecordMaker

STEP = "metadata"
BATCH_RECORDS = 500


def repair_metadata(dataset: Dataset, store: Store, maker: RecordMaker) -> int:
    """Give records the keys that they have lost, and return how many had. Keys that others added are left."""
    if not len(dataset.records) or dataset.manifest.done.get(STEP) == str(store.count_metadata()):
        return 0
    repairs = list(_repairs(dataset, store, maker))
    return sum(len(written.ids) for written in store.write(batched(repairs, BATCH_RECORDS)))


def note_metadata(dataset: Dataset, store: Store) -> None:
    """Remember how much there is. So long as that stays the same, the records need not be read."""
    count = str(store.count_metadata())
    if dataset.manifest.done.get(STEP) != count:
        dataset.finished(STEP, count)


def _repairs(dataset: Dataset, store: Store, maker: RecordMaker) -> Iterator[Record]:
    items = dataset.items
    for item_id, present in store.metadata():
        if item_id in items.position:
            ours = maker.metadata(item_id, items.metadata[items.position[item_id]])
            if ours.keys() - present.keys():
                yield Record(item_id, metadata=ours | present)
