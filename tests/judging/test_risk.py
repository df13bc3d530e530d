import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from benchmarks import selection
from harness import servers
from harness.plain_pairs import fates_with, push_pairs, vote
from tests.support import (
    Site,
    answer,
    arena_row,
    dataset,
    exported,
    items,
    other_side,
    pair,
    reasons,
    run,
    text_pairs,
    write_jsonl,
)
from workspace import api
from workspace.judging import preference, preference_model, text_features
from workspace.judging.clues import STANDS_ALONE
from workspace.judging.consensus import agreement
from workspace.judging.regression import Clue, effects
from workspace.judging.selection import LONGER, NEITHER, Pool, Selection
from workspace.model import silent
from workspace.signals.stored import held_out, read_audit
from workspace.stores import open_store

GOOD = ["clearly", "exactly", "precisely", "indeed", "correct", "detailed"]
BAD = ["maybe", "sorry", "unsure", "whatever", "dunno", "vague"]


def noisy_pairs(count, flipped=0.2, seed=0):
    """The better answer has better words and is mostly the longer. Some labels are the wrong way round."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        good, bad = (
            " ".join([*rng.sample(words, 2), *(f"w{rng.randrange(500)}" for _ in range(rng.randint(*sizes)))]) + "."
            for words, sizes in ((GOOD, (5, 16)), (BAD, (2, 12)))
        )
        is_wrong = rng.random() < flipped
        row = {
            "prompt": f"Question {number}?",
            "chosen": bad if is_wrong else good,
            "rejected": good if is_wrong else bad,
        }
        rows.append(
            row | {"id": number, "origin_pre_dataset": "xyz"[number % 3], "truth": "wrong" if is_wrong else "right"}
        )
    return rows


def blank_pairs(count, **columns):
    """Nothing in their texts tells one from another."""
    return [
        {"prompt": f"Question {n}?", "chosen": "One.", "rejected": "Two."}
        | {name: cells[n] for name, cells in columns.items()}
        for n in range(count)
    ]


def is_wrong(row):
    return pair(row)[0].split()[0] in BAD


def longer_wins(rows):
    return np.mean([len(a) > len(b) for a, b in map(pair, rows) if len(a) != len(b)])


def test_keep_leaves_out_wrong_labels_with_no_answers_and_holds_length(home):
    push_pairs("pairs", noisy_pairs(600), home)
    every, _ = exported("pairs")
    kept, dropped = exported("pairs", keep=0.6)
    assert (len(kept), reasons(dropped)) == (360, {"likely-wrong": 240})
    assert np.mean(list(map(is_wrong, kept))) < 0.5 * np.mean(list(map(is_wrong, every)))
    assert longer_wins(kept) == pytest.approx(longer_wins(every), abs=0.005)
    assert Counter(row["detail"].partition(": ")[2] for row in dropped).most_common(1)[0][0].startswith("a model of")
    assert all(row in every for row in kept)
    assert exported("pairs", keep=360)[0] == kept


def test_what_people_read_is_kept_first_and_only_they_flip_a_label(home):
    push_pairs("pairs", rows := noisy_pairs(200), home)
    wrong = [item for item, row in zip(items("pairs"), rows, strict=True) if row["truth"] == "wrong"]
    confirmed, corrected = wrong[:2]
    answer("pairs", [(confirmed.id, 0, confirmed.labels), (corrected.id, 0, {"preference": other_side(corrected)})])
    assert Counter(row["review"] for row in exported("pairs", keep=20)[0]) == {
        "unreviewed": 18,
        "confirmed": 1,
        "corrected": 1,
    }
    answer("pairs", [(item.id, 0, item.labels) for item in wrong[2:10]])
    assert "more than --keep asks for" in run("export", "pairs", "few", "--keep", 5)
    assert set(api.table("pairs").query("review != 'unreviewed'").risk) == {0}


def test_balance_holds_a_columns_shares_and_the_card_shows_what_moved(home):
    rows = noisy_pairs(600)
    push_pairs(
        "pairs", [row | {"origin_pre_dataset": "dirty"} if row["truth"] == "wrong" else row for row in rows], home
    )
    before = np.mean([row["truth"] == "wrong" for row in rows])
    for balance, is_held in (((), False), ("origin", True)):
        result = api.export("pairs", f"out-{is_held}", keep=0.5, balance=balance)
        after = result.origins["dirty"] / result.kept
        assert (abs(after - before) < 0.01) == is_held
        line = f"| origin is dirty | {before:.1%} | {after:.1%} | {'yes' if is_held else 'no'} |"
        assert line in (result.path / "README.md").read_text()
    assert "id is 0 to 119.8" in (api.export("pairs", "ranges", keep=0.5, balance="id").path / "README.md").read_text()


def test_any_selection_is_nested_exact_in_size_and_holds_its_shares(home):
    pairs = push_pairs("pairs", noisy_pairs(400), home)

    @settings(max_examples=25)
    @given(st.sets(st.integers(0, 399), max_size=30), st.integers(120, 399), st.sampled_from([(), ("origin",)]))
    def holds(read, rows, balance):
        cast = [vote(pairs, position, "person", ("chosen", "rejected", "tie")[position % 3]) for position in read]
        ordered = Selection(pool := Pool(fates_with(pairs, cast)), balance)
        kept, every, lengths = ordered.kept(rows), pool.read | pool.unread, ordered.lengths
        assert kept.sum() == min(rows, pool.size)
        assert not (kept & ~ordered.kept(rows + 7)).any()
        before, after = (np.mean(lengths[some & (lengths != NEITHER)] == LONGER) for some in (every, kept))
        assert abs(after - before) < 0.02
        for origin in "xyz" if balance else ():
            members = pairs.items.origins.where(origin.__eq__)
            assert abs(members[kept].mean() - members[every].mean()) < 0.025

    holds()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--keep", 0], "a share up to 1"),
        (["--keep", 2.5], "whole number"),
        (["--keep", "nan"], "a share up to 1"),
        (["--max-error", 10], "0.1 for 10%"),
        (["--keep", 0.5, "--max-error", 0.1], "one of them"),
        (["--balance", "origin"], "Give --keep"),
        (["--keep", 0.5, "--subset", "all"], "Leave out --subset"),
        (["--keep", 0.5, "--balance", "nothing"], "has the key 'nothing'"),
        (["--keep", 0.5, "--balance", "prompt"], "too many"),
    ],
)
def test_an_unclear_selection_is_refused(home, options, words):
    push_pairs("pairs", blank_pairs(40), home)
    assert words in run("export", "pairs", "out", *options, code=2)
    assert not Path("out").exists()


def test_the_model_is_fitted_on_first_use_once_for_each_version_of_the_rows(home, monkeypatch):
    fits, fit = [], preference.fit
    monkeypatch.setattr(preference, "fit", lambda *arguments: fits.append(1) or fit(*arguments))
    push_pairs("pairs", noisy_pairs(100), home)
    assert "--keep 0.7 would leave out the 30 riskiest rows" in run("export", "pairs", "out").splitlines()[-1]
    api.report("pairs")
    assert not fits
    first = api.table("pairs").risk
    assert "expects that to cut" in run("export", "pairs", "again").splitlines()[-1]
    assert (len(fits), list(api.table("pairs").risk)) == (1, list(first))
    push_pairs("pairs", noisy_pairs(120), home)
    assert (len(api.table("pairs").dropna(subset="risk")), len(fits)) == (120, 2)


@pytest.mark.slow
def test_a_push_with_vectors_fits_the_model_and_ranks_by_it():
    api.push(text_pairs(), write_jsonl("pairs.jsonl", noisy_pairs(80)), name="pairs")
    assert preference.read_scores(dataset("pairs"))["a_leads"].any()
    query = "SELECT external_id, -rank FROM ws_records JOIN records ON records.id = record_id WHERE rank > -1"
    ranks, table = dict(open_store(dataset("pairs")).db.execute(query)), api.table("pairs")
    assert len(ranks) > 40
    assert ranks.items() <= dict(zip(table.item_id, table.risk, strict=True)).items()


def test_a_pair_never_learns_from_its_own_label(home):
    rows = noisy_pairs(300, flipped=0.5)
    pairs = push_pairs("pairs", rows + [row | {"prompt": "Again?"} for row in rows], home)
    preference.fit(pairs, silent)
    assert np.mean(preference.read_scores(pairs)["a_leads"] * preference.sides(pairs) > 0) < 0.6


def test_pairs_beyond_the_memory_bound_are_scored_too(home, monkeypatch):
    monkeypatch.setattr(preference_model, "MOST_CHARACTERS", 30_000)
    push_pairs("pairs", noisy_pairs(600), home)
    table = api.table("pairs")
    assert roc_auc_score(table.truth == "wrong", table.risk) > 0.9


@given(st.lists(st.text(), min_size=1, max_size=5))
def test_a_texts_features_do_not_depend_on_its_neighbours(texts):
    together, marks = text_features.words(texts)
    for line, text in enumerate(texts):
        alone, own_marks = text_features.words([text])
        assert (list(together[[line]].indices), list(marks[line])) == (list(alone.indices), list(own_marks[0]))


def test_an_answer_that_stands_alone_is_doubted_only_among_those_to_its_own_prompt(home, monkeypatch):
    monkeypatch.setattr(preference, "PASS_CHARACTERS", 2000)
    rows = []
    for n in range(240):
        usual, odd = (
            f"The answer is number{n % 20}, says u{n}.",
            f"The answer is number{(n + 1 + n // 20) % 20}, says o{n}.",
        )
        sides = (odd, usual) if n // 20 == 5 else (usual, odd)
        rows.append({"prompt": f"Question {n % 20}?", "chosen": sides[0], "rejected": sides[1]})
    push_pairs("pairs", rows, home)
    assert roc_auc_score(np.arange(240) // 20 == 5, api.table("pairs").risk) > 0.95


def test_a_pair_of_two_answers_that_both_stand_alone_is_doubted(home):
    rows = []
    for n in range(15):
        usual, odd = ([f"{words} {n}x{k}" for k in range(8)] for words in (f"It is surely number{n}", ""))
        pairs = [*zip(usual[:6], odd[:6], strict=True), (usual[6], usual[7]), (odd[6], odd[7])]
        rows += [{"prompt": f"Question {n}?", "chosen": chosen, "rejected": rejected} for chosen, rejected in pairs]
    pushed = push_pairs("pairs", rows, home)
    preference.fit(pushed, silent)
    added = fates_with(pushed, []).forecast.effects[STANDS_ALONE].reshape(15, 8)
    assert added[:, :7].max() < 0 < added[:, 7].min()


ANSWER = st.sampled_from(["", "red", "red fox", "a red fox ran", "blue sky", "the fox, the sky"])


@settings(max_examples=40)
@given(st.lists(st.tuples(ANSWER, ANSWER, st.integers(0, 2), st.sampled_from([-1, 0, 1])), min_size=1, max_size=12))
def test_agreement_is_the_mean_cosine_with_the_other_answers_weighted_by_their_odds(rows):
    def closeness(text, prompt, without):
        results = [(one, sign * side) for a, b, p, side in rows if p == prompt for one, sign in ((a, 1), (b, -1))]
        others = sorted({one for one, _ in results} - without)
        odds = [(results.count((one, 1)) + 0.5) / (results.count((one, -1)) + 0.5) for one in others]
        found = text_features.words([text, *others])[0]
        return np.average((found @ found.T).toarray()[0, 1:], weights=odds) if others else 0

    firsts, seconds, prompts, sides = zip(*rows, strict=True)
    found = agreement(list(map(list, zip(firsts, seconds, strict=True))), prompts, np.array(sides))
    for (a, b, prompt, _), *got in zip(rows, *found, strict=True):
        texts = {text for row in rows if row[2] == prompt for text in row[:2]}
        usual, peers = np.mean([closeness(text, prompt, {text}) for text in texts]), len(texts - {a, b})
        expected = [closeness(text, prompt, {a, b}) - usual if peers else 0 for text in (a, b)]
        assert got == pytest.approx([*expected, peers], abs=1e-4)


def test_words_are_found_without_spaces():
    found, _ = text_features.words(["猫が好き", "犬が好き", "hello there"])
    likeness = (found @ found.T).toarray()
    assert likeness[0, 1] > 0.5 > likeness[0, 2]


@pytest.mark.parametrize("column", ["rm_margin", "score_chosen"])
def test_a_margin_counts_before_anyone_has_answered(home, column):
    values = np.random.default_rng(0).normal(1, 1, 100)
    push_pairs("pairs", blank_pairs(100, **{column: values.tolist(), "score_rejected": [0] * 100}), home)
    assert np.corrcoef(api.table("pairs").risk, values)[0, 1] < -0.9


def test_answers_find_the_column_that_tells_among_many_that_do_not(home):
    rng = np.random.default_rng(0)
    wrong = rng.random(1000) < 0.2
    columns = {f"noise{n}": rng.normal(size=1000).tolist() for n in range(20)}
    pairs = push_pairs("pairs", blank_pairs(1000, doubt=list(map(str, rng.normal(2.5 * wrong))), **columns), home)
    cast = [vote(pairs, position, "person", "rejected" if wrong[position] else "chosen") for position in range(150)]
    forecast = fates_with(pairs, cast).forecast
    chances = forecast.chances[150:]
    assert roc_auc_score(wrong[150:], chances) > 0.94
    for some in (chances < 0.2, chances >= 0.2):
        assert chances[some].mean() == pytest.approx(wrong[150:][some].mean(), abs=0.08)
    assert forecast.causes[int(forecast.chances.argmax())] == "its doubt"


def test_answers_do_not_spoil_a_good_prior_with_noise():
    losses = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        good, *noise = rng.normal(size=(31, 2000))
        wrong = rng.random(2000) < 1 / (1 + np.exp(1.4 - good))
        clues = [Clue("good", good, weight=1, spread=0.1), *(Clue("noise", column) for column in noise)]
        _, added = effects(clues, np.arange(100), 1.0 * wrong[:100])
        losses.append(
            roc_auc_score(wrong[100:], good[100:])
            - roc_auc_score(wrong[100:], sum(effect for _, effect in added)[100:])
        )
    assert np.mean(losses) < 0.003


def test_one_answer_against_long_odds_does_not_undo_a_clue():
    good = np.r_[4.0, np.linspace(-1, 1, 19)]
    wrong = 1.0 * np.isin(np.arange(20), [8, 13, 16, 19])
    _, ((_, added),) = effects([Clue("good", good, weight=2, spread=0.2)], np.arange(20), wrong)
    assert added[0] / good[0] > 1.8


def test_the_held_out_answers_of_an_audit_change_no_risk(home):
    pairs = push_pairs("pairs", noisy_pairs(300), home)
    api.audit("pairs", 50)
    draws = read_audit(dataset("pairs"))
    testing = set(held_out(draws))

    def chances(turned):
        cast = [vote(pairs, pairs.items.position[i], "person", "rejected" if i in turned else "chosen") for i in draws]
        return list(fates_with(pairs, cast).forecast.chances)

    assert chances(set()) == chances(testing) != chances(draws.keys() - testing)


@pytest.mark.parametrize("task", ["visit-bench", "vision-mix", "arena"])
def test_every_task_can_be_selected_from(task):
    api.push_sample(task, name="data", vectors=False)
    assert api.export("data", "out", keep=2).kept == 2
    assert api.table("data").risk.between(0, 1).all()


def test_a_trainers_share_is_of_the_rows_that_it_can_take():
    rows = [arena_row(f"Question {n}?", winner="tie" if n % 2 else "model_a") for n in range(40)]
    api.push("arena", write_jsonl("a.jsonl", rows), vectors=False)
    assert api.export("arena", "out", keep=0.5, format="trl").dropped == {"tie": 20, "likely-wrong": 10}


@pytest.mark.parametrize(("name", "most"), [("mt_bench", 0.62), ("llmfao", 0.78)])
def test_the_best_half_of_gpt4s_verdicts_has_fewer_errors(shared, home, name, most):
    """A push merges repeated pairs, and in llmfao those are mostly right. So it is measured with and without them."""
    rows = selection.SETS[name](shared / name)
    pushed, pairs = selection.push("pairs", rows, home)
    wrong = np.array([one.is_wrong for one in pairs])
    kept = pushed.items.mask(row["item_id"] for row in exported("pairs", keep=0.5)[0])
    assert wrong[kept].mean() / wrong.mean() <= most
    assert selection.by_rows(pushed, rows, -api.table("pairs").risk.to_numpy()) <= most


@pytest.mark.slow
def test_the_server_fits_what_a_push_without_vectors_left_and_ranks_by_it(home):
    pairs = push_pairs("pairs", rows := noisy_pairs(500), home)
    wrong = {item_id for item_id, row in zip(pairs.items.ids, rows, strict=True) if row["truth"] == "wrong"}
    assert preference.is_due(pairs)
    with servers.ours(home) as server:
        servers.wait_until(lambda: not preference.is_due(pairs), server.process)
        riskiest = set(api.table("pairs").nlargest(15, "risk").item_id)
        (person,) = Site(server, home).annotators("pairs")
        servers.wait_until(lambda: {record["external_id"] for record in person.page()} <= riskiest, server.process)
    assert riskiest <= wrong
