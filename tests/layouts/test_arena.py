"""Arena rows with images, content blocks, or no vote."""

import base64
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.inputs import encoded, scene
from tests.support import (
    answer,
    arena_row,
    dataset,
    exported,
    items,
    own_settings,
    reasons,
    table,
    write_csv,
    write_jsonl,
)
from workspace import api
from workspace.stores import open_store

CASES = Path(__file__).parent / "arena_cases"
RED, GREEN = ((CASES / f"{colour}.png").read_bytes() for colour in ("red", "green"))


def push(source, task="arena", **options):
    if isinstance(source, list):
        source = write_jsonl("rows.jsonl", source)
    return api.push(task, source, images=CASES, vectors=False, **options)


def contents(name="arena"):
    return [[dataset(name).images.path(p.sha).read_bytes() for p in item.pictures] for item in items(name)]


def in_blocks(*blocks, **columns):
    row = arena_row(**columns)
    for side in "ab":
        row[f"conversation_{side}"][0]["content"] = [*blocks, {"type": "text", "text": "Which?"}]
    return row


def test_two_photos_are_two_items_and_come_out_of_every_format():
    assert push(CASES / "arena-images.csv").records == 2
    assert contents() == [[RED], [GREEN]]
    assert [(row["image"]["bytes"], row["winner"]) for row in exported("arena")[0]] == [
        (RED, "model_a"),
        (GREEN, "model_b"),
    ]
    red, green = exported("arena", format="trl")[0]
    assert [block["type"] for block in red["prompt"][0]["content"]] == ["image", "text"]
    assert [(row["images"][0]["bytes"], row["chosen"][0]["content"][0]["text"]) for row in (red, green)] == [
        (RED, "Yes."),
        (GREEN, "No."),
    ]
    out = api.export("arena", "factory", format="llama-factory").path
    assert [(out / row["images"][0]).read_bytes() for row in table(out, "parquet")] == [RED, GREEN]
    assert base64.b64encode(GREEN).decode() in exported("arena", format="argilla")[0][1]["image"]


def test_a_row_without_images_keeps_its_released_id():
    push([arena_row("Q0"), arena_row("Q0", image=""), arena_row("Q0", images=[]), arena_row("Q0", image=None)])
    assert [item.id for item in items("arena")] == ["3baf0cfb103043ccfd43bdb6"]


@pytest.mark.parametrize("old_settings", [False, True])
def test_our_export_is_pushed_again_with_its_images_and_votes(old_settings):
    def as_released(settings):
        for role in ("image", "judge-hash", "language"):
            del settings["columns"][role]
        settings["values"]["both-bad"] = ["tie (bothbad)"]

    address = f"data:image/png;base64,{base64.b64encode(GREEN).decode()}"
    rows = [
        arena_row("One?", image="red.png"),
        arena_row("Two?", image=["green.png", "red.png"], winner="both_bad"),
        arena_row("None?", image="", winner="tie"),
        in_blocks({"type": "image_url", "image_url": {"url": address}}, winner="model_b"),
        in_blocks({"type": "image", "image": "red.png"}, winner=None, judge=None),
        in_blocks({"type": "image"}, images=["red.png"], a="Other."),
    ]
    push(rows, own_settings("arena", as_released) if old_settings else "arena", name="arena")
    push(api.export("arena", "out", subset="all").path, name="again")
    assert contents() == contents("again") == [[RED], [GREEN, RED], [], [GREEN], [RED], [RED]]
    for name in ("arena", "again"):
        winners = [row["winner"] for row in exported(name, subset="all")[0]]
        assert winners == ["model_a", "both_bad", "tie", "model_b", None, "model_a"]
    assert [len(row["images"]) for row in exported("again", format="trl")[0]] == [1, 1, 1]


def test_images_inside_rows_keep_their_column_and_their_bytes():
    photos = [encoded(scene(number)) for number in (1, 2)]
    rows = [arena_row(image={"bytes": photo, "path": None}) for photo in photos] + [arena_row(image=None)]
    pq.write_table(pa.Table.from_pylist(rows), "rows.parquet")
    push("rows.parquet")
    assert [row["image"] and row["image"]["bytes"] for row in exported("arena")[0]] == [*photos, None]


def test_a_missing_image_drops_its_row_until_it_is_found():
    push([arena_row(image="absent.png"), in_blocks({"type": "image"}), arena_row()])
    assert reasons(exported("arena")[1]) == {"image-missing": 2}
    Path("absent.png").write_bytes(RED)
    api.push("arena", "rows.jsonl", images=".", vectors=False)
    assert reasons(exported("arena")[1]) == {"image-missing": 1}


def test_a_battle_with_no_vote_waits_for_one():
    assert push(CASES / "unvoted-pairs.jsonl").records == 1
    (item,) = items("arena")
    out = api.export("arena", "out").path
    assert (table(out), table(out, "votes"), reasons(table(out, "dropped"))) == ([], [], {"unreviewed": 1})
    assert api.review("arena").disputed == 0
    answer("arena", [(item.id, 0, {"preference": "ab"[item.models.index("m1")]})])
    assert [(row["winner"], row["review"]) for row in exported("arena")[0]] == [("model_a", "confirmed")]
    assert exported("arena", format="trl")[0][0]["chosen"][0]["content"] == "Blue."


def test_a_vote_in_a_later_row_counts_and_other_models_same_answers_are_no_copies():
    unvoted = {"winner": "", "judge": None}
    push([arena_row(**unvoted), arena_row(), arena_row("Same?", **unvoted), arena_row("Same?", model_b="z", **unvoted)])
    first = items("arena")[0]
    assert first.models["ab".index(first.labels["preference"])] == "model-x"
    kept, dropped = exported("arena")
    assert ([row["winner"] for row in kept], reasons(dropped)) == (["model_a"], {"merged": 1, "unreviewed": 2})
    assert api.report("arena")["findings"] == {}


def test_empty_one_hot_columns_are_no_vote_and_get_peoples():
    row = json.loads((CASES / "unvoted-pairs.jsonl").read_text())
    push(write_csv("rows.csv", [row | dict.fromkeys(("winner_model_a", "winner_model_b", "winner_tie"), "")]))
    answer("arena", [(items("arena")[0].id, 0, {"preference": "tie"})])
    assert [(row["winner_model_a"], row["winner_tie"]) for row in exported("arena")[0]] == [(0, 1)]


def test_content_blocks_give_one_both_bad_vote_by_the_hashed_judge():
    push(CASES / "content-blocks.jsonl")
    (item,) = items("arena")
    assert (item.prompt, sorted(item.answers)) == ("Name a colour.", ["Seven.", "Tuesday."])
    assert (item.labels, item.judge) == ({"preference": "both-bad"}, "/j1")
    source = json.loads((CASES / "content-blocks.jsonl").read_text())
    assert {key: exported("arena")[0][0][key] for key in source} == source
    answer("arena", [(item.id, 0, {"preference": "a"})])
    assert exported("arena")[0][0]["judge_hash"] is None


def test_milliseconds_and_letter_case_make_no_other_period_or_language():
    result = push(CASES / "milliseconds.jsonl")
    assert [(i.metadata["period"], i.metadata["language"]) for i in items("arena")] == [
        ("250129-250211", "English")
    ] * 2
    assert [(row.row, row.cause) for row in result.first_invalid] == [(2, "has an empty prompt")]
    assert [row["language"] for row in exported("arena")[0]] == ["English", "english"]


@pytest.mark.parametrize("time", [1738400000e6, "1738400000000000000", "2025-02-01T09:00:00Z", "2025-02-01 09:00"])
def test_a_time_in_any_unit_gives_its_period(time):
    push([arena_row(tstamp=time, language=" ZH_tw")])
    assert [(i.metadata["period"], i.metadata["language"]) for i in items("arena")] == [("250129-250211", "zh-TW")]


def test_what_cannot_be_shown_is_refused():
    other, answered = in_blocks({"type": "image", "image": "red.png"}), arena_row()
    other["conversation_b"][0]["content"] = "Which?"
    answered["conversation_a"][1]["content"] = [{"type": "image", "image": "red.png"}]
    result = push([arena_row(), other, answered, in_blocks({"type": "audio"})])
    assert [row.cause for row in result.first_invalid] == [
        "has other images in one conversation than in the other",
        "`conversation_a` has an image in an answer, which cannot be shown",
        "`conversation_a` has a block of the type 'audio', which cannot be shown",
    ]


def test_the_record_the_audit_the_review_and_the_report_show_the_image(site, name):
    Path("tiny.png").write_bytes(encoded(scene(3).resize((8, 8))))
    site.push("arena", write_jsonl("rows.jsonl", [arena_row(image="tiny.png")]), name=name)
    (item,) = items(name)
    address = open_store(dataset(name)).image_url(item.pictures[0].sha)
    api.audit(name, 1)
    (record,) = site.records(name)
    assert (address in record["fields"]["conversations"], record["suggestions"]) == (True, [])
    for person, label in zip(site.annotators(name, 2), ("tie", "both-bad"), strict=True):
        api.push("arena", name=name, overlap=2, vectors=False)
        person.answer(record, {"preference": label}).raise_for_status()
    assert api.review(name).disputed == 1
    assert address in site.records(f"{name}-review")[0]["fields"]["conversations"]
    api.report(name, "report.html")
    assert '<img src="data:image' in Path("report.html").read_text()
