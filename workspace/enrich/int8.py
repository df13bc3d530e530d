"""A dense layer in 8-bit integers, which AVX2 multiplies twice as fast as floats.

One scale for a whole tensor would take a vector's cosine down to 0.97. So each channel is centred and scaled by what
is typical of it, and each token is then spread over all 256 levels.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.enrich.bert_graph import Floats, constant, op, per_channel

TINY = 1e-6


class Typical(NamedTuple):
    """Of each channel of a layer's input."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, lines: Floats) -> "Typical":
        return cls(lines.mean(axis=0), lines.std(axis=0))


def dense(typical_inputs: Mapping[str, Typical], name: str, x: Any, weights: Floats, bias: Floats) -> Any:
    mean, spread = typical_inputs[name]
    # A channel that is wide on one side gives half of its width to the other.
    scale = np.sqrt((spread + TINY) / (np.abs(weights).max(axis=0) + TINY))
    levels, steps = rounded(weights * scale)

    balanced = x * per_channel(1 / scale) - per_channel(mean / scale)
    lowest = op.reduce_min(balanced, [2], True)
    extent = op.reduce_max(balanced, [2], True) - lowest + constant(TINY)
    product = _product((balanced - lowest) / extent, levels, steps)
    return product * extent + lowest * per_channel(levels.sum(axis=1) * steps) + per_channel(bias + weights @ mean)


def rounded(weights: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and for each output the step that they count in.

    AVX2 adds the products of two neighbouring inputs in 16 bits, so neighbouring weights must not add up to over 128.
    """
    pairs = weights[:, ::2] + weights[:, 1::2]
    steps = np.maximum(np.abs(weights).max(axis=1), np.abs(pairs).max(axis=1)).clip(min=TINY) / 127
    return np.round(weights / steps[:, None]).astype(np.int8), steps


def _product(unit: Any, levels: NDArray[np.int8], steps: Floats) -> Any:
    """Of inputs from 0 to 1. It is a 1x1 convolution, since OpenVINO's integer matrix product is slow on AVX2."""
    image = op.transpose(op.unsqueeze(unit, 0), [0, 3, 1, 2])
    image = op.fake_quantize(image, constant(0), constant(1), constant(0), constant(1), 256)
    kernel = op.convert(op.constant(levels[:, :, None, None]), np.float32) * constant(steps[:, None, None, None])
    convolved = op.convolution(image, kernel, strides=[1, 1], pads_begin=[0, 0], pads_end=[0, 0], dilations=[1, 1])
    return op.squeeze(op.transpose(convolved, [0, 2, 3, 1]), 0)
