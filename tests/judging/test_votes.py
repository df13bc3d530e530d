"""Which of a source's votes count, and how they add up with annotators'."""

import random

import pytest

from tests.support import answer, arena_row, exported, items, reasons, table, write_jsonl
from workspace import api
from workspace.judging.ballots import Ballot, aggregate, majority
from workspace.model import seen_from


def push(rows):
    return api.push("arena", write_jsonl("votes.jsonl", rows), vectors=False)


def for_model(item, model):
    return {"preference": "ab"[item.models.index(model)]}


@pytest.mark.parametrize("judge", ["judge-1", None])
def test_copies_of_a_row_move_no_leaderboard(judge):
    level = [arena_row(f"Q{n}", winner=("model_a", "model_b")[n % 2], judge=judge) for n in range(20)]
    push([*level, *[level[0]] * 30])
    report = api.report("arena")
    assert report["reasons"] == {"duplicate": 30}
    assert [entry["rating"] for entry in report["leaderboard"]] == pytest.approx([1, 1], abs=1e-3)
    assert len(table(api.export("arena", "out").path, "votes")) == 20


def test_an_annotator_breaks_an_even_split_and_not_a_majority():
    judges = {"one": 1, "two": 2, "split": 2}
    rows = [arena_row(prompt, judge=f"j{n}") for prompt, count in judges.items() for n in range(count)]
    push([*rows[:-1], rows[-1] | {"winner": "model_b"}])
    answer("arena", [(item.id, 0, for_model(item, "model-y")) for item in items("arena")])
    kept, dropped = exported("arena")
    assert [(row["winner"], row["review"]) for row in kept] == [
        ("model_b", "corrected"),
        ("model_a", "confirmed"),
        ("model_b", "corrected"),
    ]
    assert reasons(dropped) == {"merged": 2}


def test_annotators_who_disagree_with_each_other_break_nothing():
    push([arena_row(winner="tie")])
    (item,) = items("arena")
    answer("arena", [(item.id, n, {"preference": label}) for n, label in enumerate("ab")])
    assert reasons(exported("arena")[1]) == {"disputed": 1}


def leaning_crowd(seed):
    """Half of the judges mostly choose whatever they see first. Their rows' order is not the order on screen."""
    rng, truths, cast = random.Random(seed), {}, {}
    for item in map(str, range(400)):
        truths[item], swapped = rng.choice("ab"), rng.random() < 0.5
        cast[item] = {}
        for judge in rng.sample(range(10), 5):
            careful = truths[item] if rng.random() < 0.9 else seen_from(True, truths[item])
            label = seen_from(swapped, "a") if judge < 5 and rng.random() < 0.85 else careful
            cast[item][str(judge)] = Ballot(label, swapped)
    return truths, cast


@pytest.mark.parametrize("seed", range(3))
def test_a_lean_is_learned_in_the_order_that_the_voter_saw(seed):
    truths, cast = leaning_crowd(seed)

    def accuracy(found):
        return sum(found[item] == truth for item, truth in truths.items()) / len(truths)

    by_majority = accuracy({item: majority(b.label for b in ballots.values()) for item, ballots in cast.items()})
    unordered = {item: {who: Ballot(b.label) for who, b in ballots.items()} for item, ballots in cast.items()}
    assert accuracy(aggregate(cast, {})) > max(by_majority + 0.05, accuracy(aggregate(unordered, {})))


def test_the_order_of_a_sources_rows_reaches_the_verdicts():
    rng, rows = random.Random(0), []
    for number in range(150):
        truth = ("model_a", "model_b")[number % 2]
        rows += [arena_row(f"Q{number}", judge=f"careful-{n}", winner=truth) for n in rng.sample(range(4), 2)]
        rows += [arena_row(f"Q{number}", judge=f"first-{n}", winner="model_a") for n in range(3)]
    push(rows)
    assert [row["winner"] for row in exported("arena")[0]] == ["model_a", "model_b"] * 75
