"""Sentence vectors of unit length, on the best runtime for the model and the machine."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from workspace.errors import ModelUnavailableError

Vectors = NDArray[np.float32]


def embed(model: str, texts: Sequence[str]) -> Vectors:
    return _encoder(model)(texts) if texts else np.empty((0, 0), np.float32)


def model_file(model: str, name: str) -> Path | None:
    """A file of a model in a folder or on the Hub, which is asked only for what is not yet downloaded."""
    if Path(model).is_dir():
        return Path(model, name) if Path(model, name).exists() else None
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # the Hub's client has no one base class for its failures
        raise ModelUnavailableError(
            f"The records are in, but the model {model} cannot be fetched ({type(error).__name__}), so they have no "
            "vectors yet. Check the connection and `embedding.model`, and push again; or pass --no-vectors."
        ) from error


@cache
def _encoder(model: str) -> Callable[[Sequence[str]], Vectors]:
    gpu = _has_gpu()
    if not gpu:
        from workspace.enrich import bert

        if bert.is_plain_bert(fetch := partial(model_file, model)):
            return bert.BertEncoder(fetch)
    from sentence_transformers import SentenceTransformer

    transformer = SentenceTransformer(model)
    if gpu:
        transformer.half()
    return lambda texts: transformer.encode(
        list(texts), batch_size=256 if gpu else 32, normalize_embeddings=True
    ).astype(np.float32)


def _has_gpu() -> bool:
    if not (shutil.which("nvidia-smi") or shutil.which("rocm-smi")):
        return False  # and PyTorch, which is slow to import, is not needed
    import torch

    return torch.cuda.is_available()


class Categories:
    """Gives a prompt the category whose descriptions its vector is closest to."""

    def __init__(self, descriptions: Mapping[str, Vectors]) -> None:
        self._names = list(descriptions)
        self._descriptions = list(descriptions.values())

    def of(self, prompts: Vectors) -> list[str]:
        # The closest description finds a specific phrasing; the mean keeps one shared noun from deciding.
        cosines = [prompts @ vectors.T for vectors in self._descriptions]
        scores = np.column_stack([cosine.max(axis=1) + cosine.mean(axis=1) for cosine in cosines])
        return [self._names[index] for index in scores.argmax(axis=1)]
