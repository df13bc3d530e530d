"""python -m benchmarks.text_rules DATA_FOLDER: what the rules on text find in real prompts and answers.

Each hit is printed, to be read. The folder holds `visit_bench`, `mt_bench`, `llmfao` and `ja_vicuna`.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

from workspace.signals.text_faults import personal_data, plainly_spaced


def lines(paths: Iterable[Path]) -> Iterator[Any]:
    for path in sorted(paths):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file)


def answers_by_prompt(data: Path) -> dict[str, set[str]]:
    answers: dict[str, set[str]] = defaultdict(set)
    for row in lines(data.glob("llmfao/*.jsonl")):
        answers[row["text"]] |= {row["result_x"], row["result_y"]}
    for row in lines(data.glob("ja_vicuna/*.jsonl")):
        answers[row["question"]] |= {row["answer_1"], row["answer_2"]}
    questions = {row["question_id"]: row["turns"] for row in lines([data / "mt_bench/question.jsonl"])}
    for row in lines(data.glob("mt_bench/model_answer/*.jsonl")):
        for question, answer in zip(questions[row["question_id"]], row["choices"][0]["turns"], strict=True):
            answers[question].add(answer)
    for row in lines([*data.glob("visit_bench/*dataset.csv"), *data.glob("visit_bench/predictions/*.csv")]):
        written = ("prediction", "output", "response", "captions")
        answers[row["instruction"]] |= {text for name, text in row.items() if name.endswith(written)}
    return answers


def main(data: Path) -> None:
    answers = answers_by_prompt(data)
    texts = sorted({*answers, *(answer for some in answers.values() for answer in some)})
    hits = [text for text in texts if any(personal_data(text))]
    print(f"personal-data: {len(hits)} of {len(texts):,} different texts")
    for line in (line for text in hits for line in text.splitlines() if any(personal_data(line))):
        print(f"    {line[:300]}")
    pairs = [pair for some in answers.values() for pair in combinations(sorted(some), 2)]
    spaced = [(first, second) for first, second in pairs if "".join(first.split()) == "".join(second.split())]
    print(f"Of {len(pairs):,} pairs of different answers to one prompt, {len(spaced)} differ only in whitespace")
    for first, second in spaced:
        verdict = "identical" if plainly_spaced(first) == plainly_spaced(second) else "kept"
        print(f"    {verdict}: {first[:60]!r} and {second[:60]!r}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
