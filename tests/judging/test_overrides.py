"""The lead's overrides, from the command and from Python."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import answer, arena_row, dataset, exported, items, other_side, pair_row, run, table, write_jsonl
from workspace import api

NAME = "mine"
ROWS = [
    pair_row("What colour is the sky?", "Blue, on a clear day.", "Green.", origin="x"),
    pair_row("How many legs has a spider?", "Eight of them.", "Six.", origin="x"),
    pair_row("Who can help me?", "Write to help.desk@gmail.com today.", "Nobody.", origin="y"),
    pair_row("Name a fruit.", "A pear.", "A pear.", origin="y"),
    pair_row("Which metal is liquid?", "Mercury is.", "Iron.", origin="y"),
]


def push(rows=ROWS, name=NAME, **options):
    api.push("pairs", write_jsonl(f"{name}.jsonl", rows), name=name, vectors=False, **options)
    return items(name)


def fates(name=NAME, **options):
    """Each item's review if it is kept, and otherwise its reason."""
    kept, dropped = exported(name, **options)
    by_id = {row["item_id"]: row["review"] for row in kept} | {row["item_id"]: row["reason"] for row in dropped}
    return [by_id[item.id] for item in items(name)]


def test_an_override_outranks_people_and_rules_and_the_export_explains_it():
    sky, spider, mail, _, metal = push()
    answer(NAME, [(spider.id, 0, {"preference": "both-bad"}), (metal.id, 0, {"preference": other_side(metal)})])
    assert fates() == ["unreviewed", "rejected", "personal-data", "identical-answers", "corrected"]

    said = run("override", NAME, spider.id, mail.id, metal.id, "--keep")
    assert "Kept 3 items. Before: 1 rejected, 1 personal-data, 1 kept." in said
    run("override", NAME, sky.id, "--drop", "--note", "too easy")
    assert fates() == ["overridden", "confirmed", "confirmed", "identical-answers", "corrected"]

    out = api.export(NAME, "out").path
    assert [row["chosen"] for row in table(out)] == ["Eight of them.", ROWS[2]["chosen"], "Iron."]
    assert table(out, "dropped")[0]["detail"] == "the lead dropped it: too easy"
    votes = [(vote["value"], vote["kind"]) for vote in table(out, "votes") if vote["question"] == "override"]
    assert votes == [("drop", "lead")] + [("keep", "lead")] * 3
    card = Path(out, "README.md").read_text()
    assert "The lead's overrides keep 3 rows and drop 1" in card
    assert "1 as `personal-data`" in card


def test_a_filter_takes_every_row_that_matches_and_does_not_call_them_read():
    push()
    assert "Dropped 2 items" in run("override", NAME, "--where", "origin=x", "--drop")
    assert "Kept 1 item" in run("override", NAME, "--reason", "identical-answers", "--keep")
    assert "Kept 1 item" in run("override", NAME, "--fate", "dropped", "--text", "spider", "--keep")
    assert fates() == ["overridden", "unreviewed", "personal-data", "unreviewed", "unreviewed"]
    assert exported(NAME, subset="reviewed")[0] == []
    assert fates(keep=0.34) == ["overridden", "unreviewed", "personal-data", "unreviewed", "likely-wrong"]


@settings(max_examples=6, phases=[Phase.generate])
@given(st.lists(st.tuples(st.sampled_from(["keep", "drop", "clear"]), st.sets(st.integers(0, 4), min_size=1))))
def test_the_latest_override_holds_and_undoing_goes_back_one_at_a_time(steps):
    ids = [item.id for item in push()]
    kept = [[True, True, False, False, True]]
    for decision, chosen in steps:
        api.override(NAME, *(ids[n] for n in chosen), decision=decision)
        wanted = {"keep": [True] * 5, "drop": [False] * 5, "clear": kept[0]}[decision]
        kept.append([wanted[n] if n in chosen else was for n, was in enumerate(kept[-1])])
    while len(kept) > 1:
        assert api.table(NAME)["kept"].tolist() == kept.pop()
        api.undo_override(NAME)
    assert api.table(NAME)["kept"].tolist() == kept[0]
    assert "no override to undo" in run("override", NAME, "--undo", code=2)


def test_what_no_override_can_mend_is_refused_with_its_remedy():
    lost, sound = push([pair_row("What is this?", image="lost.jpg"), pair_row("And?", "Same.", "Same.", image=None)])
    assert "its image is missing: push again with --images" in run("override", NAME, lost.id, "--keep", code=2)
    assert "Not changed: 1 item" in run("override", NAME, "--fate", "dropped", "--keep")
    assert fates() == ["image-missing", "unreviewed"]

    split = [arena_row(), arena_row(winner="model_b", judge="judge-2")]
    api.push("arena", write_jsonl("split.jsonl", split), vectors=False)
    assert "it has no winner" in run("override", "arena", "--reason", "disputed", "--keep", code=2)
    for words, cause in [
        (["nothing", "--drop"], "has no item 'nothing'"),
        ([sound.id], "Give one of"),
        ([sound.id, "--keep", "--drop"], "Give one of"),
        (["--drop"], "Name the items"),
        ([sound.id, "--fate", "kept", "--drop"], "not both"),
        (["--reason", "nonsense", "--drop"], "Those of mine are: image-missing"),
        (["--text", "zebra", "--drop"], "no item matches"),
    ]:
        assert cause in run("override", NAME, *words, code=2)


def test_a_row_that_is_sent_to_review_waits_there_and_the_leads_later_answer_is_the_last_word(site, name):
    sky, spider, *_ = push(name=name)
    run("override", name, spider.id, "--drop")
    run("override", name, sky.id, spider.id, "--review")
    assert (fates(name)[:2], len(site.records(f"{name}-review"))) == (["unreviewed", "overridden"], 2)
    run("override", name, "--undo")
    assert site.records(f"{name}-review") == []

    run("override", name, sky.id, "--review")
    assert api.review(name).disputed == 1
    lead = site.owner(f"{name}-review")
    (record,) = lead.page()
    api.override(name, where={"origin": "y"}, decision="drop")
    lead.answer(record, {"preference": other_side(sky)}).raise_for_status()
    assert fates(name)[0] == "corrected"
    assert "change that answer there" in run("override", name, sky.id, "--review", code=2)

    api.override(name, sky.id, decision="drop")
    assert fates(name)[0] == "overridden"
    (response,) = site.records(f"{name}-review")[0]["responses"]
    again = {"status": "submitted", "values": {"preference": {"value": sky.labels["preference"]}}}
    lead.http.put(f"/responses/{response['id']}", json=again).raise_for_status()
    assert fates(name)[0] == "confirmed"


def test_overrides_outlast_a_push_an_edit_and_a_backup_and_guard_against_deletion():
    rows = [row | {"id": number} for number, row in enumerate(ROWS)]
    sky, *_ = push(rows)
    api.backup("before.zip")
    api.override(NAME, sky.id, decision="drop", note="ask a.person@gmail.com")
    assert "gmail" not in exported(NAME)[1][0]["detail"]
    assert "--destroy-answers" in run("delete", NAME, code=2)
    assert "--destroy-answers" in run("restore", "before.zip", "--overwrite", code=2)
    api.backup("after.zip")
    api.restore("after.zip", home="other")
    assert api.table(NAME, home="other")["reason"][0] == "overridden"

    push([rows[0] | {"chosen": "Blue, on a clear day!"}, *rows[1:]])
    assert api.table(NAME).set_index("item_id")["reason"][items(NAME)[0].id] == "edited"


@pytest.mark.parametrize("by_name", [True, False])
def test_the_error_rate_stays_true_of_the_unread_rows_whatever_the_lead_keeps(by_name):
    """A rule drops an origin in which half is wrong. Rescued as a whole it is unread, and so it is in the figure."""
    rng = random.Random(0)
    rows = [pair_row(f"Question {n} {rng.random()}?", f"Yes {n}.", f"No {n}.", origin="xy"[n % 2]) for n in range(600)]
    pushed = push(rows)
    api.override(NAME, where="origin=y", decision="drop")
    api.audit(NAME, 100)
    draws = dataset(NAME).signals.values("workspace:audit")
    wrong = {item.id for item in pushed if item.origin == "y" and rng.random() < 0.5}
    sides = {item.id: other_side(item) if item.id in wrong else item.labels["preference"] for item in pushed}
    answer(NAME, [(item_id, 0, {"preference": sides[item_id]}) for item_id in draws])
    assert api.export(NAME, "before").error_rate["rate"] == 0

    api.override(NAME, where="origin=y", decision="keep")
    if by_name:  # the lead reads the right ones, which leaves the wrong ones a larger share
        api.override(NAME, *(i.id for i in pushed if i.origin == "y" and i.id not in wrong), decision="keep")
    result = api.export(NAME, "after")
    unread = [row["item_id"] for row in table(result.path) if row["review"] == "unreviewed"]
    truth = len(wrong.intersection(unread)) / len(unread)
    assert result.error_rate["low"] <= truth <= result.error_rate["high"]
    assert truth > 0.2
    assert json.loads(run("report", NAME, "--json"))["overrides"]["kept"] == 300
