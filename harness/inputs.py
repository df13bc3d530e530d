"""Made-up pictures and rows, from a seed."""

import io
import json
import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

Row = dict[str, Any]
WORDS = [
    "the",
    "a",
    "small",
    "large",
    "red",
    "green",
    "wooden",
    "quiet",
    "dog",
    "cat",
    "bicycle",
    "window",
    "table",
    "river",
    "market",
    "child",
    "woman",
    "street",
    "cloud",
    "stands",
    "sits",
    "crosses",
    "holds",
    "watches",
    "near",
    "behind",
    "under",
    "beside",
    "with",
    "while",
    "old",
    "bright",
    "empty",
    "busy",
    "garden",
    "kitchen",
]
ORIGINS = ("MMInstruction/VLFeedback", "openbmb/RLAIF-V-Dataset")


def scene(seed: int, side: int = 96) -> Image.Image:
    """Noise at several scales, which like a photo has both broad shapes and fine detail."""
    rng = np.random.default_rng(seed)
    layers = (Image.fromarray(rng.integers(0, 256, (n, n, 3), np.uint8)) for n in (4, 9, 20, max(20, side // 4)))
    pixels = [np.asarray(layer.resize((side, side), Image.Resampling.BICUBIC)) for layer in layers]
    return Image.fromarray(np.average(pixels, axis=0, weights=(5, 3, 2, 1)).astype(np.uint8))


def encoded(image: Image.Image, kind: str = "JPEG", **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def sentences(rng: random.Random, count: int) -> str:
    return " ".join(" ".join(rng.choices(WORDS, k=rng.randint(8, 24))).capitalize() + "." for _ in range(count))


def mix_row(
    image: bytes | None, prompt: str, chosen: str, rejected: str, number: int = 0, origin: str = ORIGINS[0]
) -> Row:
    turns = [{"from": "human", "value": prompt}, {"from": "gpt", "preference_values": [chosen, rejected]}]
    return {
        "id": number,
        "origin_pre_dataset": origin,
        "image": {"bytes": image, "path": f"{number}.jpg"},
        "image_path": f"{number}.jpg",
        "conversations": json.dumps(turns),
    }


def mix_rows(count: int, seed: int = 0, side: int = 96) -> Iterable[Row]:
    """Three rows to a picture, as in the real mix."""
    rng = random.Random(seed)
    for number in range(count):
        if number % 3 == 0:
            image = encoded(scene(seed * 1_000_003 + number, side))
        answers = (sentences(rng, rng.randint(2, 5)) for _ in range(2))
        prompt = f"<image>\nQuestion {number}: {sentences(rng, 1)}"
        yield mix_row(image, prompt, next(answers), next(answers), number, ORIGINS[number % 2])


def write_mix(path: Path, rows: Iterable[Row]) -> Path:
    image = pa.struct({"bytes": pa.binary(), "path": pa.string()})
    schema = pa.schema(
        {"id": pa.int64(), "origin_pre_dataset": pa.string(), "image": image}
        | {"image_path": pa.string(), "conversations": pa.string()}
    )
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while batch := list(islice(remaining, 500)):
            writer.write_table(pa.Table.from_pylist(batch, schema))
    return path
