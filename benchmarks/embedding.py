"""python -m benchmarks.embedding DATA: our vectors beside `SentenceTransformer.encode`, for both default models.

The rules for rounding were chosen on the mix and on llmfao, so the texts here are MT-Bench's and Japanese Vicuna's.
"""

import json
import sys
from pathlib import Path
from statistics import median
from typing import Any

from sentence_transformers import SentenceTransformer

from benchmarks.measure import seconds, show
from workspace.commands.recipe import read_recipe
from workspace.enrich.vectors import embed

ROUNDS = 3


def english(data: Path) -> list[str]:
    turns = [row["turns"] for row in _lines(data / "mt_bench/question.jsonl")]
    turns += [row["choices"][0]["turns"] for path in data.glob("mt_bench/model_answer/*") for row in _lines(path)]
    return sorted({text for pair in turns for text in pair})


def japanese(data: Path) -> list[str]:
    rows = [row for path in data.glob("ja_vicuna/*.jsonl") for row in _lines(path)]
    return sorted({row[name] for row in rows for name in ("question", "answer_1", "answer_2")})


def measure(task: str, texts: list[str]) -> None:
    """In turns, so that a busy machine slows both alike."""
    settings = read_recipe(task).settings.embedding
    assert settings
    name, model = settings.model, SentenceTransformer(settings.model)
    reference = model.encode(texts, normalize_embeddings=True)
    cosines = (embed(name, texts) * reference).sum(axis=1)
    rounds = [(seconds(lambda: embed(name, texts)), seconds(lambda: model.encode(texts))) for _ in range(ROUNDS)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    speed = f"{len(texts) / ours:.0f} texts/s, {theirs / ours:.1f}x `encode`"
    show(f"{name}, {len(texts):,} texts", f"{speed}, cosine {cosines.mean():.4f} and at least {cosines.min():.4f}")


def _lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    measure("pairs", english(folder))
    measure("arena", japanese(folder) + english(folder)[::4])
