"""Items that say much the same as an earlier one, about the same pictures and in the same context."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from workspace.home.vectors import VectorCache, Vectors, has_all_vectors
from workspace.model import Reading
from workspace.model.basics import batched
from workspace.signals.neighbours import nearest
from workspace.signals.signal import Signal, Survey
from workspace.signals.summaries import Summary, groups

GROUPS_AT_ONCE = 200


def _find(survey: Survey) -> Iterator[Reading]:
    dataset = survey.dataset
    if not dataset.settings.embedding or not has_all_vectors(dataset):
        return
    cache, threshold = VectorCache(dataset.home, dataset.settings.embedding), SIGNAL.threshold(dataset.settings)
    keys = {item.id: list(cache.keys(item).values()) for item in dataset.read_items()}
    comparable = groups(survey.summaries(), lambda summary: (summary.pictures, summary.context, len(keys[summary.id])))
    for some in batched(comparable, GROUPS_AT_ONCE):
        vectors = cache.get({key for group in some for summary in group for key in keys[summary.id]})
        for group in some:
            embedded = [summary for summary in group if _has_all(vectors, keys[summary.id])]
            if len(embedded) > 1:
                stacked = np.array([[vectors[key] for key in keys[summary.id]] for summary in embedded])
                yield from _close_to_an_earlier_one(embedded, stacked, threshold)


def _has_all(vectors: Container[str], keys: list[str]) -> bool:
    return bool(keys) and all(key in vectors for key in keys)


def _close_to_an_earlier_one(group: Sequence[Summary], vectors: Vectors, threshold: float) -> Iterator[Reading]:
    """Every one of an item's vectors has to be close. `vectors` is item by vector by dimension."""
    joined = vectors.reshape(len(group), -1) / np.sqrt(np.float32(vectors.shape[1]))
    # Equal texts have one vector between them: they are copies, or further pairs for one question.
    first_with = {joined[index].tobytes(): index for index in reversed(range(len(group)))}
    distinct = np.array(list(first_with.values()))
    pairs = distinct[nearest(joined[distinct], joined[distinct], threshold, np.arange(len(distinct)))]
    for later, earlier in {int(max(pair)): int(min(pair)) for pair in pairs}.items():
        cosine = float((vectors[later] * vectors[earlier]).sum(axis=1).min())
        if cosine >= threshold and group[later].text != group[earlier].text:
            detail = f"says much the same as item {group[earlier].id} (cosine {cosine:.2f})"
            yield Reading(group[later].id, round(cosine, 3), detail, group[earlier].id)


SIGNAL = Signal(
    "paraphrase",
    "another item says much the same about the same picture",
    of_dataset=_find,
    version=2,
    needs=("vectors",),
    default_threshold=0.9,
    settled_by="an answer",
)
