"""Topics. Most tests give a prompt the vector of its subject, so that the right clusters are known."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from tests.support import answer, arena_row, dataset, exported, items, other_side, own_settings, pair_row, run
from workspace import api
from workspace.signals.stored import read_audit
from workspace.signals.topic_names import Prompt, name_groups, words_of
from workspace.sync import topics, vectors

SUBJECTS = ("bread oven flour", "comet orbit planet", "violin chord melody", "tax income refund", "goal keeper match")
BREAD, COMET, VIOLIN = "bread-flour-oven", "planet-comet-orbit", "melody-violin-chord"


def by_subject(model, texts):
    def vector(text):
        subject = next((words for words in SUBJECTS if words in text), text)
        drawn = np.random.default_rng(xxhash.xxh32_intdigest(subject.encode())).normal(size=384)
        return drawn / np.linalg.norm(drawn)

    return np.array([vector(text) for text in texts], np.float32)


@pytest.fixture
def known_vectors(monkeypatch):
    for module in (vectors, topics):
        monkeypatch.setattr(module, "embed", by_subject)


def rows(*sizes, **columns):
    return [
        pair_row(f"What about {subject}, {n}?", f"Good {subject} {n}.", f"Bad {n * n}.", **columns)
        for subject, size in zip(SUBJECTS, sizes, strict=False)
        for n in range(size)
    ]


def push(data, settings="pairs", name="data", **options):
    return api.push(settings, pd.DataFrame(data), name=name, **options)


def sizes(name="data", key="topic"):
    return api.table(name)[key].value_counts().to_dict()


def test_a_topic_works_wherever_a_key_does(known_vectors):
    push(rows(20, 12, 8))
    assert sizes() == {BREAD: 20, COMET: 12, VIOLIN: 8}
    kept, _ = exported("data", where=f"topic={COMET}")
    assert [SUBJECTS[1] in row["prompt"] for row in kept] == [True] * 12
    half, _ = exported("data", keep=0.5, balance="topic")
    assert [sum(subject in row["prompt"] for row in half) for subject in SUBJECTS[:3]] == [10, 6, 4]
    api.add_users("annotator-1")
    assert api.assign("data", "annotator-1", f"topic={VIOLIN}") == 8
    assert f"Its values include: {BREAD}," in run("export", "data", "out", "--where", "topic=cake", code=2)


def test_a_rule_on_a_topic_applies_from_the_first_push_and_keeps_its_topic(known_vectors):
    ruled = own_settings("pairs", lambda s: s.update(rules={"baking": {"where": f"topic={BREAD}", "action": "drop"}}))
    result = push(rows(6, 6), ruled)
    assert (result.findings["baking"], result.notes) == (6, [])
    push(rows(9, 6, 30, 30), ruled)
    assert sizes().keys() == {BREAD, COMET}
    assert api.table("data").query("prompt.str.contains('bread')").reason.tolist() == ["baking"] * 9


def test_topics_ignore_the_order_of_rows_and_are_found_once(known_vectors, monkeypatch):
    data = [pair_row(f"Question on {word} {n}") for n in range(20) for word in ("cats", "dogs", "fish")]
    push(data)
    push(data[::-1], name="reversed")
    first, second = (api.table(name).set_index("item_id").topic.to_dict() for name in ("data", "reversed"))
    assert first == second and len(set(first.values())) == 8
    monkeypatch.setattr(topics, "save_topics", None)
    push(data)


def test_a_few_more_rows_move_no_item(known_vectors):
    data = [pair_row(f"Question on {word} {n}") for n in range(21) for word in ("cats", "dogs", "fish")]
    push(data[:55])
    before = api.table("data").set_index("item_id").topic.to_dict()
    push(data[2:])
    after = api.table("data").query("reason != 'withdrawn'").set_index("item_id").topic
    assert len(after) == 61 and after.notna().all()
    assert all(before.get(item_id, topic) == topic for item_id, topic in after.items())


def test_many_more_rows_bring_new_topics_and_the_old_keep_their_names(known_vectors):
    push(rows(10, 10))
    push([*rows(10, 10, 30), *(pair_row(f"Breadsticks, {SUBJECTS[0]} {n}") for n in range(5))])
    assert sizes() == {BREAD: 15, COMET: 10, VIOLIN: 30}


def test_prompts_outside_the_sample_or_the_cache_get_their_topics(known_vectors, monkeypatch, home):
    monkeypatch.setattr(topics, "SAMPLE_PROMPTS", 20)
    monkeypatch.setattr(topics, "BATCH_PROMPTS", 7)
    push(rows(30, 20))
    for path in home.glob("caches/vectors.db*"):
        path.unlink()
    push(rows(30, 21))
    assert sizes() == {BREAD: 30, COMET: 21}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([pair_row("Is Quincy unwell?")], {"other": 1}),
        ([pair_row("Describe the photo.", f"Answer {n}.") for n in range(30)], {"describe-photo": 30}),
        ([pair_row("How old is Sally's sister?", f"Answer {n}.") for n in range(12)], {"sister-old": 12}),
        ([pair_row("?", f"Answer {n}.") for n in range(12)], {"other": 12}),
    ],
)
def test_one_prompt_is_one_topic(known_vectors, data, expected):
    push(data)
    assert sizes() == expected


def test_a_custom_task_has_topics_of_all_its_text(known_vectors):
    fields, questions = [{"name": "text", "title": "Text"}], [{"name": "ok", "title": "OK?", "labels": ["y", "n"]}]
    settings = own_settings("custom", lambda s: s.update(fields=fields, questions=questions, metadata=[]))
    push([{"text": row["prompt"]} for row in rows(4, 3)], settings)
    assert sizes() == {BREAD: 4, COMET: 3}


def test_a_sources_own_topic_keeps_its_meaning(known_vectors):
    push(rows(4, 3, topic="theirs"))
    assert (sizes(), sizes(key="prompt-topic")) == ({"theirs": 7}, {BREAD: 4, COMET: 3})
    assert api.report("data", "report.html")["topics"][0]["where"] == f"prompt-topic={BREAD}"


def test_without_topics_it_says_why_and_a_push_makes_them(known_vectors):
    def refusal(name="data"):
        return run("export", name, "out", "--where", f"topic={BREAD}", code=2)

    push(rows(4, 3), vectors=False)
    assert "without --no-vectors" in refusal() and "topic" not in api.table("data")
    assert api.report("data", "report.html")["topics"] == []
    push(rows(4, 3))
    push(rows(5, 3), vectors=False)
    assert "its rows have changed" in refusal()
    push(rows(5, 3))
    assert sizes() == {BREAD: 5, COMET: 3}
    dataset("data").signals.remove(["workspace:topics"])
    api.push("pairs", name="data")
    assert sizes() == {BREAD: 5, COMET: 3}
    push(rows(4, 3), own_settings("pairs", lambda s: s["embedding"]["vectors"].pop(0)), name="answers")
    assert "`text: prompt`" in refusal("answers")


def test_the_report_has_each_topics_size_risk_and_error(known_vectors):
    push(rows(60, 50, 4))
    assert {t["error"]["note"] for t in api.report("data", "report.html")["topics"]} == {"no audit yet"}
    api.audit("data", size=60)
    drawn = [item for item in items("data") if item.id in read_audit(dataset("data"))]
    said = {item.id: other_side(item) if "comet" in item.prompt else item.labels["preference"] for item in drawn}
    answer("data", [(item_id, 0, {"preference": side}) for item_id, side in said.items()])
    bread, comet, violin = api.report("data", "report.html")["topics"]
    assert [(t["name"], t["items"], t["kept"]) for t in (bread, comet)] == [(BREAD, 60, 60), (COMET, 50, 50)]
    assert (bread["error"]["rate"], comet["error"]["rate"], violin["error"]["note"]) == (0, 1, "not enough votes")
    unread = api.table("data").query("review == 'unreviewed'")
    assert comet["risk"] == pytest.approx(unread[unread.topic == COMET].risk.mean(), abs=0.001)
    assert f"<td>{COMET}" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Write to tanaka.hiro@gmail.com about rent", []),
        ("Call +1 415 555 2671 or +44 20 7946 0958 about rent", []),
        ("Ask Maria Gonzalez and Dr. Okafor about rent", ["rent"]),
        ("My name is Priya and rent is due", ["rent", "due"]),
        ("see https://site.test/~kovacs, @kovacs or /home/kovacs/rent.txt for rent2024 $(rent)", ["rent"]),
        ("田中さんとクリストファー・コロンブスの家賃をメールで", ["家賃", "メール"]),
        ("किराया कितना", ["किराया", "कितना"]),
        ("rent " + "x" * 590 + " kovacs", ["rent"]),
    ],
)
def test_nothing_personal_can_get_into_a_name(text, words):
    assert words_of(text) == words


@given(st.lists(st.lists(st.text(max_size=30), max_size=3), max_size=4))
def test_any_names_differ_and_need_no_quotes(groups):
    names = name_groups([[Prompt.of(text, 10) for text in group] for group in groups], [""] * len(groups))
    assert len(set(names)) == len(groups)
    for name in names:
        assert shlex.split(f"topic={name}") == [f"topic={name}"]
        assert not re.search(r"[^a-z0-9\x80-\U0010ffff-]|\s|^-", name)


@pytest.mark.slow
def test_the_real_model_tells_japanese_subjects_apart():
    cooking = ["カレーの料理のコツは？", "簡単な料理のレシピを教えて", "魚の料理は何がおいしい？"]
    coding = ["プログラムのバグを直して", "ソートのプログラムを書いて", "Pythonのプログラムを実装して"]
    push([arena_row(prompt) for prompt in cooking + coding], "arena")
    assert api.table("data").topic.tolist() == ["料理"] * 3 + ["プログラム"] * 3
