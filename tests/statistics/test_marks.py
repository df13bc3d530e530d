"""Who is marked, and what counts as settled."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest
from scipy.stats import binom

from harness.simulated_teams import CAREFUL, HABITS, Scenario, push, simulate
from tests.support import arena_row, write_jsonl
from workspace import api
from workspace.judging.fates import Fates
from workspace.judging.findings import Findings
from workspace.judging.settled import Evidence
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes
from workspace.model import Vote
from workspace.statistics.marks import at_least
from workspace.statistics.people import people


@pytest.mark.slow
def test_bad_habits_are_marked_within_200_answers_and_careful_people_are_not(home):
    dataset, scenarios = push(home, 1700), (Scenario(audit=100), Scenario(by_lead=60))
    results = [result for seed in range(20) for result in simulate(dataset, scenarios[seed % 2], seed)]
    marked = Counter(result.habit for result in results if result.is_marked)
    assert min(marked[habit] for habit in HABITS.keys() - {CAREFUL}) >= 0.95 * 20
    assert marked[CAREFUL] <= 0.02 * 100


def test_the_binomial_tail_is_scipys():
    chance = random.Random(0)
    for tries in (0, 1, 7, 60, 30_000):
        for _ in range(10):
            hits, rate = chance.randint(0, tries), chance.uniform(0.1, 0.8)
            assert at_least(hits, tries, rate) == pytest.approx(binom.sf(hits - 1, tries, rate), rel=1e-6, abs=1e-200)


@pytest.mark.parametrize(
    ("cast", "is_blind", "settled"),
    [
        ("new:a", False, None),
        ("new:a", True, "a"),
        ("new:b", True, None),
        ("proven:a", False, "a"),
        ("proven:b", False, None),
        ("new:b other:b", False, "b"),
        ("new:a other:a third:b", False, None),
        ("new:a marked:a", False, None),
        ("new:tie other:tie", False, None),
        ("admin:b", False, "b"),
        ("new:a other:a lead:b", False, "b"),
    ],
)
def test_what_settles_an_item_whose_source_says_a(cast, is_blind, settled):
    said = [vote.split(":") for vote in cast.split()]
    votes = [Vote("item", who, "lead" if who == "lead" else "annotator", {"preference": side}) for who, side in said]
    blind = {"item"} if is_blind else set()
    evidence = Evidence(Votes(votes, leads={"admin"}), ["preference"], lambda _: {"preference": "a"}, blind, True)
    assert evidence.settled({"proven"}, {"marked"}) == ({"item": {"preference": settled}} if settled else {})


def test_haste_and_accepting_everything_stand_out_beside_colleagues(home):
    dataset, votes = push(home, 180), []
    for place, (item_id, labels) in enumerate(zip(dataset.items.ids, dataset.items.labels.to_list(), strict=True)):
        name, seconds = (("hasty", 0.5), ("steady", 12), ("slow", 20))[place % 3]
        values = {"preference": "tie"} if name != "hasty" and place % 4 == 0 else labels
        at = datetime(2030, 1, 1) + timedelta(seconds=place // 3 * seconds)
        votes.append(Vote(item_id, name, "annotator", values, at=at, name=name))
    found = people(Fates(dataset, Votes(votes), Verdicts(dataset, Votes(votes)), Findings(dataset)))
    assert {person["name"]: person["marks"] for person in found} == {
        "hasty": [
            "Takes 0.5 s for a record, where colleagues take 16 s.",
            "Accepted 100% of 60 suggestions, where colleagues accept 75%.",
        ],
        "steady": [],
        "slow": [],
    }


def test_a_sources_judges_are_marked_by_the_side_that_they_saw_and_by_the_other_voters(tmp_path):
    chance, rows = random.Random(1), []
    for number in range(60):
        for judge in ("good-1", "good-2", "good-3", "good-4", "<b>first</b>", "contrary"):
            sides = chance.sample([("model-x", f"Good {number}."), ("model-y", f"Bad {number}.")], 2)
            (model_a, a), (model_b, b) = sides
            is_first = judge == "<b>first</b>" or (model_a == "model-x") != (judge == "contrary")
            cells = {"model_a": model_a, "model_b": model_b, "winner": "model_a" if is_first else "model_b"}
            rows.append(arena_row(f"Question {number}?", a, b, judge=judge, **cells))
    api.push("arena", write_jsonl("arena.jsonl", [*rows, arena_row(judge="rare")]), vectors=False)
    judges = {judge["name"]: judge for judge in api.report("arena", "report.html")["judges"]}
    assert {name for name, judge in judges.items() if judge["marks"]} == {"<b>first</b>", "contrary"}
    assert judges["<b>first</b>"]["marks"][0] == "Chose A in 60 of 60 answers that named a side."
    assert [judges[name]["accuracy"]["rate"] for name in ("contrary", "good-1")] == [0, 1]
    assert "rare" not in judges
    assert "&lt;b&gt;first" in (tmp_path / "report.html").read_text()
