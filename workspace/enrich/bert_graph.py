"""BERT's layers as an OpenVINO graph, over one row of texts that cannot see each other."""

import sys
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Importing OpenVINO reports usage over the network, unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402
from openvino import opset13  # noqa: E402

op = opset13

Floats = NDArray[np.float32]
# Makes a dense layer from its name, its input, its weights and its bias.
Dense = Callable[[str, Any, Floats, Floats], Any]

UNSEEN = -1e4  # added to the attention that a token pays to another text


def constant(values: Any) -> Any:
    return op.constant(np.asarray(values, np.float32), shared_memory=True)


def per_channel(values: Any) -> Any:
    return constant([[values]])


def exact_dense(name: str, x: Any, weights: Floats, bias: Floats) -> Any:
    return op.matmul(x, constant(weights), False, True) + per_channel(bias)


def has_bfloat16() -> bool:
    return "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def compiled(graph: Any, precision: str) -> Any:
    hints = {"PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    return openvino.Core().compile_model(graph, "CPU", hints)


class Network:
    def __init__(self, weights: dict[str, Floats], config: dict[str, Any], longest: int) -> None:
        self._weights = weights
        self._config = config
        self.dimensions: int = config["hidden_size"]
        self.longest = longest
        self._words = weights["embeddings.word_embeddings.weight"]
        self._places = weights["embeddings.position_embeddings.weight"]
        self._places = self._places + weights["embeddings.token_type_embeddings.weight"][0]
        self._layer_names = [f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])]
        # Queries, keys and values come from one dense layer.
        for layer, kind in product(self._layer_names, ("weight", "bias")):
            parts = [weights.pop(f"{layer}.attention.self.{part}.{kind}") for part in ("query", "key", "value")]
            weights[f"{layer}.attention.self.{kind}"] = np.concatenate(parts)

    def inputs(self, texts: list[list[int]], length: int) -> list[NDArray[Any]]:
        """Each token's embedding, and the number of its text. What is left of the row is text 0."""
        embedded = np.zeros((1, length, self.dimensions), np.float32)
        numbers, start = np.zeros((1, length), np.int32), 0
        for number, text in enumerate(texts, 1):
            end = start + len(text)
            embedded[0, start:end] = self._words[text] + self._places[: len(text)]
            numbers[0, start:end] = number
            start = end
        return [embedded, numbers]

    def graph(self, length: int, dense: Dense = exact_dense) -> Any:
        """From the inputs to each token's vector."""
        parameters = self._parameters(length)
        return openvino.Model([self._layers(dense, *parameters)], parameters)

    def graph_of_dense_inputs(self, length: int, names: list[str]) -> Any:
        """From the inputs to what each dense layer is given. It adds those layers' names to `names`."""
        parameters, given = self._parameters(length), []

        def noting(name: str, x: Any, weights: Floats, bias: Floats) -> Any:
            names.append(name)
            given.append(x)
            return exact_dense(name, x, weights, bias)

        self._layers(noting, *parameters)
        return openvino.Model(given, parameters)

    def _parameters(self, length: int) -> list[Any]:
        row = [1, length]
        return [op.parameter([*row, self.dimensions], np.float32), op.parameter(row, np.int32)]

    def _layers(self, make_dense: Dense, embedded: Any, numbers: Any) -> Any:
        def dense(x: Any, name: str) -> Any:
            return make_dense(name, x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

        are_apart = op.not_equal(op.unsqueeze(numbers, [1, 2]), op.unsqueeze(numbers, [1, 3]))
        mask = op.convert(are_apart, np.float32) * constant(UNSEEN)
        x = self._norm(embedded, "embeddings.LayerNorm")
        for layer in self._layer_names:
            projected = dense(x, f"{layer}.attention.self")
            attended = dense(self._attention(projected, mask), f"{layer}.attention.output.dense")
            x = self._norm(attended + x, f"{layer}.attention.output.LayerNorm")
            expanded = op.gelu(dense(x, f"{layer}.intermediate.dense"), "erf")
            x = self._norm(dense(expanded, f"{layer}.output.dense") + x, f"{layer}.output.LayerNorm")
        return x

    def _attention(self, projected: Any, mask: Any) -> Any:
        heads, swap = self._config["num_attention_heads"], [0, 2, 1, 3]
        parts = op.split(projected, 2, 3).outputs()
        by_head = [op.transpose(op.reshape(part, [0, 0, heads, -1], True), swap) for part in parts]
        attended = op.scaled_dot_product_attention(*by_head, mask)
        return op.reshape(op.transpose(attended, swap), [0, 0, self.dimensions], True)

    def _norm(self, x: Any, name: str) -> Any:
        centred = op.mvn(x, op.constant(np.array([2])), True, self._config["layer_norm_eps"], "inside_sqrt")
        return centred * per_channel(self._weights[f"{name}.weight"]) + per_channel(self._weights[f"{name}.bias"])
