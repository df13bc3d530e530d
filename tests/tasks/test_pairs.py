import json
import uuid
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.inputs import ORIGINS, encoded, mix_row, scene, write_mix
from tests.support import (
    answer,
    arena_row,
    exported,
    items,
    mix_file,
    other_side,
    pair,
    reasons,
    table,
    write_csv,
    write_jsonl,
)
from workspace import api

PHOTO = encoded(scene(1))


def turns(*texts):
    return [{"from": ("human", "gpt")[number % 2], "value": text} for number, text in enumerate(texts)]


def completion(response, *ratings):
    aspects = ("Helpfulness", "Ethical Considerations", "Visual Faithfulness")
    annotations = {aspect: {"Rating": rating, "Rationale": ""} for aspect, rating in zip(aspects, ratings, strict=True)}
    return {"model": "m", "response": response, "annotations": annotations}


COMPLETIONS = [
    completion("Worse.", "3", "N/A", "2"),
    completion("Best.", "5", "5", "5"),
    completion("Unrated.", "?", "?", "?"),
]


def test_the_five_sources_in_one_push():
    Path("images").mkdir()
    Path("images/1.jpg").write_bytes(PHOTO)
    llava = {"image": "1.jpg", "conversations": turns("<image>\nQ1", "A1", "Q2", "Not a candidate."), "preference": 2}
    Path("llava.json").write_text(json.dumps([llava | {"output_1": {"value": "One."}, "output_2": {"value": "Two."}}]))
    by_column = {key: [entry[key] for entry in COMPLETIONS] for key in COMPLETIONS[0]}
    sources = {
        "vlfeedback": [
            {"id": "x-1", "prompt": p, "img_path": "1.jpg", "completions": c}
            for p, c in (("L", COMPLETIONS), ("D", by_column))
        ],
        "povid": [
            {
                "id": "007",
                "image": "./data/coco/1.jpg",
                "conversations": turns("P", "Good."),
                "rejected_conversations": turns("P", "Bad."),
            }
        ],
        "rlhf": [
            {
                "image_path": "1.jpg",
                "idx": 4,
                "origin_dataset": "coco",
                "text": json.dumps({"question": "H", "chosen": "Two cats.", "rejected": "Two dogs."}),
            }
        ],
        "rlaif": [
            {
                "image": "1.jpg",
                "question": "I",
                "chosen": "Yes.",
                "rejected": "No.",
                "idx": "a",
                "origin_dataset": "coco",
            }
        ],
    }
    api.push(
        "vision-mix",
        "llava.json",
        *(write_jsonl(f"{n}.jsonl", r) for n, r in sources.items()),
        images="images",
        vectors=False,
    )
    kept, dropped = exported("vision-mix")
    assert dropped == []
    assert list(kept[0])[:5] == ["id", "origin_pre_dataset", "image", "image_path", "conversations"]
    assert [
        (r["origin_pre_dataset"].partition("/")[2], json.loads(r["conversations"])[0]["value"], pair(r), r["margin"])
        for r in kept
    ] == [
        ("LLaVA-Human-Preference-10K", "USER: <image>\nQ1\nASSISTANT: A1\nUSER: Q2", ["Two.", "One."], None),
        ("VLFeedback", "L", ["Best.", "Worse."], 2.5),
        ("VLFeedback", "D", ["Best.", "Worse."], 2.5),
        ("POVID_preference_data_for_VLLMs", "P", ["Good.", "Bad."], None),
        ("RLHF-V-Dataset", "H", ["Two cats.", "Two dogs."], None),
        ("RLAIF-V-Dataset", "I", ["Yes.", "No."], None),
    ]
    assert {row["image"]["bytes"] for row in kept} == {PHOTO}


def test_vlfeedback_picks_a_seeded_other_that_is_never_equal():
    options = [
        completion(text, *score * 3) for text, score in (("Top.", "5"), ("Top too.", "5"), ("Mid.", "3"), ("Low.", "1"))
    ]
    rows = [{"prompt": f"Q{number}", "image": "1.jpg", "completions": options} for number in range(40)]
    level = {"prompt": "Level", "image": "1.jpg", "completions": options[:2]}
    result = api.push("vision-mix", write_jsonl("a.jsonl", [*rows, level]), vectors=False)
    api.push("vision-mix", write_jsonl("b.jsonl", rows[::-1]), name="reversed", vectors=False)
    assert "different mean ratings" in result.first_invalid[0].cause
    assert {item.id for item in items("vision-mix")} == {item.id for item in items("reversed")}
    assert {pair(row)[1] for row in exported("vision-mix", subset="all")[0]} == {"Mid.", "Low."}


def test_the_mix_as_a_python_literal_and_rows_that_are_not_pairs():
    good = mix_row(None, "It's <image> here", "A.", "B.") | {"image": "1.jpg"}
    literal = good | {"conversations": repr(json.loads(good["conversations"]))}
    one_answer = good | {"conversations": json.dumps([*turns("Q"), {"from": "gpt", "preference_values": ["Only."]}])}
    result = api.push(
        "vision-mix", write_jsonl("a.jsonl", [good, literal, one_answer, {"image": "1.jpg", "what": 1}]), vectors=False
    )
    assert result.records == 1
    assert ["expected shape" in result.first_invalid[0].cause, "fits no layout" in result.first_invalid[1].cause] == [
        True,
        True,
    ]


def test_sides_are_shuffled_and_the_suggestion_follows_with_its_true_agent(site, name):
    site.push("vision-mix", mix_file(60), name=name)
    preferred = {row["item_id"]: pair(row)[0] for row in exported(name, subset="all")[0]}
    sides = Counter()
    for record in site.records(name):
        (suggestion,) = record["suggestions"]
        left, right = record["fields"]["answers"].replace("<mark>", "").replace("</mark>", "").split(">B</aside>")
        assert preferred[record["external_id"]] in {"a": left, "b": right}[suggestion["value"]]
        assert (suggestion["agent"] == "GPT-4V") == (record["metadata"]["origin"] == ORIGINS[0])
        sides[suggestion["value"]] += 1
    assert min(sides["a"], sides["b"]) > 18


def test_what_each_preference_does_to_the_export():
    api.push("vision-mix", mix_file(6), vectors=False)
    before, _ = exported("vision-mix")
    same, flipped, *rest = items("vision-mix")
    labels = [same.labels["preference"], other_side(flipped), "tie", "both-bad", "unusable"]
    answer(
        "vision-mix",
        [(item.id, 0, {"preference": label}) for item, label in zip([same, flipped, *rest], labels, strict=False)],
    )
    out = api.export("vision-mix", "out").path
    kept = table(out)
    assert [row["review"] for row in kept] == ["confirmed", "corrected", "unreviewed"]
    assert (kept[0]["conversations"], pair(kept[1])) == (before[0]["conversations"], pair(before[1])[::-1])
    assert reasons(table(out, "dropped")) == {"tie": 1, "rejected": 2}
    assert [vote["value"] for vote in table(out, "votes")] == ["a", "a", "tie", "both-bad", "unusable"]


TEXT = st.text(min_size=1).filter(str.strip)


@settings(max_examples=25)
@given(TEXT, TEXT, TEXT, st.booleans())
@example("<image></script>$'", "a<b and c>d\r\n2*3*4 ", "熱力学\u2028" * 25_000, True)
def test_any_text_comes_out_byte_for_byte_and_on_the_right_side(prompt, chosen, rejected, overrule):
    mix, arena = (f"n{uuid.uuid4().hex}" for _ in range(2))
    api.push(
        "vision-mix", write_mix(Path("a.parquet"), [mix_row(PHOTO, prompt, chosen, rejected)]), name=mix, vectors=False
    )
    source = arena_row(prompt, chosen, rejected)
    api.push("arena", write_jsonl("a.jsonl", [source]), name=arena, vectors=False)
    if overrule:
        (item,), (battle,) = items(mix), items(arena)
        answer(mix, [(item.id, 0, {"preference": other_side(item)})])
        answer(arena, [(battle.id, n, {"preference": "ab"[battle.models.index("model-y")]}) for n in range(2)])
    (row,), _ = exported(mix, subset="all")
    assert json.loads(row["conversations"])[0]["value"] == prompt
    assert pair(row) == ([rejected, chosen] if overrule else [chosen, rejected])
    (row,), _ = exported(arena, subset="all")
    expected = source | ({"winner": "model_b", "judge": None} if overrule else {})
    assert {key: row[key] for key in source} == expected


def test_mt_bench_makes_1814_records_and_loses_no_vote(arena_file):
    assert api.push("arena", arena_file("mt-bench"), vectors=False).records == 1814
    out = api.export("arena", "out", subset="all").path
    kept, votes = {row["item_id"]: row for row in table(out)}, table(out, "votes")
    assert (len(kept), reasons(table(out, "dropped"))) == (1814, {"merged": 1541})

    def winner(row, side):
        return row["question_id"], row["turn"], row.get(f"model_{side}", "tie")

    source = [json.loads(line) for line in arena_file("mt-bench").read_text().splitlines()]
    assert Counter(winner(kept[v["item_id"]], v["value"]) for v in votes) == Counter(
        winner(r, r["winner"][-1]) for r in source
    )
    assert len({vote["annotator"] for vote in votes}) == 65


def test_japanese_search_finds_the_word_and_not_its_characters(arena_file, site, name):
    scattered = write_jsonl("more.jsonl", [arena_row("熱い力で学ぶ"), arena_row("熱力学とは")])
    site.push("arena", arena_file("japanese"), scattered, name=name)
    found = site.owner(name).page(limit=100, query={"text": {"q": "熱力学"}})
    having = [record for record in site.records(name) if "熱力学" in record["fields"]["conversations"]]
    assert having
    assert {record["id"] for record in found} == {record["id"] for record in having}


def test_arena_metadata_and_what_never_reaches_the_browser(site, name):
    moderation = {"flagged": True, "categories": {"self-harm/intent": False}}
    rows = [
        arena_row(language="Japanese", tstamp=1738400000.5, openai_moderation=moderation, judge="model-x"),
        arena_row("Other?"),
    ]
    site.push("arena", write_jsonl("a.jsonl", rows), name=name)
    flagged, plain = site.records(name)
    assert flagged["metadata"] == {
        "language": "Japanese",
        "period": "250129-250211",
        "turns": 1,
        "flagged": "true",
        "findings": ["flagged-unsafe"],
    }
    assert ("<details>" in flagged["fields"]["conversations"], "<details>" in plain["fields"]["conversations"]) == (
        True,
        False,
    )
    assert "model-x" not in json.dumps([flagged, plain, site.http.get("/me/datasets").json()])


def test_one_judge_id_in_two_periods_is_two_people_and_a_split_has_no_winner():
    api.push("arena", write_jsonl("250129-250211.jsonl", [arena_row()]), vectors=False)
    api.push("arena", write_jsonl("later.jsonl", [arena_row(winner="model_b")]), config="250616-260308", vectors=False)
    out = api.export("arena", "out", subset="all").path
    assert [(row["winner"], row["judge"], row["review"]) for row in table(out)] == [(None, None, "unreviewed")]
    assert len({vote["annotator"] for vote in table(out, "votes")}) == 2
    assert reasons(exported("arena")[1]) == {"disputed": 1, "merged": 1}


def test_the_55k_layout_and_ties():
    def row(number, winners, answers='["A1", "A2"]'):
        texts = {"prompt": json.dumps([f"Q{number}", "More"]), "response_a": answers, "response_b": '["B1", "B2"]'}
        return (
            {"id": number, "model_a": "x", "model_b": "y"}
            | texts
            | dict(zip(("winner_model_a", "winner_model_b", "winner_tie"), winners, strict=True))
        )

    rows = [row(0, "010"), row(1, "001"), row(2, "110"), row(3, "100", '["A1", null]')]
    api.push("arena", write_csv("55k.csv", rows), vectors=False)
    kept, dropped = exported("arena")
    assert [(r["winner"], r["winner_model_b"], r["winner_tie"]) for r in kept] == [("model_b", 1, 0), ("tie", 0, 1)]
    assert [r["detail"] for r in dropped] == [
        "marks 2 winners in its one-hot columns, not one",
        "`response_a` lacks a prompt or an answer",
    ]
    assert reasons(exported("arena", format="trl")[1]) == {"invalid": 2, "tie": 1}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"winner": "model_c"}, "`winner` is 'model_c', not one of"),
        ({"turn": 2}, "lacks an answer"),
        ({"conversation_b": [{"role": "user", "content": "Hello?"}]}, "`conversation_b` lacks an answer"),
    ],
)
def test_nothing_is_guessed_about_an_arena_row(columns, cause):
    result = api.push("arena", write_jsonl("a.jsonl", [arena_row(), arena_row(**columns)]), vectors=False)
    assert cause in result.first_invalid[0].cause
