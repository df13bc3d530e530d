import json
import uuid
from pathlib import Path

import datasets
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageOps

from harness.inputs import ORIGINS, encoded, mix_row, scene, write_mix
from tests.support import (
    answer,
    arena_row,
    dataset,
    exported,
    items,
    mix_file,
    ratings,
    reasons,
    run,
    table,
    visit_rows,
    write_jsonl,
)
from workspace import api
from workspace.judging.findings import meanings

PHOTO = encoded(scene(1))
FORMATS = {"visit-bench": ["hf", "argilla", "trl", "llama-factory"], "arena": ["hf", "argilla", "trl", "llama-factory"]}
FORMATS["vision-mix"] = [*FORMATS["arena"], "vision-llm-alignment"]


def kept_ids(out):
    rows = table(out)
    for path in Path(out, "data").glob("*.json*"):
        rows += (
            json.loads(path.read_text()) if path.suffix == ".json" else map(json.loads, path.read_bytes().splitlines())
        )
    return [row.get("item_id") or row["id"] for row in rows]


@settings(max_examples=60)
@given(st.data(), st.sampled_from(list(FORMATS)), st.sampled_from(["cleaned", "reviewed", "all"]))
def test_rows_read_are_rows_kept_plus_rows_dropped(data, task, subset):
    base, name = visit_rows(2)[0], f"n{uuid.uuid4().hex}"
    texts = st.sampled_from(["One.", "one. ", "Two.", "", "Mail ann.lee@gmail.com.", "<image>", None])
    drawn = data.draw(st.lists(st.tuples(st.sampled_from(["0.jpg", "1.jpg", "absent.jpg"]), texts, texts), max_size=8))
    rows = [
        {
            "visit-bench": base | {"image": image, "instruction": first, "gpt4_prediction": second},
            "vision-mix": {"image": image, "prompt": "Q", "chosen": first, "rejected": second},
            "arena": arena_row("Q", first, second, judge=image, winner=("model_a", "tie")[image == "1.jpg"]),
        }[task]
        for image, first, second in [("0.jpg", "Sound.", "Also sound."), *drawn]
    ]
    api.push(task, write_jsonl("rows.jsonl", rows), name=name, vectors=False)
    labels = st.sampled_from(["a", "b", "tie", "unusable"]).map(lambda label: {"preference": label})
    values = (
        st.builds(ratings, st.booleans(), st.booleans(), text=st.sampled_from([None, "New."]))
        if task == "visit-bench"
        else labels
    )
    ids = st.sampled_from([item.id for item in items(name)])
    answer(
        name,
        data.draw(
            st.lists(st.tuples(ids, st.integers(0, 2), values, st.sampled_from(["submitted", "draft", "discarded"])))
        ),
    )

    result = api.export(name, name, subset=subset, format=data.draw(st.sampled_from(FORMATS[task])))
    kept, dropped = kept_ids(name), table(name, "dropped")
    assert len(kept) + len(dropped) == len(rows) == result.read
    assert len(set(kept)) == len(kept) == result.kept
    assert len({row["row"] for row in dropped}) == len(dropped)
    assert all(row["reason"] in meanings(dataset(name).settings) and row["detail"] for row in dropped)
    assert api.report(name)["rows"]["kept"] == api.export(name, f"{name}-cleaned").kept
    api.delete(name, destroy_answers=True)


def test_nothing_is_overwritten_unasked():
    api.push_sample(vectors=False)
    run("export", "visit-bench-sample", "out")
    assert "--overwrite" in run("export", "visit-bench-sample", "out", code=2)
    run("export", "visit-bench-sample", "out", "--overwrite", "--subset", "all")
    assert (len(table("out")), table("out", "dropped")) == (8, [])
    Path("mine").mkdir()
    Path("mine/thesis.txt").write_text("Years of work")
    assert "never replaced" in run("export", "visit-bench-sample", "mine", "--overwrite", code=2)
    assert sorted(path.name for path in Path().iterdir()) == ["home", "mine", "out"]


def test_the_card_declares_no_empty_config_and_warns_of_licences():
    api.push("vision-mix", mix_file(4), vectors=False)
    printed = run("export", "vision-mix", "out")
    assert "nothing to check against" in printed
    assert f"Non-commercial use only: rows from {ORIGINS[1]}" in printed
    assert datasets.get_dataset_config_names("out") == ["default"]
    card = Path("out/README.md").read_text()
    assert f"| {ORIGINS[1]} | 2 | CC BY-NC 4.0 (**non-commercial**) |" in card
    assert str(Path.cwd()) not in card
    assert "Non-commercial" not in run("export", "vision-mix", "slice", "--where", f"origin={ORIGINS[0]}")
    assert reasons(table("slice", "dropped")) == {"filtered": 2}
    assert ORIGINS[0] in run("export", "vision-mix", "typo", "--where", "origin=VLFeedback", code=2)


def test_names_from_the_data_stay_text_in_the_card_and_the_report():
    hostile = "<script>alert(1)</script> | [x](y)"
    rows = [mix_row(PHOTO, hostile, "Same.", "Same.", origin=hostile)]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), vectors=False)
    api.export("vision-mix", "out", subset="all")
    api.report("vision-mix", "report.html")
    assert "<script" not in Path("out/README.md").read_text() + Path("report.html").read_text()
    assert "[x](y)" not in Path("out/README.md").read_text()


def test_no_picture_or_near_copy_is_on_both_sides_of_a_split():
    def copies(photo):
        return photo, ImageOps.mirror(photo), photo.crop((8, 8, 152, 152)).convert("L")

    rows = [
        mix_row(encoded(c), f"Q{n} {i}", "A.", "B.", n) for n in range(30) for i, c in enumerate(copies(scene(n, 160)))
    ]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), vectors=False)
    api.export("vision-mix", "out", test_size=0.2)
    splits = datasets.load_dataset("out", cache_dir="cache")
    assert (len(splits["train"]), len(splits["test"])) == (72, 18)
    assert not set(splits["train"]["id"]) & set(splits["test"]["id"])


def test_trl_rows_have_one_image_block_for_each_image_and_no_tag():
    prompts = ["<image>\nFirst", "Last\n<image>", "None", "Two <image><image> tags"]
    rows = [mix_row(PHOTO, prompt, "Good.", "Bad.") for prompt in prompts] + [
        mix_row(PHOTO, "Q", "An <image> tag.", "Bad.")
    ]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), vectors=False)
    api.export("vision-mix", "out", format="trl")
    loaded = datasets.load_dataset("out", split="train", cache_dir="cache")
    blocks = [[block["text"] or block["type"] for block in row["prompt"][0]["content"]] for row in loaded]
    assert blocks == [["image", "First"], ["Last", "image"], ["image", "None"], ["image", "Two  tags"]]
    assert loaded[0]["chosen"] == [{"role": "assistant", "content": [{"type": "text", "text": "Good."}]}]
    assert [image.size for image in loaded[0]["images"]] == [(96, 96)]
    assert reasons(table("out", "dropped")) == {"unsupported": 1}


def test_text_only_and_instruction_rows_for_trainers():
    for task in ("arena", "visit-bench"):
        api.push_sample(task, vectors=False)
    two_turns, one_turn, *_ = exported("arena-sample", format="trl")[0]
    assert "images" not in one_turn
    assert one_turn["rejected"] == [{"role": "assistant", "content": "Put it in water."}]
    assert [message["role"] for message in two_turns["chosen"]] == ["assistant", "user", "assistant"]
    assert [message["role"] for message in exported("visit-bench-sample", format="trl")[0][0]["messages"]] == [
        "user",
        "assistant",
    ]
    assert reasons(exported("arena-sample", format="llama-factory")[1])["unsupported"] == 1
    assert "cannot hold arena data" in run("export", "arena-sample", "x", "--format", "vision-llm-alignment", code=2)


def test_formats_with_image_files():
    api.push(
        "vision-mix",
        write_mix(Path("a.parquet"), [mix_row(PHOTO, "USER: Say <image>", "Good.", "Bad.")]),
        vectors=False,
    )
    api.export("vision-mix", "factory", format="llama-factory")
    info = json.loads(Path("factory/dataset_info.json").read_text())["vision-mix"]
    row = json.loads(Path("factory", info["file_name"]).read_text())
    assert (info["ranking"], info["columns"]) == (
        True,
        {"messages": "conversations"} | {c: c for c in ("chosen", "rejected", "images")},
    )
    assert (row["chosen"], Path("factory", row["images"][0]).read_bytes()) == ({"from": "gpt", "value": "Good."}, PHOTO)

    api.export("vision-mix", "alignment", format="vision-llm-alignment")
    (row,) = json.loads(Path("alignment/data/train.json").read_text())
    assert row["conversations"] == [
        {"from": "human", "value": "<image>\nUSER: Say "},
        {"from": "gpt", "value": ["Good.", "Bad."]},
    ]
    assert Path("alignment", row["image"]).read_bytes() == PHOTO


def test_rows_that_share_pictures_in_any_order_each_get_their_own():
    pictures = [encoded(scene(number, 64)) for number in range(12)]
    order = [0, 0, 1, 0, *range(12), *range(12), 11, 11]
    rows = [mix_row(pictures[at], f"Question {number}?", "Yes.", "No.", number) for number, at in enumerate(order)]
    api.push("vision-mix", write_mix(Path("mix.parquet"), rows), vectors=False)
    kept, _ = exported("vision-mix")
    assert [row["image"] for row in kept] == [row["image"] for row in rows]
