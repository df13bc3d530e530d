"""python -m benchmarks.votes_saved [DATA]: how many votes the queue's order of battles saves over a random one.

Simulated voters answer the queue, which is planned again after every 20 votes, as the server does it. The measure is
how many pairs of models are ranked the wrong way round, averaged over many runs. With DATA, a folder that holds
mt_bench/ and llmfao/, votes are also drawn from the real ones of people and of GPT-4.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workspace.serving.background import ANSWERS_BETWEEN_RANKINGS
from workspace.statistics.battle_plan import Pair, fit_strengths, planned_pairs
from workspace.statistics.bradley_terry import Battle, bradley_terry

TIES = 0.2  # between equals
REFERENCE = "model-00"


class World(NamedTuple):
    """The models' true log strengths, and for each pair the first one's score in each of its battles."""

    strengths: dict[str, float]
    scores: dict[Pair, list[float]]

    def unvoted_after(self, votes: int) -> float:
        return 1 - votes / sum(map(len, self.scores.values()))


Worlds = Callable[[np.random.Generator], World]


class Saving(NamedTuple):
    # Pairs the wrong way round after all the votes, in a random order and in the queue's.
    wrong_at_random: float
    wrong_in_queue: float
    # The share of votes that the queue can do without, for a ranking as good as the random order's.
    saved: float
    low: float
    high: float
    # How often a printed interval held the true strength, after all the votes in the queue's order.
    coverage: float


def made_up(models: int, battles: int) -> Worlds:
    """Log strengths as far apart as MT-Bench's are, whose standard deviation is 0.9."""

    def world(rng: np.random.Generator) -> World:
        strengths = {f"model-{number:02}": rng.normal(0, 0.9) for number in range(models)}
        pairs, scores = list(combinations(strengths, 2)), {}
        for first, second in pairs:
            mean = 1 / (1 + np.exp(strengths[second] - strengths[first]))
            tie = TIES * 4 * mean * (1 - mean)
            chances = [mean - tie / 2, tie, 1 - mean - tie / 2]
            scores[first, second] = rng.choice([1, 0.5, 0], battles // len(pairs), p=chances).tolist()
        return World(strengths, scores)

    return world


def resampled(votes: Iterable[tuple[str, str, float]]) -> Worlds:
    """Each pair's real votes, drawn with replacement. The truth is the ranking by all of them."""
    real = defaultdict(list)
    for first, second, score in votes:
        real[min(first, second), max(first, second)].append(score if first < second else 1 - score)
    battles = [Battle("", *pair, score, 0) for pair, scores in real.items() for score in scores]
    truth = {model: float(np.log(rating.value)) for model, rating in bradley_terry(battles, False).items()}
    rated = {pair: scores for pair, scores in real.items() if truth.keys() >= set(pair)}
    return lambda rng: World(truth, {pair: rng.choice(scores, len(scores)).tolist() for pair, scores in rated.items()})


def vote(world: World, votes: int, shuffler: np.random.Generator | None) -> list[Battle]:
    """So many votes, in a random order or, with no shuffler, the queue's."""
    left, cast = {pair: list(scores) for pair, scores in world.scores.items()}, list[Battle]()
    while len(cast) < votes:
        order: Iterable[Pair]
        if shuffler:
            every = [pair for pair, scores in left.items() for _ in scores]
            order = [every[number] for number in shuffler.permutation(len(every))[:votes]]
        else:
            waiting = {pair: len(scores) for pair, scores in left.items() if scores}
            order = list(islice(planned_pairs(cast, waiting, REFERENCE), ANSWERS_BETWEEN_RANKINGS))
        for first, second in order:
            cast.append(Battle(str(len(cast)), first, second, left[first, second].pop(), 0))
    return cast


def wrong_pairs(world: World, cast: list[Battle]) -> Iterator[float]:
    """After every 20 votes. Models that are level count as half."""
    index = {model: number for number, model in enumerate(world.strengths)}
    truth, wins = np.array(list(world.strengths.values())), np.zeros((len(index), len(index)))
    is_better = np.subtract.outer(truth, truth) > 0
    for number, battle in enumerate(cast, 1):
        wins[index[battle.first], index[battle.second]] += battle.score
        wins[index[battle.second], index[battle.first]] += 1 - battle.score
        if number % ANSWERS_BETWEEN_RANKINGS == 0:
            logs = fit_strengths(wins, world.unvoted_after(number))[0].round(9)
            yield float((1 - np.sign(np.subtract.outer(logs, logs)[is_better])).sum() / 2)


def measure(worlds: Worlds, votes: int, runs: int, seed: int = 0) -> Saving:
    rng, at_random, in_queue, covered = np.random.default_rng(seed), [], [], []
    for _ in range(runs):
        world = worlds(rng)
        at_random.append(list(wrong_pairs(world, vote(world, votes, rng)))[-1])
        cast = vote(world, votes, None)
        in_queue.append(list(wrong_pairs(world, cast)))
        ratings = bradley_terry(cast, False, world.unvoted_after(len(cast)))
        centre = np.mean([world.strengths[model] for model in ratings])
        covered += [r.low <= np.exp(world.strengths[model] - centre) <= r.high for model, r in ratings.items()]
    target, curves = np.array(at_random), np.array(in_queue)
    again = [_saved(target[some], curves[some]) for some in rng.integers(runs, size=(500, runs))]
    low, high = np.quantile(again, [0.025, 0.975]).tolist()
    return Saving(target.mean(), curves[:, -1].mean(), _saved(target, curves), low, high, float(np.mean(covered)))


def _saved(target: NDArray[np.float64], curves: NDArray[np.float64]) -> float:
    """The share of the votes that came after the queue's ranking was last the worse one."""
    is_worse = curves.mean(axis=0) > target.mean()
    needed = np.flatnonzero(is_worse).max(initial=-1) + 2
    return max(0.0, 1 - needed / len(is_worse))


def _real(data: Path) -> Iterator[tuple[str, Worlds, int, int]]:
    score = {"model_a": 1.0, "model_b": 0.0, "left": 1.0, "right": 0.0}
    for voters, name, budget, runs in (("people", "human", 400, 400), ("GPT-4", "gpt4_pair", 200, 200)):
        rows = map(json.loads, (data / f"mt_bench/{name}.jsonl").read_text().splitlines())
        votes = [(row["model_a"], row["model_b"], score.get(row["winner"], 0.5)) for row in rows]
        yield f"MT-Bench, {voters}", resampled(votes), budget, runs
    for voters, name, budget in (("crowd", "crowd", 2000), ("GPT-4", "gpt4-crowd", 600)):
        with (data / f"llmfao/{name}-comparisons.csv").open(encoding="utf-8") as file:
            votes = [(row["left"], row["right"], score.get(row["winner"], 0.5)) for row in csv.DictReader(file)]
        yield f"llmfao, {voters}", resampled(votes), budget, 40


if __name__ == "__main__":
    cases = [
        ("made up, 5 models", made_up(5, 1730), 300, 600),
        ("made up, 10 models", made_up(10, 1730), 600, 200),
        ("made up, 20 models", made_up(20, 5700), 1500, 60),
        *(_real(Path(sys.argv[1])) if sys.argv[1:] else ()),
    ]
    print("| case | votes | runs | wrong pairs, random | wrong pairs, queue | votes saved | intervals that hold |")
    print("|---|---|---|---|---|---|---|")
    for name, worlds, votes, runs in cases:
        found = measure(worlds, votes, runs)
        saved = f"{found.saved:.0%} ({found.low:.0%} to {found.high:.0%})"
        wrong = f"{found.wrong_at_random:.2f} | {found.wrong_in_queue:.2f}"
        print(f"| {name} | {votes:,} | {runs} | {wrong} | {saved} | {found.coverage:.0%} |", flush=True)
