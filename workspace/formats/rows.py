"""Writing an export's kept rows in its format, and its dropped rows with their reasons."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from workspace.formats.format import Format, Kept
from workspace.formats.parquet import Shards
from workspace.judging.fates import Fates
from workspace.judging.overrides import OVERRIDDEN
from workspace.judging.row_fates import DETAILS, KEPT, RowFates
from workspace.model import Column, Mask, Progress
from workspace.model.basics import batched, counting
from workspace.model.columns import in_pieces
from workspace.signals.personal_data import Redactor
from workspace.tasks.task import JudgedRow, UnsupportedError

BATCH_ROWS = 500
DROPPED_IN_GROUP = 20_000
DROPPED = pa.schema(
    {"source": pa.string(), "row": pa.int64(), "item_id": pa.string(), "reason": pa.string(), "detail": pa.string()}
)


@dataclass(kw_only=True)
class Counts:
    """What went into an export. Kept rows are counted by split, by review and by origin, and dropped ones by reason."""

    read: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    votes: int = 0

    @property
    def kept(self) -> int:
        return self.splits.total()


def write_kept(
    writer: Format, fates: Fates, wanted: Mask, test: Collection[str], counts: Counts, progress: Progress
) -> dict[str, UnsupportedError]:
    """Write the wanted items, and return those that the format cannot express."""
    refused = {}
    for kept in counting(
        progress, "Exporting", _kept_rows(fates, wanted, writer.needs_source_values), int(wanted.sum())
    ):
        item = kept.row.item
        split = "test" if item.id in test else "train"
        try:
            writer.add(kept, split)
        except UnsupportedError as error:
            refused[item.id] = error.with_traceback(None)  # or it would keep the row's images alive
        else:
            counts.splits[split] += 1
    written = wanted & ~fates.dataset.items.mask(refused)
    counts.reviews.update(fates.outcomes.map(lambda outcome: outcome.review).take(written).counts())
    counts.origins.update(fates.dataset.items.origins.take(written).counts())
    return refused


def write_dropped(
    folder: Path, fates: Fates, row_fates: RowFates, refused: dict[str, UnsupportedError], counts: Counts
) -> None:
    rows, items, redactor = fates.dataset.rows, fates.dataset.items, Redactor(fates.dataset)
    is_dropped = row_fates.reasons.where(lambda reason: reason != KEPT)
    unsupported = {int(items.first_rows[items.position[item_id]]): error for item_id, error in refused.items()}
    is_dropped[list(unsupported)] = True
    reasons = row_fates.reasons.replacing({row: error.reason for row, error in unsupported.items()})
    counts.dropped.update(reasons.take(is_dropped).counts())

    def detail(row: int, reason: str) -> str:
        if row in unsupported:
            return str(unsupported[row])
        if reason in ("invalid", OVERRIDDEN):  # a problem can quote a cell, and a note can say anything
            return redactor.withholding(row_fates.detail(row))
        return row_fates.detail(row)

    sources = Column(rows.source, [source.label for source in rows.sources])
    with Shards(folder / "dropped", "train", DROPPED) as dropped:
        for some in in_pieces(np.flatnonzero(is_dropped), DROPPED_IN_GROUP):
            why = reasons.take(some).to_list()
            details = [
                DETAILS.get(reason) or detail(row, reason) for row, reason in zip(some.tolist(), why, strict=True)
            ]
            places = [sources.take(some).to_list(), rows.numbers[some].tolist()]
            dropped.add_group([*places, rows.ids.take(rows.positions[some]), why, details])


def _kept_rows(fates: Fates, wanted: Mask, with_values: bool) -> Iterator[Kept]:
    dataset, redactor = fates.dataset, Redactor(fates.dataset)
    numbers = map(int, dataset.rows.numbers[dataset.items.first_rows[wanted]])
    lines = zip(dataset.read_rows(wanted, with_values), numbers, fates.outcomes.take(wanted).each(), strict=True)
    judges = {item_id: len({vote.voter for vote in cast}) for item_id, cast in fates.votes.by_judges.items()}
    for batch in batched(lines, BATCH_ROWS):
        shas = [[picture.sha for picture in item.pictures] for (item, _), _, _ in batch]
        facts = dataset.images.facts(chain.from_iterable(shas))
        usable = {sha: known for sha, known in facts.items() if not known.problem}
        dataset.images.read_ahead(usable)
        for ((item, values), number, outcome), own in zip(batch, shas, strict=True):
            row = JudgedRow(redactor.with_judge_disguised(values, item), number, item, outcome, judges.get(item.id, 0))
            yield Kept(row, list(map(usable.get, own)))
