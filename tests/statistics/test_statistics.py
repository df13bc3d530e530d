import random

import evalica
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import arena_row, write_jsonl
from workspace import api
from workspace.judging.ballots import Ballot, aggregate, majority
from workspace.statistics.alpha import krippendorff_alpha
from workspace.statistics.bradley_terry import Battle, bradley_terry

LABELS = ["a", "b", "tie"]


def test_mt_benchs_real_votes_give_the_known_answers(arena_file):
    api.push("arena", arena_file("mt-bench"), vectors=False)
    report = api.report("arena")
    agreement = report["agreement"]["preference"]
    assert agreement["low"] < round(agreement["alpha"], 3) == 0.485 < agreement["high"]
    known = {
        "gpt-4": 2.776,
        "claude-v1": 1.902,
        "gpt-3.5-turbo": 1.821,
        "vicuna-13b-v1.2": 0.945,
        "alpaca-13b": 0.467,
        "llama-13b": 0.236,
    }
    assert [(entry["model"], round(entry["rating"], 3)) for entry in report["leaderboard"]] == list(known.items())
    assert all(entry["low"] < entry["rating"] < entry["high"] for entry in report["leaderboard"])


def test_too_few_votes_gives_no_number():
    api.push("arena", write_jsonl("a.jsonl", [arena_row(judge="1"), arena_row(judge="2", winner="tie")]), vectors=False)
    report = api.report("arena", "report.html")
    assert (report["agreement"]["preference"]["alpha"], report["leaderboard"]) == (None, [])
    assert report["agreement"]["preference"]["note"] == report["leaderboard_note"] == "not enough votes"


@given(st.lists(st.lists(st.sampled_from(LABELS), min_size=2, max_size=5), min_size=10, max_size=30))
def test_alpha_agrees_with_evalica(units):
    units = [*units, LABELS]
    assert krippendorff_alpha(units).value == pytest.approx(
        evalica.alpha(pd.DataFrame(map(pd.Series, units)).T).alpha, abs=1e-9
    )


def test_controlling_for_length_removes_a_win_by_length_alone():
    rng, battles = random.Random(0), []
    for number in range(3000):
        lead = rng.gauss(0.25, 0.25)
        battles.append(Battle(str(number), "wordy", "terse", float(rng.random() < 1 / (1 + np.exp(-4 * lead))), lead))
    plain, controlled = (bradley_terry(battles, control)["wordy"] for control in (False, True))
    assert controlled.low < 1 < controlled.high < plain.low


def test_a_model_that_never_lost_gets_no_rating():
    battles = [Battle(f"{n}{x}", x, "b", score, 0) for n in range(10) for x, score in (("a", n % 2), ("unbeaten", 1))]
    assert set(bradley_terry(battles, False)) == {"a", "b"}


def verdicts(labels, gold):
    return aggregate({item: {who: Ballot(label) for who, label in cast.items()} for item, cast in labels.items()}, gold)


def simulated_team(seed, items=400):
    rng = random.Random(seed)
    habits = {
        "careful": lambda truth: truth if rng.random() < 0.92 else rng.choice(LABELS),
        "careless": lambda truth: truth if rng.random() < 0.15 else rng.choice(LABELS),
        "biased": lambda truth: "a" if rng.random() < 0.7 else truth,
    }
    team = [
        (f"{habit}-{n}", habits[habit])
        for habit, count in (("careful", 4), ("careless", 3), ("biased", 2))
        for n in range(count)
    ]
    truths = {str(item): rng.choices(LABELS, (45, 45, 10))[0] for item in range(items)}
    return truths, {item: {name: vote(truth) for name, vote in rng.sample(team, 3)} for item, truth in truths.items()}


@pytest.mark.parametrize("seed", range(5))
def test_verdicts_beat_the_majority(seed):
    truths, cast = simulated_team(seed)

    def right_and_wrong(found):
        return sum(found[i] == truths[i] for i in truths), sum(found[i] not in (None, truths[i]) for i in truths)

    right, wrong = right_and_wrong(verdicts(cast, {}))
    by_majority = right_and_wrong({item: majority(labels.values()) for item, labels in cast.items()})
    assert right > by_majority[0]
    assert wrong < by_majority[1]


def test_a_split_between_equals_stays_unresolved_and_gold_is_final():
    _, cast = simulated_team(0)
    cast |= {
        "equals": {"careful-0": "a", "careful-1": "b"},
        "unequal": {"careful-0": "b", "biased-0": "a"},
        "gold": {"careful-0": "a"},
    }
    found = verdicts(cast, {"gold": "b"})
    assert [found[item] for item in ("equals", "unequal", "gold")] == [None, "b", "b"]


@given(
    st.lists(st.dictionaries(st.sampled_from("pqrst"), st.sampled_from(LABELS), min_size=1), min_size=1, max_size=8),
    st.integers(1, 60),
)
def test_a_verdict_is_a_label_that_someone_gave_and_unanimity_stands(patterns, repeats):
    cast = {f"{number}-{repeat}": labels for number, labels in enumerate(patterns) for repeat in range(repeats)}
    for item, label in verdicts(cast, {}).items():
        given_labels = set(cast[item].values())
        assert label in (given_labels if len(given_labels) == 1 else given_labels | {None})
