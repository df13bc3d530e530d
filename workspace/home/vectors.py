"""Sentence vectors by model and text, shared by all datasets in the home."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from workspace.errors import InputError
from workspace.home import Home
from workspace.home.cache import Cache
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.model import Item
from workspace.model.items import IMAGE_TAG
from workspace.settings import Embedding

STEP = "vectors"

Vectors = NDArray[np.float32]


class VectorCache:
    def __init__(self, home: Home, embedding: Embedding) -> None:
        self.embedding = embedding
        self._cache = Cache(home.caches / "vectors.db")

    def key(self, text: str) -> str:
        return digest(self.embedding.model, text)

    def keys(self, item: Item) -> dict[str, str]:
        """The key of each of an item's vectors, by the vector's name."""
        return {vector.name: self.key(text_of(item, vector.text)) for vector in self.embedding.vectors}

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


def text_of(item: Item, kind: str) -> str:
    """The text that a vector of this kind is made from."""
    if kind == "all" or not item.candidates:
        return "\n".join(item.texts())
    if kind == "answer":
        return item.preferred_answer or item.answers[0]
    if kind == "caption":
        return " ".join(item.captions)
    return item.prompt.replace(IMAGE_TAG, " ").strip()


def vector_inputs(dataset: Dataset) -> str:
    return digest(dataset.manifest.items_digest, dataset.settings.embedding, dataset.settings.categories)


def has_all_vectors(dataset: Dataset) -> bool:
    return dataset.manifest.done.get(STEP) == vector_inputs(dataset)
