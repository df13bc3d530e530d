"""Public pairs that have both a model's verdict and people's votes, as plain pairs without the models' names."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workspace.model import Json


class Pair(NamedTuple):
    """The model prefers `chosen`. `truth` is people's commonest vote: chosen, rejected or tie."""

    prompt: str
    chosen: str
    rejected: str
    truth: str

    @property
    def is_wrong(self) -> bool:
        return self.truth != "chosen"


def mt_bench(folder: Path) -> list[Pair]:
    """The answers are those of the turn that was judged."""
    questions = {row["question_id"]: row["turns"] for row in _lines(folder / "question.jsonl")}
    answers = {
        (path.stem, row["question_id"]): row["choices"][0]["turns"]
        for path in (folder / "model_answer").iterdir()
        for row in _lines(path)
    }
    votes: dict[object, list[str]] = defaultdict(list)
    for row in _lines(folder / "human.jsonl"):
        votes[_battle(row)].append(row.get(row["winner"], "tie"))
    pairs = []
    for row in _lines(folder / "gpt4_pair.jsonl"):
        if row["winner"] in ("model_a", "model_b") and _battle(row) in votes:
            question, turn, winner = row["question_id"], row["turn"], row[row["winner"]]
            (loser,) = {row["model_a"], row["model_b"]} - {winner}
            texts = (answers[model, question][turn - 1] for model in (winner, loser))
            prompt = "\n\n".join(questions[question][:turn])
            pairs.append(Pair(prompt, next(texts), next(texts), _truth(votes[_battle(row)], winner, loser)))
    return pairs


def llmfao(folder: Path, judge: str = "gpt4") -> list[Pair]:
    """The other judge is gpt3, which is GPT-3.5."""
    texts = {str(row["id"]): row for row in _lines(folder / "pairs-crowd.jsonl")}
    votes = defaultdict(list)
    for row in _rows(folder / "crowd-comparisons.csv"):
        votes[row["id"]].append(row["winner"])
    pairs = []
    for row in _rows(folder / f"{judge}-crowd-comparisons.csv"):
        if (winner := row["winner"]) != "tie":
            text, loser = texts[row["id"]], {"left": "right", "right": "left"}[winner]
            sides = {"left": text["result_x"], "right": text["result_y"]}
            pairs.append(Pair(text["text"], sides[winner], sides[loser], _truth(votes[row["id"]], winner, loser)))
    return pairs


def _battle(row: Json) -> object:
    return row["question_id"], row["turn"], frozenset((row["model_a"], row["model_b"]))


def _truth(votes: list[str], winner: str, loser: str) -> str:
    (commonest, most), *others = Counter(votes).most_common()
    if others and others[0][1] == most:
        return "tie"
    return {winner: "chosen", loser: "rejected"}.get(commonest, "tie")


def _lines(path: Path) -> Iterator[Json]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)
