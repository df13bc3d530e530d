"""A BERT sentence encoder on OpenVINO, built straight from the model's published weights.

This starts in half a second, where importing PyTorch and converting the model takes over ten, and runs several times
faster than PyTorch on a CPU. OpenVINO computes in bfloat16 where the processor has it and in float32 elsewhere.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

# Importing OpenVINO reports usage over the network, unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402
import openvino.opset13 as op  # noqa: E402

BATCH_TOKENS = 512  # larger batches fall out of the processor's cache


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
        self._longest = json.loads(fetch("sentence_bert_config.json").read_bytes())["max_seq_length"]
        self._tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._longest)
        config = json.loads(fetch("config.json").read_bytes())
        self._dimensions = config["hidden_size"]
        self._model = _compile(_graph(load_file(fetch("model.safetensors")), config))

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # The model reads only the first tokens, so a very long text is cut before it is tokenized.
        heads = [text.strip()[: 64 * self._longest] for text in texts]
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(heads)]
        sums = np.empty((len(texts), self._dimensions), np.float32)
        queue = openvino.AsyncInferQueue(self._model)
        queue.set_callback(lambda request, rows: sums.__setitem__(rows, request.get_output_tensor().data))
        for rows in _batches_of_like_length(tokens):
            ids = np.zeros((len(rows), len(tokens[rows[0]])), np.int32)
            mask = np.zeros(ids.shape, np.float32)
            for line, row in enumerate(rows):
                ids[line, : len(tokens[row])], mask[line, : len(tokens[row])] = tokens[row], 1
            queue.start_async([ids, mask], rows)
        queue.wait_all()
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _compile(graph: Any) -> Any:
    core = openvino.Core()
    # Kernels are cached by input shape, and by default that cache grows to over a gigabyte.
    hints = {"PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": False, "CPU_RUNTIME_CACHE_CAPACITY": 1000}
    if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        with suppress(RuntimeError):  # the processor has it, but ONEDNN_MAX_CPU_ISA rules its kernels out
            return core.compile_model(graph, "CPU", hints | {"INFERENCE_PRECISION_HINT": "bf16"})
    return core.compile_model(graph, "CPU", hints | {"INFERENCE_PRECISION_HINT": "f32"})


def _batches_of_like_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    start = 0
    while start < len(order):
        size = max(1, BATCH_TOKENS // len(tokens[order[start]]))
        yield order[start : start + size]
        start += size


def _graph(weights: dict[str, NDArray[Any]], config: dict[str, Any]) -> Any:
    """Token ids and a mask in; the sum of the unmasked token embeddings out."""
    heads, width = config["num_attention_heads"], config["hidden_size"]

    def constant(values: Any) -> Any:
        return op.constant(np.asarray(values, np.float32))

    def dense(x: Any, *names: str) -> Any:
        weight, bias = (np.concatenate([weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        return op.matmul(x, constant(weight), False, True) + constant([[bias]])

    def norm(x: Any, name: str) -> Any:
        centred = op.mvn(x, op.constant(np.array([2])), True, config["layer_norm_eps"], "inside_sqrt")
        return centred * constant([[weights[f"{name}.weight"]]]) + constant([[weights[f"{name}.bias"]]])

    def attention(x: Any, layer: str) -> Any:
        parts = op.split(dense(x, *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))), 2, 3)
        by_head = [op.reshape(part, [0, 0, heads, width // heads], True) for part in parts.outputs()]
        attended = op.scaled_dot_product_attention(*(op.transpose(part, [0, 2, 1, 3]) for part in by_head), padding)
        return dense(
            op.reshape(op.transpose(attended, [0, 2, 1, 3]), [0, 0, width], True), f"{layer}.attention.output.dense"
        )

    ids, mask = op.parameter([-1, -1], np.int32), op.parameter([-1, -1], np.float32)
    padding = op.unsqueeze((mask - constant(1)) * constant(1e4), [1, 2])
    places = weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
    x = op.gather(constant(weights["embeddings.word_embeddings.weight"]), ids, 0)
    x = norm(x + op.slice(constant(places), [0], op.gather(op.shape_of(ids), [1], 0), [1], [0]), "embeddings.LayerNorm")
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        x = norm(attention(x, layer) + x, f"{layer}.attention.output.LayerNorm")
        expanded = op.gelu(dense(x, f"{layer}.intermediate.dense"), "erf")
        x = norm(dense(expanded, f"{layer}.output.dense") + x, f"{layer}.output.LayerNorm")
    return openvino.Model([op.reduce_sum(x * op.unsqueeze(mask, 2), 1)], [ids, mask])
