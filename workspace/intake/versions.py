"""What a source's new version leaves behind: the rows that only earlier ones had."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

from msgspec.structs import replace

from workspace.home.dataset import Dataset
from workspace.home.ids import NO_ITEM
from workspace.home.manifest import StoredSource, new_folder
from workspace.home.parts import read_table, write_table
from workspace.intake.named_images import read_found, write_found
from workspace.model.votes import ANONYMOUS


class RowKey(NamedTuple):
    """What makes a row the same one in two versions, whatever its label and its other columns now say."""

    item_id: str
    judge: str
    # Only for a vote that names no judge, whose `judge` is a hash of the whole row.
    own_id: str | None


def row_keys(dataset: Dataset, source: StoredSource) -> list[RowKey | None]:
    """A key for each row, or None for an invalid one."""
    rows = dataset.rows_of([source])
    columns = zip(rows.positions.tolist(), rows.judges.to_list(), rows.column("source_id").to_list(), strict=True)
    keys: list[RowKey | None] = []
    for code, judge, own_id in columns:
        if code == NO_ITEM:
            keys.append(None)
        else:
            keys.append(RowKey(rows.ids[code], judge, own_id if f"/{ANONYMOUS}" in judge else None))
    return keys


def rows_left_behind(
    old: Sequence[Sequence[RowKey | None]], new: Sequence[RowKey | None], lasting: Collection[str]
) -> list[list[bool]]:
    """For each old version's rows, whether the new one lacks them. A row whose item is in `lasting` is not lacked."""
    present = {key for key in new if key}
    changed = present.difference(*old)
    # An anonymous vote that was edited has another hash. Each one that is new stands for one that is gone.
    stand_ins = Counter((key.item_id, key.own_id) for key in changed if key.own_id is not None)
    for key in dict.fromkeys(key for keys in old for key in keys if key and key not in present):
        if key.own_id is not None and stand_ins[key.item_id, key.own_id]:
            stand_ins[key.item_id, key.own_id] -= 1
            present.add(key)
    return [[bool(key and key not in present and key.item_id not in lasting) for key in keys] for keys in old]


def earlier_version(dataset: Dataset, source: StoredSource, kept: list[bool]) -> StoredSource | None:
    """Some rows of a source, as an earlier version of it."""
    if not any(kept):
        return None
    if all(kept):
        return replace(source, is_current=False)
    copy = replace(source, rows_folder=new_folder(), items_folder=new_folder(), rows=sum(kept), invalid=0)
    start = 0
    for part in dataset.parts(source):
        table = read_table(part.items)
        here, start = kept[start : start + len(table)], start + len(table)
        if any(here):
            write_table(dataset.items_folder(copy) / part.items.name, table.filter(here))
            write_table(dataset.rows_folder(copy) / part.items.name, read_table(part.values).filter(here))
    if found := read_found(dataset, source):
        names = {picture.name for item in dataset.items_in(copy) for picture in item.pictures}
        write_found(dataset, copy, {name: image for name, image in found.items() if name in names})
    return replace(copy, is_current=False)


def unused_label(label: str, sources: Sequence[StoredSource]) -> str:
    taken = {source.label for source in sources}
    numbered = (f"{label} #{number}" for number in count(2))
    return label if label not in taken else next(name for name in numbered if name not in taken)
