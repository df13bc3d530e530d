"""Giving records their vectors, and the categories that are inferred from them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from workspace.embedded.store import LocalStore
from workspace.enrich.vectors import Categories, embed
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.vectors import STEP, VectorCache, Vectors, has_all_vectors, text_of, vector_inputs
from workspace.model import Column, Item, Mask, Progress, Reading, Record, Store
from workspace.model.basics import batched
from workspace.model.votes import preferred_side
from workspace.settings import Embedding
from workspace.signals.stored import CATEGORY, INTERNAL
from workspace.sync.records import RecordMaker
from workspace.tasks import task_of
from workspace.workers import Workers

STAGE = "Adding vectors"
BATCH_ITEMS = 1000
DECIMALS = 6  # keeps the JSON of a 384-dimension vector within one database page
BLIND = "blind"
RECIPE_CHARACTERS = 8


class _Batch(NamedTuple):
    items: list[Item]
    keys: list[str]
    new_keys: list[str]


def recipe(embedding: Embedding, categories: Mapping[str, list[str]]) -> str:
    """A digest of the settings that vectors are made by."""
    return digest(embedding.model, [(vector.name, vector.text) for vector in embedding.vectors], categories)[
        :RECIPE_CHARACTERS
    ]


def stamp(made_by: str, variant: str) -> str:
    """What is noted of a record's vectors."""
    return f"{made_by}:{variant}"


def variants(dataset: Dataset, blind: Iterable[str]) -> Column[str]:
    """Which of its possible vectors each item's record should have: those of which answer, or ones that do not tell."""
    items, embedding = dataset.items, dataset.settings.embedding
    if task_of(dataset).candidates != 2 or not embedding or all(v.text != "answer" for v in embedding.vectors):
        return Column.filled(len(items), "")
    return items.labels.map(lambda labels: str(preferred_side(labels) or 0)).setting(items.mask(blind), BLIND)


class VectorWriter:
    """Writes a dataset's vectors to its records."""

    def __init__(self, dataset: Dataset, embedding: Embedding, store: Store, maker: RecordMaker) -> None:
        self._dataset = dataset
        self._store = store
        self._maker = maker
        self._embedding = embedding
        self._cache = VectorCache(dataset.home, embedding)
        self._recipe = recipe(embedding, dataset.settings.categories)
        self._variants = variants(dataset, maker.blind)
        self._descriptions = {
            name: {self._cache.key(text): text for text in texts} for name, texts in dataset.settings.categories.items()
        }
        self._inferred: dict[str, str] = {}
        self._underway: set[str] = set()  # the keys of the texts that are being embedded

    def add(self, workers: Workers, progress: Progress) -> None:
        """Give vectors to the records that lack them. Embedding runs ahead while earlier batches are written."""
        dataset, items, noted = self._dataset, self._dataset.items, self._noted()
        lacking = noted.beside(self._variants).where(lambda pair: pair[0] != stamp(self._recipe, pair[1]))
        lacking &= ~items.withdrawn & ~items.mask(self._store.deleted(dataset.records))
        total = dataset.manifest.items
        done = total - int(lacking.sum())
        progress(STAGE, done, total)
        jobs = self._jobs(self._in_queue_order(lacking & noted.where(lambda said: said is not None)))
        batches = (self._records(*result) for result in workers.map(partial(embed, self._embedding.model), jobs))
        for written in self._store.write(batches):
            if self._descriptions:
                readings = [Reading(item_id, self._inferred.pop(item_id)) for item_id in written.ids]
                dataset.signals.extend(CATEGORY, INTERNAL, readings)
            dataset.records.note_vectors({key: stamp(self._recipe, self._variant(key)) for key in written.ids})
            done += len(written.ids)
            progress(STAGE, done, total)
        if done == total:
            dataset.finished(STEP, vector_inputs(dataset))

    def exchange(self) -> None:
        """Give records the vectors of their present variant, as far as that takes no embedding."""
        noted, position = self._noted(), self._dataset.items.position
        recipes = noted.map(lambda said: (said or "").partition(":")[0])
        is_other = noted.beside(self._variants).where(lambda pair: pair[0] and pair[0].partition(":")[2] != pair[1])
        for written in self._store.write(
            map(self._from_cache, batched(self._dataset.read_items(is_other), BATCH_ITEMS))
        ):
            stamps = {key: stamp(recipes[position[key]], self._variant(key)) for key in written.ids}
            self._dataset.records.note_vectors(stamps)

    def _noted(self) -> Column[str | None]:
        """Each item's stamp. It is "" for a record without vectors, and None for no record."""
        items = self._dataset.items
        codes = np.zeros(len(items) + 1, np.int64)  # NO_ITEM is the last
        stamps: dict[str | None, int] = {None: 0}
        for item_ids, noted in self._dataset.records.all_vectors():
            codes[items.position.find(item_ids)] = [stamps.setdefault(said, len(stamps)) for said in noted]
        return Column(codes[:-1], list(stamps))

    def _in_queue_order(self, wanted: Mask) -> Iterator[Item]:
        """People are at the front of the queue meanwhile. Behind it, the queue's order is the source's."""
        dataset, items = self._dataset, self._dataset.items
        front = self._store.front_of_queue() if isinstance(self._store, LocalStore) else []
        for some in batched(front, BATCH_ITEMS):
            yield from dataset.read_items(wanted & items.mask(some))
        yield from dataset.read_items(wanted & ~items.mask(front))

    def _variant(self, item_id: str) -> str:
        return self._variants[self._dataset.items.position[item_id]]

    def _jobs(self, items: Iterable[Item]) -> Iterator[tuple[_Batch, list[str]]]:
        """Batches of items, each with the texts that have not been embedded before."""
        kinds = {vector.text for vector in self._embedding.vectors}
        if self._descriptions:
            kinds.add("prompt")
        for some in batched(items, BATCH_ITEMS):
            texts = {self._cache.key(text): text for item in some for text in (text_of(item, kind) for kind in kinds)}
            for descriptions in self._descriptions.values():
                texts |= descriptions
            new = sorted(self._cache.lacking(texts) - self._underway)
            self._underway.update(new)
            yield _Batch(some, list(texts), new), [texts[key] for key in new]

    def _records(self, batch: _Batch, computed: Vectors) -> list[Record]:
        self._cache.put(batch.new_keys, computed)
        self._underway.difference_update(batch.new_keys)
        known = self._cache.get(batch.keys)
        records = [Record(item.id, vectors=self._vectors(item, known)) for item in batch.items]
        if self._descriptions:
            for item, record, category in zip(batch.items, records, self._categories(batch.items, known), strict=True):
                record.metadata = self._maker.metadata(item.id, item.metadata, category)
                self._inferred[item.id] = category
        return records

    def _categories(self, items: list[Item], known: Mapping[str, Vectors]) -> list[str]:
        descriptions = {name: np.array([known[key] for key in keys]) for name, keys in self._descriptions.items()}
        return Categories(descriptions).of(np.array([known[self._prompt_key(item)] for item in items]))

    def _from_cache(self, items: list[Item]) -> list[Record]:
        known = self._cache.get(key for item in items for key in self._cache.keys(item).values())
        records = [Record(item.id, vectors=self._vectors(item, known)) for item in items]
        complete = len(self._embedding.vectors)
        return [record for record in records if len(record.vectors) == complete or self._variant(record.id) == BLIND]

    def _vectors(self, item: Item, known: Mapping[str, Vectors]) -> dict[str, list[float]]:
        vectors = {name: known.get(key) for name, key in self._cache.keys(item).items()}
        if self._variant(item.id) == BLIND:
            # Argilla cannot delete a vector, and that of the preferred answer would show which one it is.
            stand_in = self._stand_in(item, known)
            vectors |= {vector.name: stand_in for vector in self._embedding.vectors if vector.text == "answer"}
        return {name: v.astype(float).round(DECIMALS).tolist() for name, v in vectors.items() if v is not None}

    def _stand_in(self, item: Item, known: Mapping[str, Vectors]) -> Vectors:
        if any(vector.text == "prompt" for vector in self._embedding.vectors) and self._prompt_key(item) in known:
            return known[self._prompt_key(item)]
        return np.full(self._embedding.dimensions, self._embedding.dimensions**-0.5, np.float32)

    def _prompt_key(self, item: Item) -> str:
        return self._cache.key(text_of(item, "prompt"))


def add_vectors(dataset: Dataset, store: Store, maker: RecordMaker, workers: Workers, progress: Progress) -> None:
    embedding = dataset.settings.embedding
    if embedding and embedding.vectors and not has_all_vectors(dataset):
        VectorWriter(dataset, embedding, store, maker).add(workers, progress)


def exchange_vectors(dataset: Dataset, store: Store, maker: RecordMaker) -> None:
    embedding = dataset.settings.embedding
    if embedding and dataset.records.has_vectors():
        VectorWriter(dataset, embedding, store, maker).exchange()
