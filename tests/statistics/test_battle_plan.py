import random
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import votes_saved
from workspace.statistics.battle_plan import planned_pairs
from workspace.statistics.bradley_terry import Battle, bradley_terry

PAIRS = list(combinations("abcd", 2))


def results(pair, wins, losses):
    return [Battle(f"{pair}{n}", *pair, float(n < wins), 0) for n in range(wins + losses)]


def test_votes_go_to_the_models_whose_order_is_in_doubt():
    cast = results("ab", 15, 15) + results("ac", 28, 2) + results("bc", 28, 2)
    plan = Counter(islice(planned_pairs(cast, dict.fromkeys(combinations("abc", 2), 100)), 20))
    assert plan == {("a", "b"): 20}


def test_a_new_model_and_the_references_win_rates_come_first():
    cast = [battle for pair in combinations("abc", 2) for battle in results(pair, 20, 20)]
    assert all("d" in pair for pair in islice(planned_pairs(cast, dict.fromkeys(PAIRS, 99)), 20))
    first = Counter(islice(planned_pairs([], dict.fromkeys(PAIRS, 99), "a"), 30))
    assert first == {("a", other): 10 for other in "bcd"}


@given(
    st.dictionaries(st.sampled_from(PAIRS), st.integers(1, 9), min_size=1),
    st.dictionaries(st.sampled_from(PAIRS), st.tuples(st.integers(0, 200), st.integers(0, 2))),
)
def test_every_waiting_battle_is_planned_once_whatever_the_votes(waiting, records):
    cast = [battle for pair, record in records.items() for battle in results(pair, *record)]
    assert Counter(planned_pairs(cast, waiting, "b")) == waiting


@pytest.mark.slow
def test_the_plan_ranks_better_than_chance_does_with_as_many_votes():
    found = votes_saved.measure(votes_saved.made_up(8, 2800), votes=300, runs=40)
    assert found.wrong_in_queue < found.wrong_at_random


def test_a_model_that_won_everything_leads_with_a_wide_interval():
    ratings = bradley_terry(results("ab", 20, 0) + results("bc", 20, 0), False, unvoted=0.5)
    assert list(ratings) == ["a", "b", "c"]
    assert ratings["a"].high > 10 * ratings["a"].low


def test_a_pair_that_the_queue_dwelt_on_does_not_overturn_the_rest():
    """Of a and b, a does better against everyone else, and loses a little to b."""
    cast = results("ab", 90, 110)
    for other in "cdefgh":
        cast += results("a" + other, 15, 5) + results("b" + other, 11, 9)
    gaps = [np.log(r["a"].value / r["b"].value) for r in (bradley_terry(cast, False, left) for left in (0.9, 0.0))]
    assert gaps[0] > 3 * gaps[1] > 0


@pytest.mark.slow
def test_intervals_hold_with_many_models_and_few_votes_on_each_pair():
    assert votes_saved.measure(votes_saved.made_up(30, 900), votes=300, runs=6).coverage > 0.92


def test_no_strength_is_given_with_length_controlled_where_length_decides_every_vote():
    leads = [(0.4, 0.3, -0.3)[number % 3] for number in range(60)]
    battles = [Battle(str(number), "a", "b", float(lead > 0), lead) for number, lead in enumerate(leads)]
    for unvoted in (None, 0.5):
        assert list(bradley_terry(battles, False, unvoted)) == ["a", "b"]
        assert bradley_terry(battles, True, unvoted) == {}


def test_battles_that_share_an_instruction_are_not_taken_as_independent():
    rng = random.Random(0)
    luck = [float(rng.random() < 0.5) for _ in range(40)]
    shared = [Battle(f"{n}-{k}", "a", "b", score, 0, str(n)) for n, score in enumerate(luck) for k in range(4)]
    once = bradley_terry(shared[::4], False)["a"]
    assert abs(bradley_terry(shared, False)["a"].high - once.high) < 1e-3
