"""Items that say much the same as an earlier one, about the same pictures and in the same context."""

import tempfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from workspace.home.dataset import Dataset
from workspace.home.vectors import VectorCache, has_all_vectors
from workspace.model import Reading
from workspace.model.basics import batched
from workspace.signals.neighbours import Indices, nearest
from workspace.signals.signal import Signal, Survey
from workspace.signals.summaries import Summary
from workspace.signals.vector_file import VectorFile

BATCH_ITEMS = 1000
# An item's position, and hashes of its pictures and context, of all that it says, and of its vectors.
EMBEDDED = np.dtype([("position", "i8"), ("setting", "i8"), ("text", "i8"), ("vectors", "i8")])


def _find(survey: Survey) -> Iterator[Reading]:
    dataset, embedding = survey.dataset, survey.dataset.settings.embedding
    if not embedding or not embedding.vectors or not has_all_vectors(dataset):
        return
    threshold, count = SIGNAL.threshold(dataset.settings), len(embedding.vectors)
    with tempfile.TemporaryFile(dir=dataset.path) as file:
        embedded = np.fromiter(_spilled(dataset, VectorCache(dataset.home, embedding), file), EMBEDDED)
        for lines in _comparable(embedded):
            vectors = VectorFile(file, count * embedding.dimensions, lines)
            for pair, cosine in _close_pairs(vectors, count, threshold):
                earlier, later = embedded[lines[pair]]
                if later["text"] != earlier["text"]:
                    item_id, other = dataset.items.ids[later["position"]], dataset.items.ids[earlier["position"]]
                    detail = f"says much the same as item {other} (cosine {cosine:.2f})"
                    yield Reading(item_id, round(cosine, 3), detail, other)


def _spilled(dataset: Dataset, cache: VectorCache, file: IO[bytes]) -> Iterator[tuple[int, int, int, int]]:
    """Each item that has all its vectors. They are written to the file, joined into one."""
    live = zip(map(int, np.flatnonzero(~dataset.items.withdrawn)), dataset.read_items(), strict=True)
    for batch in batched(live, BATCH_ITEMS):
        keys = [list(cache.keys(item).values()) for _, item in batch]
        known = cache.get({key for own in keys for key in own})
        for (position, item), own in zip(batch, keys, strict=True):
            if all(key in known for key in own):
                joined, summary = b"".join(known[key].data for key in own), Summary.of(item)
                file.write(joined)
                yield position, hash((summary.pictures, summary.context)), summary.text, hash(joined)


def _comparable(embedded: NDArray[Any]) -> Iterator[Indices]:
    """The lines of each setting, last first. Of equal vectors only the first: those are copies, or further pairs."""
    order = np.argsort(embedded["setting"], kind="stable")
    _, starts, sizes = np.unique(embedded["setting"][order], return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        lines = order[start : start + size]
        _, first = np.unique(embedded["vectors"][lines], return_index=True)
        if len(first) > 1:
            yield lines[np.sort(first)[::-1]]


def _close_pairs(joined: VectorFile, count: int, threshold: float) -> Iterator[tuple[list[int], float]]:
    """The places of an earlier and a later item, and their lowest cosine. All `count` of their vectors are close."""
    pairs = nearest(joined, joined, threshold * count, np.arange(len(joined)))
    for later, earlier in {min(pair): max(pair) for pair in pairs.tolist()}.items():
        first, second = joined[np.array([earlier, later])]
        cosine = float((first * second).reshape(count, -1).sum(axis=1).min())
        if cosine >= threshold:
            yield [earlier, later], cosine


SIGNAL = Signal(
    "paraphrase",
    "another item says much the same about the same picture",
    of_dataset=_find,
    version=2,
    needs=("vectors",),
    default_threshold=0.9,
    settled_by="an answer",
)
