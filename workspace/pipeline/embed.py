"""The second pass of a push: vectors, and the categories inferred from them."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from workspace.enrich.vectors import Categories, Vectors, embed
from workspace.enrich.workers import Workers
from workspace.errors import InputError
from workspace.home.cache import Cache
from workspace.home.files import digest
from workspace.model import Item, Record
from workspace.pipeline.publish import record_metadata
from workspace.pipeline.work import Work, batched
from workspace.tasks.task import CATEGORY

BATCH_ITEMS = 1000
DECIMALS = 6  # keeps the JSON of a 384-dimension vector within one database page


class VectorCache:
    """Vectors by model and text, shared by all datasets in the home."""

    def __init__(self, work: Work) -> None:
        assert work.settings.embedding is not None
        self.embedding = work.settings.embedding
        self._task = work.task
        self._cache = Cache(work.home.caches / "vectors.db")

    def texts(self, item: Item) -> list[tuple[str, str]]:
        """The key and text of each of an item's vectors."""
        return [self.keyed(self._task.vector_text(item, vector.text)) for vector in self.embedding.vectors]

    def keyed(self, text: str) -> tuple[str, str]:
        return digest(self.embedding.model, text), text

    def lacking(self, keys: Iterable[str]) -> set[str]:
        return self._cache.lacking(keys)

    def get(self, keys: Iterable[str]) -> dict[str, Vectors]:
        return {key: np.frombuffer(value, np.float32) for key, value in self._cache.get(keys).items()}

    def put(self, keys: list[str], vectors: Vectors) -> None:
        if keys and vectors.shape[1] != self.embedding.dimensions:
            raise InputError(
                f"{self.embedding.model} gives {vectors.shape[1]} dimensions, but `embedding.dimensions` is "
                f"{self.embedding.dimensions}. Correct it and push again."
            )
        self._cache.put({key: vector.tobytes() for key, vector in zip(keys, vectors, strict=True)})


def has_all_vectors(work: Work) -> bool:
    return work.manifest.done.get("vectors") == _inputs(work)


def add_vectors(work: Work, workers: Workers) -> None:
    """Give vectors to the records that lack them. Embedding runs ahead while earlier batches are written."""
    dataset, settings = work.dataset, work.settings
    if not settings.embedding or not settings.embedding.vectors or has_all_vectors(work):
        return
    recipe = digest(
        settings.embedding.model, [(v.name, v.text) for v in settings.embedding.vectors], settings.categories
    )
    if work.manifest.done.get("vector recipe") != recipe:
        dataset.embedded.replace({})
        dataset.finished("vector recipe", recipe)
    cache, findings = VectorCache(work), work.findings()
    todo = (
        item for item in dataset.items() if item.id in dataset.shown.entries and item.id not in dataset.embedded.entries
    )
    descriptions = {name: dict(map(cache.keyed, texts)) for name, texts in settings.categories.items()}

    def texts_of(items: list[Item]) -> dict[str, str]:
        texts = dict(pair for item in items for pair in cache.texts(item))
        texts |= dict(cache.keyed(work.task.vector_text(item, "prompt")) for item in items if descriptions)
        return texts | {key: text for keyed in descriptions.values() for key, text in keyed.items()}

    def jobs() -> Iterator[tuple[tuple[list[Item], list[str], list[str]], list[str]]]:
        underway: set[str] = set()
        for items in batched(todo, BATCH_ITEMS):
            texts = texts_of(items)
            new = sorted(cache.lacking(texts) - underway)
            underway.update(new)
            yield (items, list(texts), new), [texts[key] for key in new]

    def records() -> Iterator[list[Record]]:
        for (items, keys, new), computed in workers.map(partial(embed, cache.embedding.model), jobs()):
            cache.put(new, computed)
            vectors = cache.get(keys)
            if descriptions:
                categories = Categories(
                    {name: np.array([vectors[k] for k in keyed]) for name, keyed in descriptions.items()}
                )
                prompts = np.array([vectors[cache.keyed(work.task.vector_text(item, "prompt"))[0]] for item in items])
                for item, category in zip(items, categories.of(prompts), strict=True):
                    item.metadata.setdefault(CATEGORY, category)
                    inferred[item.id] = category
            yield [
                Record(
                    item.id,
                    metadata=record_metadata(work, item, findings.get(item.id, [])) if descriptions else None,
                    vectors={
                        vector.name: vectors[key].astype(float).round(DECIMALS).tolist()
                        for vector, (key, _) in zip(cache.embedding.vectors, cache.texts(item), strict=True)
                    },
                )
                for item in items
            ]

    inferred: dict[str, str] = {}
    for batch, refused in work.store.write(records()):
        dataset.embedded.update({r.id: inferred.pop(r.id, "") for r in batch if r.id not in refused})
        work.progress("Adding vectors", len(dataset.embedded.entries), work.manifest.items)
    if len(dataset.embedded.entries) >= work.manifest.items:
        dataset.finished("vectors", _inputs(work))


def _inputs(work: Work) -> str:
    return digest(
        [source.folder for source in work.manifest.sources], work.settings.embedding, work.settings.categories
    )
