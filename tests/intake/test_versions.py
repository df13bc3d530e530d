"""Editing a source and pushing it again."""

import uuid
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import (
    answer,
    arena_row,
    exported,
    items,
    other_side,
    pair,
    pair_row,
    prompts,
    reasons,
    run,
    table,
    text_pairs,
    write_csv,
    write_jsonl,
)
from workspace import api

CAPITAL = pair_row("Capital of Australia?", "It is Sydney.", "It is Perth.")
BEFORE = [CAPITAL, pair_row("What is 2+2?", "It is 5.", "It is 4."), pair_row("Junk row?", "Junk.", "Other junk.")]
AFTER = [CAPITAL | {"chosen": "It is Canberra."}, pair_row("What is 2+2?", "It is 4.", "It is 5.")]
BAD = {"preference": "both-bad"}


def push(rows, name="pairs", **options):
    return api.push(text_pairs(), write_csv("rows.csv", rows), name=name, vectors=False, **options)


def test_a_new_version_replaces_the_old_and_append_brings_it_back():
    push(BEFORE)
    printed = run("push", text_pairs(), write_csv("rows.csv", AFTER), "--no-vectors")
    assert ("2 records from 2 rows" in printed, "Withdrew 2 rows" in printed, "--append" in printed) == (True,) * 3
    kept, dropped = exported("pairs", subset="all")
    assert [pair(row) for row in kept] == [["It is Canberra.", "It is Perth."], ["It is 4.", "It is 5."]]
    assert [(row["source"], row["row"], row["reason"]) for row in dropped] == [
        ("rows.csv (earlier version)", number, "withdrawn") for number in (0, 2)
    ]
    assert (api.status()[0].records, push(AFTER).withdrawn) == (2, 0)
    assert (push(AFTER, append=True).kept_from_earlier, len(exported("pairs")[0])) == (2, 4)
    assert (push(AFTER).withdrawn, api.status()[0].records) == (2, 2)


def test_a_withdrawn_row_leaves_the_queue_and_keeps_its_answers(either, name):
    push(BEFORE, name, remote=either.remote, overlap=2)
    first, second = either.annotators(name, 2)
    junk = either.records(name)[2]
    first.answer(junk, BAD).raise_for_status()
    push(AFTER, name)
    assert len(either.records(name)) == 3
    assert [vote["value"] for vote in table(api.export(name, "out").path, "votes")] == ["both-bad"]
    if not either.remote:
        assert junk["id"] not in [record["id"] for record in second.page()]
    push(BEFORE, name)
    assert reasons(exported(name)[1]) == {"rejected": 1, "withdrawn": 1}
    assert junk["id"] in [record["id"] for record in second.page()]


@pytest.mark.parametrize("verdict", ["rejected", "overruled", "discarded", "confirmed"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CAPITAL, CAPITAL | {"prompt": "The capital of Australia?"}),
        (CAPITAL, CAPITAL | {"chosen": "It is Sydney!", "rejected": "It's Perth."}),
        (CAPITAL | {"id": "u-7"}, pair_row("Wholly other words?", id="u-7")),
    ],
)
def test_an_edit_does_not_undo_what_people_said(verdict, before, after):
    others = [pair_row(f"Question {n}?", id=f"u-{n}" if "id" in before else "") for n in range(3)]
    push([*others, {"id": ""} | before])
    old = items("pairs")[-1]
    given = {"rejected": (BAD,), "overruled": ({"preference": other_side(old)},), "discarded": ({}, "discarded")}
    answer("pairs", [(old.id, 0, *given.get(verdict, (old.labels,)))])
    push([*others, {"id": ""} | after])
    expected = {"withdrawn": 1} if verdict == "confirmed" else {"withdrawn": 1, "edited": 1}
    assert reasons(exported("pairs")[1]) == expected


def test_an_edited_row_comes_early_and_stays_out_through_further_edits_until_it_is_judged(site, name):
    others = [pair_row(f"Question {n}?") for n in range(20)]
    push([*others, CAPITAL], name)
    answer(name, [(items(name)[-1].id, 0, BAD)])
    for mark in ("!", "!!"):
        push([*others, CAPITAL | {"chosen": f"It is Sydney{mark}"}], name)
    assert reasons(exported(name)[1]) == {"withdrawn": 2, "edited": 1}
    (person,) = site.annotators(name)
    first = person.page()[0]
    assert first["metadata"]["findings"] == ["edited"]
    person.answer(first, items(name)[-1].labels).raise_for_status()
    push([*others, CAPITAL | {"chosen": "It is Sydney!!!"}], name)
    assert reasons(exported(name)[1]) == {"withdrawn": 3}


def test_removing_a_rejected_row_holds_out_no_row_that_was_there_already():
    rows = [pair_row(f"What is 2+{n}?") for n in range(3)]
    push(rows)
    answer("pairs", [(items("pairs")[0].id, 0, BAD)])
    push([*rows[1:], pair_row("Name a colour of the rainbow.", "Green.", "Brown.")])
    assert reasons(exported("pairs")[1]) == {"withdrawn": 1}


def test_a_smaller_limit_withdraws_nothing():
    push(BEFORE)
    assert [push(rows, limit=1).withdrawn for rows in (BEFORE, AFTER)] == [0, 0]
    assert "withdrawn" not in reasons(exported("pairs")[1])
    push(AFTER)
    assert reasons(exported("pairs")[1]) == {"withdrawn": 2}


def test_sources_are_never_left_read_differently():
    sources = [write_csv(f"{name}.csv", [pair_row(name)]) for name in "ab"]
    api.push(text_pairs(), *sources, vectors=False)
    swapped = text_pairs(lambda s: s["columns"].update(chosen="rejected", rejected="chosen"))
    assert "Give b.csv again" in run("push", swapped, sources[0], "--no-vectors", code=2)
    assert [pair(row)[0] for row in exported("pairs")[0]] == ["Good.", "Good."]
    api.push(swapped, *sources, vectors=False)
    assert [pair(row)[0] for row in exported("pairs")[0]] == ["Bad.", "Bad."]


def test_a_copy_that_is_then_edited_replaces_its_original():
    push(BEFORE)
    for rows in (BEFORE, AFTER):
        api.push(text_pairs(), write_csv("copy.csv", rows), vectors=False)
    assert reasons(exported("pairs")[1]) == {"withdrawn": 2}


@pytest.mark.parametrize("append", [False, True])
def test_editing_votes_that_name_no_judge_neither_doubles_nor_splits_them(append):
    rows = [arena_row("One?", judge=None), arena_row("Two?", judge=None), arena_row("Two?", judge=None, note="again")]
    corrected = [rows[0] | {"winner": "model_b"}, *rows[1:]]
    for version in (rows, corrected, [row | {"language": "English"} for row in corrected]):
        api.push("arena", write_jsonl("votes.jsonl", version), append=append, vectors=False)
    out = api.export("arena", "out").path
    assert [row["winner"] for row in table(out)] == ["model_b", "model_a"]
    assert (len(table(out, "votes")), reasons(table(out, "dropped"))) == (3, {"merged": 1})


@settings(max_examples=15)
@given(st.lists(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=5), min_size=2, max_size=4))
def test_whatever_came_before_the_export_is_that_of_the_last_version(versions):
    edited, fresh = (f"n{uuid.uuid4().hex}" for _ in range(2))
    tables = [[pair_row(f"Q{n}", *("Yes.", "No.")[:: 1 if flip else -1]) for n, flip in rows] for rows in versions]
    for rows in tables:
        push(rows, edited)
    push(tables[-1], fresh)
    (kept, dropped), (expected, expected_dropped) = exported(edited), exported(fresh)
    assert kept == expected
    assert [row for row in dropped if row["reason"] != "withdrawn"] == expected_dropped
    left = {row["prompt"] for rows in tables for row in rows} - {row["prompt"] for row in tables[-1]}
    assert len({row["item_id"] for row in dropped if row["reason"] == "withdrawn"}) == len(left)
    assert api.status(edited)[0].records == len(Counter(prompts(exported(fresh, subset="all")[0])))
