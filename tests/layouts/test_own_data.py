"""`push FILE` on people's own data: what it is taken for, and that nothing of theirs is lost."""

import itertools
from pathlib import Path

import datasets
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.inputs import scene
from harness.layouts import PAIR_LAYOUTS, Dialogue
from tests.support import (
    answer,
    arena_row,
    dataset,
    exported,
    items,
    mix_file,
    other_side,
    own_settings,
    pair_row,
    run,
    spoken,
    visit_rows,
    write_csv,
    write_jsonl,
)
from workspace import api
from workspace.errors import InputError

ROWS = [pair_row("Name a fruit.", "A plum.", "A brick."), pair_row("Count to two.", "One, two.", "Seven.")]
_names = itertools.count()


def push(*arguments, **options):
    return api.push(*arguments, **{"name": "mine", "vectors": False} | options)


def test_it_says_what_it_took_each_column_for():
    write_csv("mine.csv", [{"Question": "Why?", "chosen": "So.", "rejected": "No.", "rm_score": 1}])
    said = run("push", "mine.csv", "--no-vectors")
    assert "Taken to be pairs data" in said
    assert "Read from mine.csv: Question as prompt, chosen, rejected." in said
    assert "Not shown, but kept for the export: rm_score." in said


def test_the_task_is_told_for_our_own_datasets_too():
    files = {"vision-mix": mix_file(3), "arena": write_jsonl("a.jsonl", [arena_row()])}
    for task, file in (files | {"visit-bench": write_csv("v.csv", visit_rows(2))}).items():
        assert dataset(push(file, name=task).name).settings.task == task


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"prompt": "a", "good": "b", "rejected": "c"}, "fits no layout. Its columns are: prompt, good, rejected. The"),
        (pair_row("a", output="d"), "can be read in two ways"),
        (pair_row("a", question="d"), "can be read in two ways"),
        (pair_row("a", photo="cat.jpg"), "has images in the column 'photo', which would not be shown"),
    ],
)
def test_a_file_that_fits_no_layout_or_two_is_refused(row, message):
    assert message in run("push", write_jsonl("mine.jsonl", [row]), "--no-vectors", code=2)
    assert not api.status()


def test_a_wrong_mapping_is_refused_by_name():
    mine = own_settings("pairs", lambda settings: settings["columns"].update(system="persona"))
    with pytest.raises(InputError, match=r"`columns\.system` names the column 'persona', which no source has"):
        push(mine, write_jsonl("mine.jsonl", ROWS))


def test_a_prediction_file_is_not_taken_for_the_benchmark():
    rows = [row | {"my_model prediction": "Mine."} for row in visit_rows(2)]
    notes = " ".join(push("visit-bench", write_csv("mine.csv", rows)).notes)
    assert "my_model prediction" in notes
    assert "compare" in notes


@pytest.mark.parametrize("make", [pd.DataFrame, datasets.Dataset.from_list])
def test_data_in_memory_gives_what_its_file_gives(make):
    scene(1).save("1.png")
    push(write_jsonl("mine.jsonl", [row | {"image": "1.png"} for row in ROWS]), name="file")
    push(make([row | {"image": scene(1)} for row in ROWS]))
    assert [sorted(item.answers) for item in items("mine")] == [sorted(item.answers) for item in items("file")]
    assert all(row["image"]["bytes"] for row in exported("mine")[0])
    assert push(make([row | {"image": scene(1)} for row in ROWS])).added == 0


@pytest.mark.parametrize("task", ["pairs", "vision-mix"])
def test_columns_with_the_names_of_ours_are_kept(task):
    push(task, write_jsonl("mine.jsonl", [ROWS[0] | {"id": "u-3", "review": "by Friday", "item_id": 7}]))
    (row,), _ = exported("mine")
    assert (row["id"], row["source_review"], row["source_item_id"]) == ("u-3", "by Friday", 7)
    assert row["review"] == "unreviewed"


@pytest.mark.parametrize("task", ["pairs", "vision-mix"])
@pytest.mark.parametrize("format", ["hf", "trl", "llama-factory", "argilla", "vision-llm-alignment"])
def test_each_export_can_be_pushed_again_and_keeps_its_reviews(task, format):
    push(task, mix_file(3))
    first, second, _ = items("mine")
    answer("mine", [(first.id, 0, first.labels), (second.id, 0, {"preference": other_side(second)})])
    push(api.export("mine", "first", format=format).path, name="again")
    assert not [item for item in items("again") if not item.pictures]
    if format == "argilla":  # its answers come back as answers
        assert api.status("again")[0].records == 3
        return
    before, after = (exported(name, format="trl")[0] for name in ("mine", "again"))
    assert [row["review"] for row in after] == ["confirmed", "corrected", "unreviewed"]
    assert [(row["prompt"], row["chosen"]) for row in after] == [(row["prompt"], row["chosen"]) for row in before]


@pytest.mark.parametrize("layout", PAIR_LAYOUTS)
def test_a_correction_is_written_in_the_rows_own_layout(layout):
    dialogue = Dialogue("Be brief.", [("Name a fruit.", "A pear.")], "And another?", "A brick.", "A plumb.")
    mine = own_settings("pairs", lambda settings: settings.update(rewrite=True))
    push(mine, write_jsonl("mine.jsonl", [PAIR_LAYOUTS[layout](dialogue)]))
    (item,) = items("mine")
    answer("mine", [(item.id, 0, {"preference": other_side(item), "better-answer": "A ripe plum."})])
    push(api.export("mine", "out").path, name="again")
    for name in ("mine", "again"):
        (row,), _ = exported(name, format="trl")
        assert spoken(row["prompt"]) == dialogue.turns
        assert spoken(row["chosen"] + row["rejected"]) == [("assistant", "A ripe plum."), ("assistant", "A brick.")]
        assert row["review"] == "corrected"


CELLS = [
    None, 1, 2**62 + 1, 1.5, True, "text", b"\xff", [1], ["a"], [], [1.5], {"a": 1}, {"a": "x"}, {"b": [1]},
    pd.Timestamp("2024-01-02").to_pydatetime(), pd.Timestamp("2024-01-02").date(), [{"a": 2**62 + 1}], [{"a": 0.5}],
]  # fmt: skip


@settings(max_examples=15)
@example(cells=[2**62 + 1, 1.5])
@example(cells=[[{"a": 0.5}], [{"a": 2**62 + 1}]])
@example(cells=["text", b"\xff"])
@given(cells=st.lists(st.sampled_from(CELLS), min_size=2, max_size=2))
def test_shards_whose_columns_differ_in_type_are_exported(cells):
    name = f"d{next(_names)}"
    Path(name).mkdir()
    for number, cell in enumerate(cells):
        pq.write_table(pa.Table.from_pylist([ROWS[number] | {"extra": cell}]), f"{name}/{number}.parquet")
    push("pairs", name, name=name)
    kept, _ = exported(name)
    assert [row["extra"] is None for row in kept] == [cell is None for cell in cells]
    assert [str(2**62 + 1) in str(row["extra"]) for row in kept] == [str(2**62 + 1) in str(cell) for cell in cells]


def test_a_stray_quote_says_which_lines_it_swallowed():
    Path("mine.csv").write_text(
        'prompt,chosen,rejected\nOne?,Yes.,No.\n"Two?,Yes.,No.\nThree?,Yes.,No.\nFour?,Yes.,No.\n'
    )
    (invalid,) = push("mine.csv").first_invalid
    assert "lines 3 to 5" in invalid.cause
