"""Each kept row's label, text and review in a form that all formats share, so that any two exports can be compared."""

from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from workspace.judging.fates import Fates
from workspace.model import Mask, Outcome
from workspace.model.votes import comparable
from workspace.signals.personal_data import Redactor
from workspace.tasks import task_of

LEDGER = ".export-ledger.parquet"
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
    items, outcomes = dataset.items, fates.outcomes.take(kept)
    closed, written = task.closed_questions, task.text_questions
    withholding = Redactor(dataset).withholding

    def label(outcome: Outcome) -> str:
        said = {name: comparable(outcome.labels[name]) for name in closed if outcome.labels.get(name) is not None}
        return _encode(said).decode()

    def text(outcome: Outcome) -> int:
        return _hash(outcome.rewrite, {name: outcome.labels[name] for name in written if outcome.labels.get(name)})

    # An arena question's id is shared by all its battles.
    contexts = items.models.map(sorted).beside(items.origins).beside(items.metadata.map(lambda m: m.get("turns")))
    own_ids = dataset.rows.column("source_id").take(items.first_rows[kept]).to_list()
    of_contexts = contexts.map(_hash).take(kept).to_list()
    columns = {
        "item_id": items.ids_of(kept),
        "review": outcomes.map(lambda outcome: outcome.review).to_list(),
        "label": outcomes.map(label).to_list(),
        "swapped": items.swapped[kept].tolist(),
        "text": outcomes.map(text).to_list(),
        "rewrite": [withholding(outcome.rewrite) for outcome in outcomes.to_list()],
        "own_id": [_hash(own, context) if own else 0 for own, context in zip(own_ids, of_contexts, strict=True)],
    }
    pq.write_table(pa.table(columns, COLUMNS), folder / LEDGER, compression="zstd", write_statistics=False)


def _hash(*values: Any) -> int:
    return xxhash.xxh3_64_intdigest(_encode(values))
