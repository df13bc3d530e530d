"""python -m benchmarks.topics DATA: how well topics follow the categories that public sets give their texts.

DATA is the `corpora` folder of NLTK's data, on which nothing was chosen.

python -m benchmarks.topics --cost NAME: what finding them takes, for a dataset that was pushed with its vectors.
"""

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


def labelled_prompts(corpora: Path) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each set's name, and its texts with their categories."""
    questions = [line.split(maxsplit=1) for line in _lines(corpora / "qc/test.txt")]
    yield "trec", [(question, kind) for kind, question in questions]
    stories = [line.split() for line in _lines(corpora / "reuters/cats.txt") if line.startswith("test/")]
    yield "reuters", [(_lines(corpora / "reuters" / name)[0], kinds[0]) for name, *kinds in stories if len(kinds) == 1]


def purity(topics: Any, categories: Any) -> float:
    """The share of items whose category is the commonest in their topic."""
    return float(pd.crosstab(topics, categories).max(axis=1).sum() / len(topics))


def measure(data: Path, home: Path) -> None:
    for name, prompts in labelled_prompts(data):
        rows = pd.DataFrame(prompts, columns=["prompt", "kind"]).assign(rejected="No.")
        api.push("pairs", rows.assign(chosen=[f"Answer {number}." for number in rows.index]), name=name, home=home)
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


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="latin-1").splitlines()


if __name__ == "__main__":
    if sys.argv[1] == "--cost":
        cost(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(sys.argv[1]), Path(folder))
