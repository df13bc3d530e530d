import csv
import io
import json
from pathlib import Path

import datasets
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import exported, items, reasons, run, visit_rows, write_csv, write_jsonl
from workspace import api, limits
from workspace.errors import InputError, InvalidRowError
from workspace.settings import load_settings, settings_path
from workspace.sources import open_source
from workspace.sources.source import Source
from workspace.tasks import task_for


@pytest.fixture
def rows():
    rows = visit_rows(4)
    rows[0] |= {"instruction": "NA", "gpt4_prediction": "007"}
    rows[1] |= {"instruction": 'Two lines,\r\nwith "quotes"; a\ttab and 日本語'}
    return rows


def pushed(path, name="other"):
    api.push("visit-bench", path, name=name, images=".", vectors=False)
    return exported(name, subset="all")


def as_csv(rows, **dialect):
    return write_csv("scratch.csv", rows, **dialect).read_bytes()


def as_jsonl(rows):
    return write_jsonl("scratch.jsonl", rows).read_bytes()


def shouting(rows):
    return [{f"{key.upper().replace('_', ' ')} ": value for key, value in row.items()} for row in rows]


VARIANTS = {
    "semicolons.csv": lambda rows: as_csv(rows, delimiter=";"),
    "tabs.tsv": lambda rows: as_csv(rows, delimiter="\t"),
    "bom.CSV": lambda rows: b"\xef\xbb\xbf" + as_csv(rows),
    "utf16.txt": lambda rows: as_csv(rows, delimiter="\t").decode().encode("utf-16"),
    "headers.csv": lambda rows: as_csv(shouting(rows)),
    "title.csv": lambda rows: b"sep=,\r\nOur image benchmark,,,\r\n\r\n" + as_csv(rows),
    "empty-rows.csv": lambda rows: b"\r\n" + as_csv(rows, lineterminator="\r\n,,,,,,,\r\n\r\n"),
    "old-mac.csv": lambda rows: as_csv(rows, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "padded.csv": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL).replace(b'","', b'", "'),
    "flags.csv": lambda rows: as_csv(rows).replace(b"TRUE", b"true").replace(b"FALSE", b" False"),
    "windows.jsonl": lambda rows: b"\xef\xbb\xbf" + as_jsonl(shouting(rows)).replace(b"\n", b"\r\n\r\n"),
    "lines.json": as_jsonl,
    "array.json": lambda rows: json.dumps(rows, indent=2).encode(),
    "table.parquet": lambda rows: pd.DataFrame(rows).to_parquet(),
}


@pytest.mark.parametrize("file", VARIANTS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(rows, file):
    clean, _ = pushed(write_csv("clean.csv", rows), "clean")
    assert (clean[0]["instruction"], clean[0]["gpt4_prediction"], clean[1]["instruction"]) == (
        "NA",
        "007",
        rows[1]["instruction"],
    )
    Path(file).write_bytes(VARIANTS[file](rows))
    assert pushed(file) == (clean, [])


def test_a_saved_dataset_with_its_own_images(rows):
    with_bytes = [row | {"image": {"bytes": Path(row["image"]).read_bytes(), "path": None}} for row in rows]
    saved = datasets.Dataset.from_list(with_bytes).cast_column("image", datasets.Image())
    datasets.DatasetDict(test=saved, train=saved.select([0])).save_to_disk("saved")
    assert "has the splits test, train. Choose one with --split" in run("push", "visit-bench", "saved", code=2)
    api.push("visit-bench", "saved", split="test", vectors=False)
    assert [row["image"]["bytes"] for row in exported("visit-bench")[0]] == [
        row["image"]["bytes"] for row in with_bytes
    ]


def test_an_export_can_be_pushed_again(rows):
    first, _ = pushed(write_csv("clean.csv", rows), "first")
    second, _ = pushed(api.export("first", "out").path)
    assert [row | {"item_id": ""} for row in second] == [row | {"item_id": ""} for row in first]


def test_bad_rows_are_set_aside_with_their_number_and_cause(rows):
    lines = [
        json.dumps(rows[0]),
        "{not json",
        json.dumps(rows[1] | {"human_ratings_gpt4_correct": "maybe"}),
        json.dumps(rows[1] | {"instruction": ["a", "list"]}),
        json.dumps(rows[1] | {"instruction": "half \ud83d"}),
        json.dumps(rows[1] | {"instruction": " "}),
        "[1]",
        '{"deep":' + "[" * 100_000 + "]" * 100_000 + "}",
        json.dumps(rows[1] | {"instruction": "x" * (limits.TEXT_CHARACTERS + 1)}),
        json.dumps(rows[2] | {"extra": {}}),
        json.dumps(rows[3] | {"extra": 10**30}),
    ]
    Path("rows.jsonl").write_bytes("\n".join(lines).encode() + b'\n{"instruction": "caf\xe9"}')
    assert "rows.jsonl, row 2: `human_ratings_gpt4_correct` is 'maybe'" in run(
        "push", "visit-bench", "rows.jsonl", "--no-vectors"
    )
    kept, dropped = exported("visit-bench")
    assert [row["extra"] for row in kept] == [None, "{}", str(10**30)]
    causes = [
        "not valid JSON",
        "maybe",
        "not text",
        "half of a character",
        "is empty",
        "not a JSON object",
        "nested deeper",
        "limit",
        "UTF-8",
    ]
    assert [row["row"] for row in dropped] == [1, 2, 3, 4, 5, 6, 7, 8, 11]
    assert all(cause in row["detail"] for cause, row in zip(causes, dropped, strict=True))


def test_a_table_cut_short_or_with_a_stray_cell_loses_only_those_rows(rows):
    text = as_csv(rows).decode().replace("Caption 2.", "Caption, 2.")
    Path("rows.csv").write_text(text[: text.index("Caption 3") + 4], newline="")
    kept, dropped = pushed("rows.csv")
    assert (len(kept), reasons(dropped)) == (2, {"invalid": 2})


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("a.csv", b"", "has no rows"),
        ("a.csv", b"image,text\n1.jpg,hello\n", "has no column for instruction (instruction)"),
        ("a.csv", b"image,text\n1.jpg,hello\n", "Its columns are: image, text"),
        ("a.csv", b"image,Image,instruction\n", "two columns are named 'image'"),
        ("a.parquet", b"not parquet", "a.parquet cannot be read"),
        ("a.json", b'[{"image": "1.jpg"}, {"ima', "row 1 is not valid JSON"),
        ("a.xlsx", b"PK", "cannot be read as a workbook"),
        ("absent.csv", None, "absent.csv does not exist"),
    ],
)
def test_an_unusable_file_gets_one_message_and_leaves_nothing(home, file, content, message):
    if content is not None:
        Path(file).write_bytes(content)
    assert message in run("push", "visit-bench", file, code=2)
    assert not list(home.glob("datasets/*"))


def test_limit_then_the_whole_file(rows):
    path = write_csv("rows.csv", rows)
    counts = [api.push("visit-bench", path, limit=limit, vectors=False) for limit in (2, 1, None)]
    assert [(result.rows, result.added) for result in counts] == [(2, 2), (2, 0), (4, 2)]


def test_a_copy_of_a_file_is_the_same_source(rows):
    results = [api.push("visit-bench", write_csv(file, rows), vectors=False) for file in ("a.csv", "b.csv")]
    assert [(result.rows, result.added) for result in results] == [(4, 4), (4, 0)]
    assert len(items("visit-bench")) == 4


def read(path):
    return [row for batch in open_source(str(path), {"x", "y"}, None, None).batches() for row in batch.rows]


@given(st.lists(st.tuples(st.text(min_size=1).filter(str.strip), st.text()), min_size=1), st.sampled_from(",;\t|"))
def test_any_cell_survives_a_table(cells, separator):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator).writerows([("x", "y"), *cells])
    Path("any.csv").write_bytes(text.getvalue().encode())
    assert read("any.csv") == [{"x": x, "y": y} for x, y in cells]


def test_a_json_array_is_read_across_its_buffers():
    rows = [{"x": "é" * size, "y": [size]} for size in range(0, 700_000, 50_001)]
    Path("large.json").write_text(json.dumps(rows, indent=1, ensure_ascii=False))
    assert read("large.json") == rows


FRAGMENTS = [
    b"x",
    b"y",
    b",",
    b";",
    b'"',
    b"\n",
    b"\r",
    b"{",
    b"}",
    b"[",
    b"]",
    b":",
    b"\\",
    b"\0",
    b"\xff",
    b"\xfe",
    b"NaN",
    b'{"x":1}',
]


@given(
    st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=3), max_size=40),
    st.sampled_from(["csv", "json", "parquet", "arrow"]),
)
def test_fuzzed_files_give_rows_or_a_clear_error(fragments, suffix):
    Path(f"fuzz.{suffix}").write_bytes(b"".join(fragments))
    try:
        found = read(f"fuzz.{suffix}")
    except InputError as error:
        assert f"fuzz.{suffix}" in str(error)
    else:
        assert all(isinstance(row, dict | InvalidRowError) for row in found)


KEYS = st.sampled_from(
    ["from", "value", "role", "content", "preference_values", "bytes", "path", "response", "annotations", "flagged"]
)
WORDS = st.sampled_from(["human", "gpt", "user", "assistant", "model_a", "true", "1", "[]", "data:,", "['a']", "²", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("task_name", ["visit-bench", "vision-mix", "arena"])
@given(data=st.data())
def test_fuzzed_rows_give_an_item_or_a_cause(task_name, data):
    from harness.inputs import mix_row
    from tests.support import arena_row

    task = task_for(load_settings(settings_path(task_name)))
    good = {"visit-bench": visit_rows(1)[0], "vision-mix": mix_row(b"x", "p", "a", "b"), "arena": arena_row()}[
        task_name
    ]
    changes = data.draw(st.dictionaries(st.sampled_from(sorted(task.columns.known.values())), VALUES, max_size=4))
    try:
        item, _ = task.reader.read(good | changes, Source("", "fuzz", "", list))
    except InvalidRowError as error:
        assert str(error)
    else:
        assert all("\n" not in html for html in task.fields(item, []).values())
