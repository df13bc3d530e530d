"""Each kept row's label, text and review in a form that all formats share, so that any two exports can be compared."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from workspace.judging.fates import Fates
from workspace.model import Column, Mask, Outcome
from workspace.model.votes import comparable
from workspace.signals.personal_data import Redactor
from workspace.tasks import task_of

LEDGER = ".export-ledger.parquet"
GROUP_ROWS = 100_000
COLUMNS = pa.schema(
    {
        "item_id": pa.string(),
        "review": pa.string(),
        # JSON. A preference is for the sides on screen, which the item's id alone decides.
        "label": pa.string(),
        "swapped": pa.bool_(),
        # A hash of the texts that the id does not cover: a rewrite, and the answers to text questions.
        "text": pa.uint64(),
        "rewrite": pa.string(),
        # A hash of the source's own id, or 0. An edit to a row's text leaves it, and gives the item a new id.
        "own_id": pa.uint64(),
    }
)
_encode = msgspec.json.Encoder(order="deterministic").encode


def write_ledger(folder: Path, fates: Fates, kept: Mask) -> None:
    dataset, task = fates.dataset, task_of(fates.dataset)
    items, outcomes = dataset.items, fates.outcomes
    closed, written = task.closed_questions, task.text_questions
    withholding = Redactor(dataset).withholding

    def label(outcome: Outcome) -> str:
        said = {name: comparable(outcome.labels[name]) for name in closed if outcome.labels.get(name) is not None}
        return _encode(said).decode()

    def text(outcome: Outcome) -> int:
        return _hash(outcome.rewrite, {name: outcome.labels[name] for name in written if outcome.labels.get(name)})

    # An arena question's id is shared by all its battles.
    turns = items.metadata.map(lambda metadata: metadata.get("turns"))
    contexts = items.models.map(sorted).beside(items.origins).beside(turns).map(_hash)
    own_ids = dataset.rows.column("source_id").take(items.first_rows)
    of_outcomes: dict[str, Column[Any]] = {
        "review": outcomes.map(lambda outcome: outcome.review),
        "label": outcomes.map(label),
        "text": outcomes.map(text),
        "rewrite": outcomes.map(lambda outcome: withholding(outcome.rewrite)),
    }
    with pq.ParquetWriter(folder / LEDGER, COLUMNS, compression="zstd", write_statistics=False) as writer:
        for some in np.array_split(np.flatnonzero(kept), 1 + len(kept) // GROUP_ROWS):
            columns = {name: column.take(some).to_list() for name, column in of_outcomes.items()}
            known_by = zip(own_ids.take(some).to_list(), contexts.take(some).to_list(), strict=True)
            columns["own_id"] = [_hash(own, context) if own else 0 for own, context in known_by]
            columns["item_id"] = items.ids.take(some)
            writer.write_table(pa.table(columns | {"swapped": items.swapped[some]}, COLUMNS))


def _hash(*values: Any) -> int:
    return xxhash.xxh3_64_intdigest(_encode(values))
