"""The topic of each item, as it was stored, and why a dataset has none."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.vectors import Vectors
from workspace.model import Column, Reading
from workspace.signals.stored import TOPIC_CENTRES, TOPIC_SAMPLE, TOPICS
from workspace.tasks import task_of

KEY = "topic"
VERSION = 1
NO_TOPIC = -1


class Topics(NamedTuple):
    """Named clusters. A prompt belongs to the one whose centre is nearest."""

    names: list[str]
    centres: Vectors
    # Hashes of the prompts that they were found in.
    sample: NDArray[np.uint64]


def clustered_text(dataset: Dataset) -> str | None:
    """The kind of text whose vectors are clustered. Never an answer alone, whose vector depends on the label."""
    embedding = dataset.settings.embedding
    kinds = [vector.text for vector in embedding.vectors] if embedding else []
    if kinds and not task_of(dataset).candidates:
        return "all"
    return next((kind for kind in ("prompt", "all") if kind in kinds), None)


def has_topics(dataset: Dataset) -> bool:
    """Whether they were made for the present rows."""
    stored = dataset.signals.versions().get(TOPICS)
    return stored is not None and stored == _of_items(dataset)


def why_no_topics(dataset: Dataset) -> str:
    """A sentence with the next step, or "" if there are topics."""
    name = dataset.name
    if has_topics(dataset):
        return ""
    if clustered_text(dataset) is None:
        return (
            f"{name} has no topics, since its settings give prompts no vectors. Add one with `text: prompt` under "
            "`embedding.vectors`, and push the settings."
        )
    cause = (
        "its rows have changed" if TOPICS in dataset.signals.versions() else "no push has made them from its vectors"
    )
    return f"{name} has no topics yet, since {cause}. Run its push again, without --no-vectors."


def read_topic_column(dataset: Dataset) -> Column[str | None]:
    """None for a withdrawn item."""
    with dataset.db:
        dataset.db.execute("BEGIN")  # a push can store newer ones at any moment
        codes = dataset.signals.array(TOPICS) if has_topics(dataset) else None
        names = _names(dataset)
    if codes is None:
        return Column.filled(len(dataset.items), None)
    present, codes = np.unique(codes, return_inverse=True)
    return Column(codes, [None if code == NO_TOPIC else names[code] for code in present.tolist()])


def read_topics(dataset: Dataset) -> Topics | None:
    """Those of any earlier rows too, so long as the vectors are of the same kind."""
    centres, sample = dataset.signals.array(TOPIC_CENTRES), dataset.signals.array(TOPIC_SAMPLE)
    if centres is None or sample is None or dataset.signals.versions()[TOPIC_CENTRES] != _of_centres(dataset):
        return None
    return Topics(_names(dataset), centres, sample)


def save_topics(dataset: Dataset, topics: Topics, codes: NDArray[np.int16]) -> None:
    """`codes` has each item's place in `topics.names`, or NO_TOPIC."""
    names = [Reading(str(code), name) for code, name in enumerate(topics.names)]
    dataset.signals.replace(
        {TOPICS: (_of_items(dataset), []), TOPIC_CENTRES: (_of_centres(dataset), names)},
        {TOPICS: codes, TOPIC_CENTRES: topics.centres, TOPIC_SAMPLE: topics.sample},
    )


def _names(dataset: Dataset) -> list[str]:
    names = dataset.signals.values(TOPIC_CENTRES)
    return [str(names[str(code)]) for code in range(len(names))]


def _of_centres(dataset: Dataset) -> SignalVersion:
    embedding = dataset.settings.embedding
    return SignalVersion("internal", VERSION, digest(embedding and embedding.model, clustered_text(dataset)))


def _of_items(dataset: Dataset) -> SignalVersion:
    inputs = digest(_of_centres(dataset), dataset.content, dataset.manifest.items_digest)
    return SignalVersion("internal", VERSION, inputs)
