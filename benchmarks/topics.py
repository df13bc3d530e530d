"""python -m benchmarks.topics DATA: how well topics follow the categories that public benchmarks give their prompts.

python -m benchmarks.topics --cost NAME: what finding them takes, for a dataset that was pushed with its vectors.
"""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score

from workspace import api
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.model import silent
from workspace.signals.stored import TOPIC_CENTRES, TOPICS
from workspace.sync.topics import update_topics
from workspace.workers import threads

SHUFFLES = 200
# The last question of each category of the Vicuna benchmark. The Japanese files have only the questions' numbers.
VICUNA = {
    "generic": 10,
    "knowledge": 20,
    "roleplay": 30,
    "common-sense": 40,
    "fermi": 50,
    "counterfactual": 60,
    "coding": 67,
    "math": 70,
    "writing": 80,
}


def labelled_prompts(data: Path) -> Iterator[tuple[str, str, list[tuple[str, str]]]]:
    """Each benchmark's name, the task whose embedding model suits it, and its prompts with their categories."""
    yield "mt-bench", "pairs", [(row["turns"][0], row["category"]) for row in _lines(data / "mt_bench/question.jsonl")]
    yield "llmfao", "pairs", [(row["text"], row["type"]) for row in _lines(data / "llmfao/pairs-crowd.jsonl")]
    visit = pd.read_csv(data / "visit_bench/single_image_full_dataset.csv")
    yield "visit-bench", "pairs", list(zip(visit["instruction"], visit["instruction_category"], strict=True))
    japanese = [row for path in sorted(data.glob("ja_vicuna/*.jsonl")) for row in _lines(path)]
    yield "ja-vicuna", "arena", [(row["question"], _vicuna_category(row["question_id"])) for row in japanese]


def purity(topics: Any, categories: Any) -> float:
    """The share of items whose category is the commonest in their topic."""
    return float(pd.crosstab(topics, categories).max(axis=1).sum() / len(topics))


def measure(data: Path, home: Path) -> None:
    for name, task, prompts in labelled_prompts(data):
        rows = [_row(task, prompt, number) | {"kind": kind} for number, (prompt, kind) in enumerate(prompts)]
        api.push(task, pd.DataFrame(rows), name=name, home=home)
        table = api.table(name, home=home)
        topics, kinds, random = table["topic"].to_numpy(), table["kind"].to_numpy(), np.random.default_rng(0)
        of_prompts = dict(zip((prompt for prompt, _ in prompts), topics, strict=True))
        shuffled = (
            dict(zip(of_prompts, random.permutation(list(of_prompts.values())), strict=True)) for _ in range(SHUFFLES)
        )
        chance = np.mean([purity(np.array([dealt[prompt] for prompt, _ in prompts]), kinds) for dealt in shuffled])
        print(
            f"{name}: {len(table)} items, {len(of_prompts)} prompts, {len(set(kinds))} categories, {len(set(topics))} "
            f"topics. Purity {purity(topics, kinds):.1%}, by chance {chance:.1%}. "
            f"AMI {adjusted_mutual_info_score(kinds, topics):.2f}."
        )
        for topic, members in table.groupby("topic"):
            print(f"  {topic}: {members['kind'].value_counts().head(3).to_dict()} of {len(members)}")


def cost(name: str) -> None:
    """The dataset gets new topics, as if it had had none."""
    dataset = Dataset.open(Home(), name)
    dataset.signals.remove([TOPICS, TOPIC_CENTRES])
    began, cpu = time.perf_counter(), time.process_time()
    with threads(1) as workers:
        if not update_topics(dataset, workers, silent):
            sys.exit(f"Push {name} with its vectors first.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{time.perf_counter() - began:.1f} s, {time.process_time() - cpu:.1f} s of CPU, {peak:.0f} MB at the peak")


def _row(task: str, prompt: str, number: int) -> dict[str, str]:
    if task == "pairs":
        return {"prompt": prompt, "chosen": f"Answer {number}.", "rejected": "No."}
    answers = {"response_a": f"Answer {number}.", "response_b": "No."}
    return {"prompt": prompt, "model_a": "x", "model_b": "y", "winner": "model_a"} | answers


def _vicuna_category(number: int) -> str:
    return next(name for name, last in VICUNA.items() if number <= last)


def _lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


if __name__ == "__main__":
    if sys.argv[1] == "--cost":
        cost(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(sys.argv[1]), Path(folder))
