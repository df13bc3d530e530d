import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from harness import simulated_audits
from harness.plain_pairs import push_pairs
from harness.simulated_audits import SCENARIOS, Scenario, simulate
from tests.judging.test_risk import blank_pairs
from tests.support import answer, dataset, items, other_side, run, table
from workspace import api
from workspace.signals.stored import AUDIT, NOT_COVERED, read_audit, read_cohorts, save_audit
from workspace.statistics.intervals import exact_high
from workspace.statistics.sample import Sample
from workspace.statistics.slips import SlipModel


def push_scored(home, count, separation=2.5, flipped=0.2):
    """Return the ids of the wrong items."""
    rng = np.random.default_rng(0)
    wrong = rng.random(count) < flipped
    pairs = push_pairs("pairs", blank_pairs(count), home)
    scores = rng.normal(size=count) + separation * ~wrong
    api.add_signals("pairs", pd.DataFrame({"item_id": pairs.items.ids, "score": scores}), on="item_id")
    return set(pairs.items.ids_of(wrong))


def answer_audit(wrong):
    draws = read_audit(dataset("pairs"))
    drawn = [item for item in items("pairs") if item.id in draws]
    answer("pairs", [(i.id, 0, {"preference": other_side(i)} if i.id in wrong else i.labels) for i in drawn])


def error_in(folder, wrong):
    return np.mean([row["item_id"] in wrong for row in table(folder) if row["review"] == "unreviewed"])


def test_the_loop_of_audit_curve_and_certified_export(home):
    wrong = push_scored(home, 2500)
    assert "the audit has 0 answers" in run("export", "pairs", "out", "--max-error", 0.06, code=2)
    api.audit("pairs", 500)
    answer_audit(wrong)
    assert "unread rows that are wrong" in run("report", "pairs", "--out", "page.html")
    assert "<polyline" in Path("page.html").read_text()
    point = next(point for point in api.report("pairs")["selection"] if point["keep"] == 0.9)
    result = api.export("pairs", "most", keep=0.9)
    assert (result.kept, result.error_rate["rate"]) == (point["rows"], point["rate"])
    assert point["low"] <= error_in("most", wrong) <= point["high"]
    assert "by the audit" in run("export", "pairs", "plain").splitlines()[-1]

    assert "at most 6% of the unread rows" in run("export", "pairs", "out", "--max-error", 0.06)
    assert (len(table("out")) >= 0.6 * 2500, error_in("out", wrong) <= 0.06) == (True, True)
    assert "at most 6% of the kept rows that nobody read" in Path("out/README.md").read_text()


def test_a_refusal_says_what_can_be_certified_and_what_more_it_takes(home):
    wrong = push_scored(home, 1500)
    api.audit("pairs", 90)
    answer_audit(wrong)
    printed = run("export", "pairs", "out", "--max-error", 0.05, code=2)
    lowest, rows, more = re.search(r"is --max-error (\S+), which keeps (\S+) rows.*about (\S+) more", printed).groups()
    assert (Path("out").exists(), 50 <= int(more.replace(",", "")) <= 1000) == (False, True)
    assert f"kept {rows}," in run("export", "pairs", "out", "--max-error", lowest)


def test_a_target_that_is_out_of_reach_is_called_so(home):
    wrong = push_scored(home, 600, separation=0, flipped=0.3)
    api.audit("pairs", 200)
    answer_audit(wrong)
    assert "more answers are unlikely to change that" in run("export", "pairs", "out", "--max-error", 0.05, code=2)


def test_the_card_describes_the_rows_of_its_own_export(home):
    wrong = push_scored(home, 1200)
    api.audit("pairs", 300)
    answer_audit(wrong)
    for folder, where in (("high", "score>1.5"), ("low", "score<1.5"), ("safe", "risk<0.3")):
        found = api.export("pairs", folder, where=where).error_rate
        assert found["low"] <= error_in(folder, wrong) <= found["high"] < found["low"] + 0.3
        assert f"{found['rate']:.1%} ({found['low']:.1%}" in Path(folder, "README.md").read_text()
    assert api.export("pairs", "read", subset="reviewed").error_rate is None
    assert "Unread rows" not in Path("read/README.md").read_text()
    assert "how often one annotator disagrees" in Path("high/README.md").read_text()


def test_rows_that_came_after_the_audit_are_not_covered_until_it_is_drawn_again(home):
    push_pairs("pairs", blank_pairs(300), home)
    api.audit("pairs", 100)
    answer_audit(set())
    late = set(push_pairs("pairs", blank_pairs(600), home).items.ids[300:])
    assert "300 rows came after the audit" in api.report("pairs")["error_rates"]["overall"]["after"]["note"]
    assert "300 rows came after the audit" in run("export", "pairs", "out", "--max-error", 0.2, code=2)
    api.audit("pairs", 100)
    assert api.report("pairs")["error_rates"]["overall"]["before"]["rate"] is None
    answer_audit(late)
    found = api.report("pairs")["error_rates"]["overall"]["before"]
    assert found["low"] < 0.5 < found["high"]


def test_an_earlier_releases_audit_does_not_cover_later_rows_either(home):
    push_pairs("pairs", blank_pairs(200), home)
    api.audit("pairs", 50)
    pairs = push_pairs("pairs", blank_pairs(400), home)
    draws = read_audit(pairs)
    pairs.signals.remove([AUDIT])
    save_audit(pairs, draws)
    is_covered = read_cohorts(pairs) != NOT_COVERED
    assert (is_covered[:200].all(), is_covered[230:].any()) == (True, False)


@pytest.mark.parametrize("wrong", [0, 1, 5, 40])
def test_bounds_agree_with_scipys_exact_one(wrong):
    exact = binomtest(wrong, 200, alternative="less").proportion_ci(0.95).high
    assert exact_high(wrong / 200, 200, 0.05) == pytest.approx(exact)
    unanimous = np.array([[0, 3, 0]] * wrong + [[3, 0, 0]] * (200 - wrong))
    assert SlipModel(unanimous, np.ones(200)).high(200, 0.05) == pytest.approx(exact + 0.002, abs=0.002)


@pytest.mark.parametrize(
    ("rates", "slips", "overlap"),
    [
        ((0.05, 0.3, 0.15), 0, 1),
        ((0.02,) * 3, 0, 1),
        ((0.4, 0.5, 0.1), 0, 1),
        ((0.05,) * 3, 0.1, 1),
        ((0.05,) * 3, 0.1, 2),
    ],
)
def test_intervals_cover_the_sources_own_error_rate(rates, slips, overlap):
    rng, strata = np.random.default_rng(0), np.repeat([0, 1, 2], [4000, 450, 850])
    drawn = np.isin(np.arange(len(strata)), [start + n for start in (0, 4000, 4450) for n in range(150)])
    truth, estimates = np.array(rates)[strata].mean(), []
    for _ in range(200):
        wrong = rng.random(len(strata)) < np.array(rates)[strata]
        dissents = (rng.random((overlap + 1, len(strata))) < slips) != wrong
        is_asked_again = dissents[:-1].sum(axis=0) == 1
        against = dissents[:-1].sum(axis=0) + (is_asked_again & dissents[-1])
        answers = np.column_stack([overlap + is_asked_again - against, against, 0 * against])
        estimates.append(Sample(strata, answers, drawn, drawn, drawn).of_all(strata >= 0).estimate())
    assert np.mean([found.low <= truth <= found.high for found in estimates]) >= 0.93
    assert np.mean([found.value for found in estimates]) == pytest.approx(truth, abs=0.006)
    assert np.mean([found.high - found.low for found in estimates]) < 0.15


@pytest.mark.slow
def test_simulated_audits_keep_their_promises(home):
    """Few runs, so the bar allows for luck. `benchmarks.certificates` makes as many as are asked for."""
    pairs = simulated_audits.push(home, 2000)
    results = [
        simulate(pairs, scenario, 100 * n + seed) for n, scenario in enumerate(SCENARIOS.values()) for seed in range(4)
    ]
    figures = [covers for result in results for covers in result[:2] if covers is not None]
    assert np.mean(figures) >= 0.88
    assert np.mean([result.holds is not False for result in results]) >= 0.88
    assert sum(result.holds is True for result in results) > len(results) / 2
    one_origin = simulated_audits.push(home, 2000, {"large": 1})
    assert np.median([simulate(one_origin, Scenario(size=500, max_error=0.06), seed).kept for seed in range(5)]) >= 0.6
