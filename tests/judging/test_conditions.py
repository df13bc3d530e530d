"""--where, rules, the user's own signals, and the table of everything."""

import operator
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import answer, exported, items, pair_row, prompts, reasons, run, text_pairs, write_csv, write_jsonl
from workspace import api
from workspace.judging.conditions import Condition

ROWS = [
    pair_row("Q0", id="u-0", score="0.10", team="red", day="2025-01-31"),
    pair_row("Q1", id="u-1", score="9", team="blue", day="2025-02-01"),
    pair_row("Q2", id="u-2", score="10.5", team="red'; DROP TABLE signals; --", day="2025-03-01"),
    pair_row("Q3", "Same.", "Same.", id="u-3", score="", team="", day=""),
]


@pytest.fixture
def pairs():
    api.push(text_pairs(), write_csv("rows.csv", ROWS), vectors=False)


def chosen(where):
    return prompts(exported("pairs", subset="all", where=where)[0])


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("score>=9", [1, 2]),
        ("score < 10", [0, 1]),
        ("score=0.1", [0]),
        (["score>1", "score<=9"], [1]),
        ("team!=red", [1, 2, 3]),
        (["team=red", "team=blue"], [0, 1]),
        ({"team": ["red", "blue"], "origin": "rows.csv"}, [0, 1]),
        (f"team={ROWS[2]['team']}", [2]),
        ("day>=2025-02-01", [1, 2]),
        ("findings=identical-answers", [3]),
        ("identical-answers=false", [0, 1, 2]),
        ("risk<1", [0, 1, 2, 3]),
    ],
)
def test_a_condition_can_name_any_column_metadata_or_signal(pairs, where, expected):
    assert chosen(where) == [f"Q{number}" for number in expected]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("score", "is not a condition"),
        ("scor>1", "Use one of: "),
        ("team=green", "Its values include: , blue, red"),
        ("team!=rde", "has team=rde"),
        ("team>1", "a number for team"),
        ("score>0,5", "a text for score"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(pairs, where, message):
    assert message in run("export", "pairs", "out", "--where", where, code=2)


SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}
NUMBERS = st.integers(-(10**20), 10**20) | st.floats(allow_nan=False, allow_infinity=False)


@given(NUMBERS, st.sampled_from(list(SIGNS)), NUMBERS, st.booleans())
def test_numbers_compare_as_numbers_whether_or_not_a_table_holds_them_as_text(cell, sign, bound, as_text):
    assert Condition("key", sign, str(bound)).test()(str(cell) if as_text else cell) == SIGNS[sign](cell, bound)


def test_scores_come_in_from_a_file_and_a_second_file_replaces_them(pairs):
    Path("scores.csv").write_text(
        "Our scores\nID;rm_margin;verdict;team\nu-0;-0.5;bad;x\nu-1;0.75;good;x\nu-2;NA;good;x\nu-9;1;;\n"
    )
    printed = run("signal", "pairs", "scores.csv", "--on", "id")
    for words in ("rm_margin: a value for 2 of 4 items", "Not taken: team", "1 row whose id no item has"):
        assert words in printed
    assert (chosen("rm_margin>=0.2"), chosen("verdict=good")) == (["Q1"], ["Q1", "Q2"])
    write_jsonl("again.jsonl", [{"item_id": items("pairs")[2].id, "rm_margin": 0.3, "vector": [1, 2]}])
    assert "in place of 2 earlier values" in run("signal", "pairs", "again.jsonl", "--on", "item_id")
    assert (chosen("rm_margin>=0.2"), chosen("verdict=good")) == (["Q2"], ["Q1", "Q2"])


@pytest.mark.parametrize(
    ("text", "on", "message"),
    [
        ("id,m\nu-0,1\nu-0,2\n", "id", "row 1 gives id u-0 a second, different m"),
        ("id,m\nx,1\n", "id", "No row of s.csv has the id of an item"),
        ("key,m\nu-0,1\n", "id", "has no column 'id' in row 0. Give --on one of: key, m"),
        ("key,m\nu-0,1\n", "key", "has the key 'key'"),
        ("id,score\nu-0,1\n", "id", "score: the dataset has it"),
        ("id,m\nu-0,1,2\n", "id", "row 0 has 3 cells"),
    ],
)
def test_scores_that_cannot_be_joined_change_nothing(pairs, text, on, message):
    Path("s.csv").write_text(text)
    assert message in run("signal", "pairs", "s.csv", "--on", on, code=2)
    assert "m" not in api.table("pairs")


def test_the_table_goes_out_to_pandas_and_comes_back_with_a_new_column(pairs):
    answer("pairs", [(items("pairs")[0].id, 0, {"preference": "tie"})])
    frame = api.table("pairs")
    assert list(frame)[:6] == ["item_id", "review", "kept", "reason", "detail", "risk"]
    assert frame["reason"].fillna("").tolist() == ["tie", "", "", "identical-answers"]
    assert frame.item_id[frame.kept].tolist() == [row["item_id"] for row in exported("pairs")[0]]
    assert (frame["id"].tolist(), frame.risk.between(0, 1).all()) == ([row["id"] for row in ROWS], True)
    frame["length"], frame["short"] = pd.array([1, None, 3, 4], "Int64"), [True, False, True, False]
    assert api.add_signals("pairs", frame.set_index("item_id"), on="item_id").signals == {"length": 3, "short": 4}
    assert chosen(["length>1", "short=true"]) == ["Q2"]
    assert api.table("pairs")["length"].tolist()[2:] == [3, 4]


def with_rules(**rules):
    return text_pairs(lambda settings: settings.update(rules=rules))


def test_rules_drop_and_flag_with_their_own_reasons(site, name):
    settings = with_rules(
        **{"low-margin": {"where": "rm_margin<0.2", "action": "drop"}},
        late={"where": ["day>=2025-02-01", "team=blue"], "action": "flag"},
    )
    assert "low-margin cannot be applied" in run(
        "push", settings, write_csv("rows.csv", ROWS), "--name", name, "--no-vectors"
    )
    assert "workspace signal" in run("export", name, "out", code=2)
    api.add_signals(name, pd.DataFrame({"id": ["u-0", "u-1"], "rm_margin": [0.1, 0.9]}), on="id")
    assert [record["metadata"].get("findings") for record in site.records(name)][:3] == [["low-margin"], ["late"], None]
    assert "blue" not in str(site.records(name))
    answer(name, [(items(name)[0].id, 0, items(name)[0].labels)])
    _, dropped = exported(name)
    assert (reasons(dropped), dropped[0]["detail"]) == ({"low-margin": 1, "identical-answers": 1}, "rm_margin<0.2")
    assert api.report(name, "page.html")["findings"]["late"] == {"items": 1, "action": "flag"}
    assert (
        "| `low-margin` | 1 | a rule in the settings: rm_margin&#60;0.2 |"
        in (api.export(name, "out").path / "README.md").read_text()
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"tie": {"where": "a=1", "action": "drop"}}, "`rules.tie` has the name of one of our own"),
        ({"mine": {"where": "a", "action": "drop"}}, "`rules.mine.where`: 'a' is not a condition"),
        ({"mine": {"where": "a=1"}}, "`action`"),
    ],
)
def test_a_mistaken_rule_is_named(rules, message):
    assert message in run("push", with_rules(**rules), write_csv("rows.csv", ROWS), code=2)


def test_assign_takes_comparisons(pairs):
    api.add_users("person")
    assert "has 2 records" in run("assign", "pairs", "person", "--where", "score>=9")
