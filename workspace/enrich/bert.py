"""A BERT sentence encoder on OpenVINO, built straight from the model's published weights.

This starts in about a second, where importing PyTorch and converting the model takes over ten. It computes in bfloat16
where the processor has it, and elsewhere mostly in 8-bit integers.
"""

import json
import platform
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from importlib.resources import files
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from workspace.enrich import int8
from workspace.enrich.bert_graph import Floats, Network, has_bfloat16
from workspace.enrich.packing import SHORT_ROW, PackedModel, Tokens

# Rounding errors average out over a text's different tokens. With fewer than these, they would not.
FEWEST_DIFFERENT_TOKENS = 12
TOKENS_WORTH_QUANTIZING = 10_000  # fewer take less time in float32 than preparing the integers does
LOWEST_COSINE = 0.997  # on the calibration texts. A model that integers serve worse stays in float32


def is_plain_bert(fetch: Callable[[str], Path | None]) -> bool:
    """Whether a sentence-transformers model is BERT followed by mean pooling and nothing else."""
    names = ("modules.json", "config.json", "1_Pooling/config.json", "sentence_bert_config.json")
    paths = [path for name in names if (path := fetch(name))]
    if len(paths) < len(names):
        return False
    modules, config, pooling, text = (json.loads(path.read_bytes()) for path in paths)
    return (
        [module["type"].rpartition(".")[2] for module in modules][2:] in ([], ["Normalize"])
        and (config["model_type"], config["hidden_act"]) == ("bert", "gelu")
        and config.get("position_embedding_type", "absolute") == "absolute"
        and [mode for mode, on in pooling.items() if mode.startswith("pooling_") and on] == ["pooling_mode_mean_tokens"]
        and "max_seq_length" in text
        and not text.get("do_lower_case")
        and all(fetch(name) for name in ("tokenizer.json", "model.safetensors"))
    )


class BertEncoder:
    def __init__(self, fetch: Callable[[str], Any]) -> None:
        longest = json.loads(fetch("sentence_bert_config.json").read_bytes())["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(longest)
        config = json.loads(fetch("config.json").read_bytes())
        self._network = Network(load_file(fetch("model.safetensors")), config, longest)
        self._float32 = PackedModel(self._network, self._network.graph, "f32")

    def __call__(self, texts: Sequence[str]) -> Floats:
        tokens = self._tokenize(texts)
        if self._bfloat16:
            return self._bfloat16.vectors(tokens)
        if sum(map(len, tokens)) < TOKENS_WORTH_QUANTIZING or not self._integers:
            return self._float32.vectors(tokens)
        vectors = np.empty((len(tokens), self._network.dimensions), np.float32)
        is_varied = np.array([_is_varied(text) for text in tokens])
        vectors[is_varied] = self._integers.vectors(list(compress(tokens, is_varied)))
        vectors[~is_varied] = self._float32.vectors(list(compress(tokens, ~is_varied)))
        return vectors

    @cached_property
    def _bfloat16(self) -> PackedModel | None:
        if not has_bfloat16():
            return None
        model = PackedModel(self._network, self._network.graph, "bf16")
        try:
            model.vectors(self._tokenize([""]))
        except RuntimeError:  # the processor has it, but ONEDNN_MAX_CPU_ISA rules its kernels out
            return None
        return model

    @cached_property
    def _integers(self) -> PackedModel | None:
        """None where they would be slow or wrong."""
        if platform.machine().lower() not in ("x86_64", "amd64"):
            return None
        lines = files("workspace.enrich").joinpath("calibration.txt").read_text(encoding="utf-8").splitlines()
        tokens = [text[:SHORT_ROW] for text in self._tokenize(lines)]
        dense = partial(int8.dense, self._typical_inputs(tokens))
        model = PackedModel(self._network, partial(self._network.graph, dense=dense), "f32")
        varied = list(filter(_is_varied, tokens))
        cosines = (model.vectors(varied) * self._float32.vectors(varied)).sum(axis=1)
        return model if cosines.min() >= LOWEST_COSINE else None

    def _typical_inputs(self, tokens: list[Tokens]) -> dict[str, int8.Typical]:
        """What each dense layer is given for these texts."""
        names: list[str] = []
        model = PackedModel(self._network, partial(self._network.graph_of_dense_inputs, names=names), "f32")
        rows = [outputs for _, outputs in model.outputs(tokens)]
        return {name: int8.Typical.of(np.concatenate(lines)) for name, *lines in zip(names, *rows, strict=True)}

    def _tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        # The model reads only the first tokens, so a very long text is cut before it is tokenized.
        heads = [text.strip()[: 64 * self._network.longest] for text in texts]
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(heads)]


def _is_varied(text: Tokens) -> bool:
    return len(set(text)) >= FEWEST_DIFFERENT_TOKENS
