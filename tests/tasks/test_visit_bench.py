import json
from pathlib import Path

import datasets
import numpy as np
import pytest

from tests.support import answer, exported, items, ratings, reasons, run, table, visit_rows, write_csv, write_jsonl
from workspace import api


def test_the_real_benchmark_goes_in_and_comes_out_cleaned(shared, site, name):
    bench = shared / "visit_bench"
    printed = run(
        "push", "visit-bench", bench / "single_image_full_dataset.csv", "--images", bench / "images", "--name", name
    )
    assert "577 records from 578 rows" in printed
    records = site.records(name, ["suggestions", "vectors"])
    assert len(records) == 577
    for record in records:
        assert sorted(s["agent"] for s in record["suggestions"]) == ["gpt-4", *["visit-bench-human-raters"] * 3]
        assert list(record["fields"]) == ["image", "instruction", "instruction-conditioned-caption"]
        assert set(record["vectors"]) == {"instruction-vector", "instruction-conditioned-caption-vector"}
        assert np.linalg.norm(list(record["vectors"].values()), axis=1) == pytest.approx([1, 1], abs=1e-3)

    run("export", name, "out")
    cleaned = datasets.load_dataset("out", split="train", cache_dir="cache")
    assert len(cleaned) == 163
    assert isinstance(cleaned.features["image"], datasets.Image)
    assert "Author" in json.loads(cleaned[0]["public_images_metadata"])
    for row in table("out"):
        assert row["image"]["bytes"] == (bench / "images" / row["image"]["path"].rpartition("/")[2]).read_bytes()
    dropped = datasets.load_dataset("out", "dropped", split="train", cache_dir="cache")
    assert reasons(dropped) == {"image-missing": 397, "source-rating": 17, "duplicate": 1}
    api.delete(name)


def test_real_rows_with_several_images(shared):
    api.push("visit-bench", shared / "visit_bench/visit_bench_multi_images.csv", images=".", vectors=False)
    assert [len(item.captions) for item in items("visit-bench")] == [
        len(item.pictures) for item in items("visit-bench")
    ]
    assert len(items("visit-bench")) == 100


def test_single_and_multi_image_rows_export_together():
    single, first, second = visit_rows(3)
    del first["image"], first["image_dense_captions"]
    several = first | {"images": '["1.jpg", "2.jpg"]', "images_dense_captions": '["One.", "Two.", NaN]'}
    listed = second | {"image": ["0.jpg", "2.jpg"]}
    api.push(
        "visit-bench",
        write_csv("a.csv", [single]),
        write_csv("b.csv", [several]),
        write_jsonl("c.jsonl", [listed]),
        vectors=False,
    )
    api.export("visit-bench", "out")
    rows = datasets.load_dataset("out", split="train", cache_dir="cache")
    assert rows[0]["image"].size == (96, 96)
    assert [[image.size for image in images] for images in rows["images"][1:]] == [[(96, 96)] * 2] * 2
    assert table("out")[1]["images"][1]["bytes"] == Path("2.jpg").read_bytes()


WRONG = {"correct": False, "mistake": True}
REWRITTEN = ratings(**WRONG, text="Better.\n")


@pytest.mark.parametrize(
    ("source_passes", "answers", "review", "reason"),
    [
        (True, [], "unreviewed", None),
        (False, [], "unreviewed", "source-rating"),
        (False, [(ratings(),)], "confirmed", None),
        (True, [(ratings(text="Prediction 0.\n"),)], "confirmed", None),
        (True, [(ratings(text=""),)], "confirmed", None),
        (True, [(ratings(**WRONG),)], "rejected", "rejected"),
        (True, [(ratings(mistake=True),)], "rejected", "rejected"),
        (True, [(REWRITTEN,)], "corrected", None),
        (True, [(ratings(text="Better."),)], "corrected", None),
        (True, [(ratings(correct=False, caption=True, text="Better."),)], "rejected", "rejected"),
        (True, [(ratings(), "discarded")], "rejected", "rejected"),
        (True, [(ratings(**WRONG), "draft")], "unreviewed", None),
        (True, [(ratings(), "discarded"), (ratings(),)], "confirmed", None),
        (True, [(ratings(),), (ratings(**WRONG),)], "disputed", "disputed"),
        (True, [(ratings(),), (REWRITTEN,)], "disputed", "disputed"),
        (True, [(ratings(),), (ratings(),), (REWRITTEN,)], "confirmed", None),
        (True, [(ratings(),), (ratings(**WRONG),), (REWRITTEN,)], "corrected", None),
    ],
)
def test_what_cleaned_keeps(source_passes, answers, review, reason):
    rows = [visit_rows(1)[0] | {"human_ratings_gpt4_correct": source_passes}]
    api.push("visit-bench", write_csv("rows.csv", rows), vectors=False)
    (item,) = items("visit-bench")
    answer("visit-bench", [(item.id, person, *given) for person, given in enumerate(answers)])
    kept, dropped = exported("visit-bench")
    assert (len(kept), reasons(dropped)) == ((0, {reason: 1}) if reason else (1, {}))
    (row,), _ = exported("visit-bench", subset="all")
    assert row["review"] == review
    assert row["gpt4_prediction"] == ("Better." if review == "corrected" else "Prediction 0.")
    assert len(exported("visit-bench", subset="reviewed")[0]) == (review in ("confirmed", "corrected"))


def test_an_items_id_is_fixed_for_good():
    """Stored answers hang on it."""
    api.push("visit-bench", write_csv("rows.csv", visit_rows(1)), vectors=False)
    assert items("visit-bench")[0].id == "7af0134500edcb7037f82766"
