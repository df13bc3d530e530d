import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

from harness.annotator import metadata, terms
from harness.inputs import encoded, mix_row, scene, write_mix
from tests.support import (
    answer,
    arena_row,
    dataset,
    exported,
    items,
    own_settings,
    ratings,
    reasons,
    run,
    table,
    visit_rows,
    write_csv,
    write_jsonl,
)
from workspace import api
from workspace.enrich.images import inspect
from workspace.judging.findings import Findings
from workspace.signals import copies, neighbours, text_faults

CHANGES = {
    "resized": lambda photo: photo.resize((110, 110)),
    "recompressed": lambda photo: Image.open(io.BytesIO(encoded(photo, quality=25))),
    "cropped": lambda photo: photo.crop((0, 0, 184, 184)),
    "mirrored": ImageOps.mirror,
    "grey": lambda photo: photo.convert("L"),
    "all": lambda photo: ImageOps.mirror(photo.crop((8, 6, 192, 190))).resize((120, 120)).convert("L"),
}


def photo(seed):
    return encoded(scene(seed, 200))


def push_mix(rows, name="mix", task="vision-mix"):
    return api.push(task, write_mix(Path(f"{name}.parquet"), rows), name=name, vectors=False)


def found(name):
    order = {item.id: number for number, item in enumerate(items(name))}
    return {(order[r.item_id], found.reason) for found in Findings(dataset(name)).all for r in found.readings}


def test_each_fault_is_found_and_dropped_or_flagged():
    rows = [
        mix_row(None, "Q", "A.", "B."),
        mix_row(photo(1)[:900], "Q", "A.", "B."),
        mix_row(encoded(Image.new("RGB", (200, 200), "white")), "Q", "A.", "B."),
        mix_row(encoded(scene(3, 16)), "Q", "A.", "B."),
        mix_row(photo(4), "Q", "A.", " \n"),
        mix_row(photo(5), "Q", "The same.", " The  same.\n"),
        mix_row(photo(6), "Q", "It is a dog and " * 20, "B."),
        mix_row(photo(7), "Q", "A dog sits by the door. It seems to be waiting for the", "B."),
        mix_row(photo(8), "Q", "A.", "B."),
        mix_row(photo(9), "Q", "Write to ann.lee@gmail.com.", "B."),
        mix_row(photo(8), "Q", "B.", "A."),
    ]
    push_mix(rows)
    expected = ["image-missing", "image-broken", "image-poor", "image-poor", "empty-answer", "identical-answers"]
    assert found("mix") == set(
        enumerate([*expected, "degenerate-answer", "degenerate-answer", "contradiction", "personal-data"])
    )
    kept, dropped = exported("mix")
    assert (len(kept), len(dropped)) == (4, 7)
    assert "ann.lee" not in str(dropped)


@pytest.mark.parametrize("change", CHANGES)
def test_near_duplicates_and_leaks_survive_a_change(change):
    copy = encoded(CHANGES[change](scene(0, 200)))
    good = [
        mix_row(photo(0), "Another question?", "A cat.", "A dog."),
        mix_row(photo(0), "What is it?", "A cow.", "A dog."),
        mix_row(photo(1), "What is it?", "A cat.", "A dog."),
    ]
    push_mix(
        [
            mix_row(photo(0), "What is it?", "A cat.", "A dog."),
            mix_row(copy, "WHAT  is it? ", "a cat.", "A dog.\n"),
            *good,
        ]
    )
    assert found("mix") == {(1, "near-duplicate")}
    assert items("mix")[0].id in exported("mix")[1][0]["detail"]

    rows = visit_rows(1)
    Path("0.jpg").write_bytes(copy)
    api.push("visit-bench", write_csv("bench.csv", rows), vectors=False)
    api.export("mix", "out")  # the benchmark came second, and nobody ran `check`
    assert reasons(table("out", "dropped")) == {"benchmark-leak": 4}
    assert "Checked for benchmark leaks against visit-bench." in Path("out/README.md").read_text()


def test_the_sample_is_not_mistaken_for_a_benchmark():
    api.push_sample(vectors=False)
    push_mix([mix_row(photo(0), "Q", "A.", "B.")])
    assert "nothing to check against" in run("export", "mix", "out")


def test_a_text_only_leak_against_a_named_dataset_is_remembered():
    api.push("arena", write_jsonl("test.jsonl", [arena_row("Name a prime.")]), name="held-out", vectors=False)
    api.push(
        "arena",
        write_jsonl("train.jsonl", [arena_row("name a  PRIME.", "Two."), arena_row("Name a fruit.")]),
        vectors=False,
    )
    assert "benchmark-leak" in run("check", "arena", "--against", "held-out")
    api.push("arena", write_jsonl("more.jsonl", [arena_row("Name a prime.", "Three.")]), vectors=False)
    assert reasons(exported("arena")[1]) == {"benchmark-leak": 2}


def test_an_answer_settles_a_contradiction_but_not_personal_data():
    resized = encoded(scene(0, 200).reduce(2))
    rows = [
        mix_row(photo(0), "Q", "A.", "B."),
        mix_row(resized, "Q", "B.", "A."),
        mix_row(photo(1), "Call 415-867-5309", "A.", "B."),
    ]
    push_mix(rows)
    assert reasons(exported("mix")[1]) == {"contradiction": 2, "personal-data": 1}
    answer("mix", [(item.id, 0, item.labels) for item in items("mix")[1:]])
    kept, dropped = exported("mix")
    assert ([row["item_id"] for row in kept], reasons(dropped)) == (
        [items("mix")[1].id],
        {"near-duplicate": 1, "personal-data": 1},
    )
    push_mix(rows, task=own_settings("vision-mix", lambda s: s["checks"]["personal-data"].update(action="keep")))
    assert len(exported("mix")[0]) == 2


def test_personal_data_in_a_rewrite_reaches_neither_data_nor_votes():
    api.push("visit-bench", write_csv("rows.csv", visit_rows(1)), vectors=False)
    answer("visit-bench", [(items("visit-bench")[0].id, 0, ratings(text="Ask ann.lee@gmail.com"))])
    out = api.export("visit-bench", "out").path
    assert (table(out), "ann.lee" in str(table(out, "votes"))) == ([], False)


def test_findings_show_on_the_record_and_in_a_filter(either, name):
    api.push_sample("vision-mix", name=name, remote=either.remote, vectors=False)
    (record,) = either.annotators(name)[0].page(filters=[terms(metadata("findings"), "degenerate-answer")])
    assert "the preferred answer stops mid-sentence" in record["fields"]["prompt"]


def test_paraphrases_are_flagged_once_there_are_vectors():
    rows = [
        mix_row(photo(0), "What colour is the car?", "The car is bright red.", "It is blue."),
        mix_row(photo(0), "What color is this car?", "This car is bright red.", "Blue."),
        mix_row(photo(0), "What colour is the car?", "The car is bright red.", "There is no car."),
        mix_row(photo(0), "How many people are there?", "Two people.", "None."),
        mix_row(photo(1), "What colour is this car?", "That car is bright red.", "Blue."),
    ]
    push_mix(rows)
    assert found("mix") == set()
    api.push("vision-mix", name="mix")
    assert (found("mix"), len(exported("mix")[0])) == ({(1, "paraphrase")}, 5)


def test_paraphrases_are_found_among_more_texts_than_one_comparison_takes(monkeypatch):
    """The vectors are made up, so that it is known which are close. Every 50th item is near the one before it."""
    vectors = np.random.default_rng(0).standard_normal((1500, 384), np.float32)
    vectors[1::50] = vectors[::50] + 0.2 * vectors[1::50]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    monkeypatch.setattr("workspace.sync.vectors.embed", lambda _, texts: vectors[[int(text) for text in texts]])
    rows = [{"prompt": str(number), "chosen": str(number), "rejected": "No."} for number in range(1500)]
    api.push("pairs", write_jsonl("pairs.jsonl", rows))
    assert np.flatnonzero(api.table("pairs")["paraphrase"]).tolist() == list(range(1, 1500, 50))


@pytest.mark.parametrize(
    "text",
    [
        "Yes",
        "A red double-decker bus on a city street",
        "Steps:\n1. Boil water. Then wait\n2. Add the pasta",
        "```\nx = 1\n```",
        "答えは三つです。",
    ],
)
def test_a_finished_answer_needs_no_full_stop(text):
    assert not text_faults.stops_mid_sentence(text)


def fingerprints(images):
    return np.array([np.frombuffer(inspect(encoded(image))[1], np.uint8).reshape(32, 32) for image in images])


def test_real_photos_that_the_thresholds_were_not_set_on(shared):
    originals = [
        Image.open(path).convert("RGB").resize((200, 200))
        for path in sorted((shared / "visit_bench/images").iterdir())[1::2]
    ]
    known = fingerprints(originals)
    matches = [copies.copies_of(known[:60], fingerprints(map(change, originals)), 0.8) for change in CHANGES.values()]
    assert sum(match.first == match.second for some in matches for match in some) >= 0.95 * 60 * len(CHANGES)
    assert not [match for some in matches for match in some if match.second >= 60]


def test_many_copies_among_many_pictures_form_one_group():
    rng = np.random.default_rng(0)
    distinct = fingerprints(scene(seed, 32) for seed in range(1200))
    noisy = np.clip(distinct[0] + rng.normal(0, 1, (1500, 32, 32)), 0, 255).astype(np.uint8)
    groups, _ = copies.group_copies(np.concatenate([distinct, noisy]), 0.8)
    assert groups.tolist() == [*range(1200), *[0] * 1500]


@pytest.mark.parametrize("identical", [False, True])
def test_comparisons_grow_in_step_with_the_input(identical):
    def comparisons(count):
        vectors = (
            np.ones((count, 8), np.float32)
            if identical
            else np.random.default_rng(0).normal(size=(count, 8)).astype(np.float32)
        )
        return sum(len(asking) * len(held) for asking, held in neighbours._forest(vectors, vectors))

    assert comparisons(2**16) <= 1.05 * 16 * comparisons(2**12)
