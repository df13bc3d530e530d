import json
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.commands.test_suggest import completion, model, shown  # noqa: F401
from tests.sources.test_hub import VISIT_BENCH, hub, image_folder  # noqa: F401
from tests.support import answer, dataset, exported, items, ratings, run, table, visit_rows, write_csv, write_jsonl
from workspace import api
from workspace.commands import compare as command

NAME, REFERENCE = "visit-bench-compare", "gpt-4-reference"
# What each player's answers start with, best first.
QUALITY = {"good": "Fine", REFERENCE: "Prediction", "poor": "Weak", "late": "Worst"}


def benchmark(count=12, name="visit-bench", change=lambda rows: None):
    rows = visit_rows(count)
    change(rows)
    api.push("visit-bench", write_csv("bench.csv", rows), name=name, images=".", vectors=False)
    return rows


def predictions(rows, player, file=None, column=None, opening=None):
    lines = [
        {key: row[key] for key in ("instruction", "image", "instruction_category")}
        | {column or f"{player}_output": f"{opening or QUALITY[player]} {number}."}
        for number, row in enumerate(rows)
    ]
    return write_csv(file or f"{player}.csv", lines)


def better(item):
    return "ab"[item.models.index(min(item.models, key=list(QUALITY).index))]


def vote_on(battles, name=NAME):
    answer(name, [(item.id, 0, {"preference": better(item)}) for item in battles])


def order(board):
    return [entry["model"] for entry in board]


def test_a_file_without_captions_gives_one_models_answer_against_the_reference():
    benchmark(1, change=lambda rows: rows[0].update(instruction="What is shown?", image="p1.jpg"))
    Path("0.jpg").rename("p1.jpg")
    Path("results.csv").write_text(
        "instruction,image,instruction_category,my_model_response\nWhat is shown?,p1.jpg,Shapes,Ovals.\n"
    )
    assert "--images DIR" in run("compare", "visit-bench", "results.csv", code=2)
    api.push("visit-bench", images=".", vectors=False)
    assert "1 answer of my_model, from the column `my_model_response`" in run("compare", "visit-bench", "results.csv")
    (item,) = items(NAME)
    assert dict(zip(item.models, item.answers, strict=True)) == {"my_model": "Ovals.", REFERENCE: "Prediction 0."}
    assert dataset(NAME).images.path(item.pictures[0].sha).read_bytes() == Path("p1.jpg").read_bytes()


def test_the_four_real_files_join_and_are_balanced(shared):
    folder = shared / "visit_bench"
    api.push("visit-bench", folder / "single_image_full_dataset.csv", images=folder / "images", vectors=False)
    result = api.compare("visit-bench", *sorted((folder / "predictions").iterdir()))
    assert [(f.model, f.answers, len(f.unmatched), len(f.unanswered)) for f in result.files] == [
        ("idefics9b", 577, 0, 0),
        ("llava13b", 577, 0, 0),
        ("MiniGPT-4", 577, 1, 0),
        ("gpt4v", 574, 0, 3),
    ]
    assert (result.instructions, result.verified, result.without_images, result.pushed.records) == (577, 528, 397, 540)
    assert max(result.battles.values()) - min(result.battles.values()) <= 2
    battles = items(NAME)
    pairs = Counter(frozenset(item.models) for item in battles)
    assert (len(pairs), max(pairs.values()) - min(pairs.values()) <= 3) == (10, True)
    assert all(80 < count < 136 for count in Counter(item.models[0] for item in battles).values())
    assert json.loads(exported(NAME, subset="all")[0][0]["public_images_metadata"])


def test_a_home_without_the_benchmark_fetches_it(hub):  # noqa: F811
    hub.repos[VISIT_BENCH] = image_folder(3)
    rows = [row | {"image": f"https://example.invalid/images/{row['image']}"} for row in visit_rows(3)]
    (file,) = api.compare("visit-bench", predictions(rows, "good")).files
    assert (file.answers, file.notes, len(items(NAME))) == (3, [], 3)


def test_what_does_not_match_is_named():
    rows = benchmark(6, change=lambda rows: rows[4].update(instruction="What’s “this”?"))
    lines = [
        {"Instruction": r["instruction"], "image": r["image"], "id": 1, "seconds": 0.5, "mine": "Yes."} for r in rows
    ]
    lines[0] |= {"Instruction": " Instruction\u00a0 0?\r\n", "image": "C:\\photos\\0.jpg", "mine": 4}
    lines[4]["Instruction"] = 'What\'s "this"?'
    lines[1]["image"], lines[2]["Instruction"], lines[3]["mine"] = "2.jpg", "Another?", None
    path = write_jsonl("mine.jsonl", [*lines, lines[4], lines[5] | {"mine": "No."}, "text"])
    (file,) = api.compare("visit-bench", path).files
    assert [row[:2] for row in file.unmatched] == [
        (1, "has another image than the benchmark has for that instruction"),
        (2, "has an instruction that is not in the benchmark"),
        (3, "has no answer"),
        (7, "has a second answer to one instruction, and the first is used"),
        (8, "is not a JSON object"),
    ]
    assert file.unanswered == [f"Instruction {number}?" for number in (1, 2, 3)]
    assert sorted(item.answers[item.models.index("mine")] for item in items(NAME)) == ["4", "Yes.", "Yes."]
    assert 'row 2 "Another?"' in run("compare", "visit-bench", path)


def test_a_benchmark_whose_images_came_inside_its_rows_is_joined_by_instruction():
    rows = visit_rows(4)
    rows[3]["instruction"] = rows[2]["instruction"]
    held = [row | {"image": {"bytes": Path(row["image"]).read_bytes(), "path": None}} for row in rows]
    pq.write_table(pa.Table.from_pylist(held), "bench.parquet")
    api.push("visit-bench", "bench.parquet", vectors=False)
    (file,) = api.compare("visit-bench", predictions(rows, "good")).files
    assert (file.answers, [row.row for row in file.unmatched], "joined by instruction" in file.notes[0]) == (
        2,
        [2, 3],
        True,
    )


def test_an_instruction_with_several_images_is_joined_on_all_and_shows_all():
    def two_each(rows):
        for row, names in zip(rows, (["0.jpg", "1.jpg"], ["1.jpg", "0.jpg"]), strict=True):
            row.update(instruction="What changed?", image=json.dumps(names))

    api.compare("visit-bench", predictions(benchmark(2, change=two_each), "good"))
    shown_with = {item.answers[item.models.index("good")]: [p.name for p in item.pictures] for item in items(NAME)}
    assert shown_with == {"Fine 0.": ["0.jpg", "1.jpg"], "Fine 1.": ["1.jpg", "0.jpg"]}


def test_the_reference_plays_only_where_people_verified_it():
    rows = benchmark(5, change=lambda rows: [row.update(human_ratings_gpt4_correct="FALSE") for row in rows[:2]])
    ids = [item.id for item in items("visit-bench")]
    verdicts = {1: ratings(), 2: ratings(correct=False), 3: ratings(correct=False, text="Rewritten.")}
    answer("visit-bench", [(ids[number], 0, values) for number, values in verdicts.items()])
    api.compare("visit-bench", predictions(rows, "good"), predictions(rows, "poor"))
    assert sorted({item.prompt for item in items(NAME) if REFERENCE in item.models}) == [
        "Instruction 1?",
        "Instruction 4?",
    ]


@pytest.mark.parametrize("with_the_earlier_files", [False, True])
def test_adding_a_model_keeps_every_battle_and_vote(with_the_earlier_files):
    rows = benchmark()
    files = [predictions(rows, player) for player in ("good", "poor")]
    api.compare("visit-bench", *files, per_item=1)
    vote_on(first := items(NAME))
    if not with_the_earlier_files:
        files = [file.unlink() for file in files][:0]
    result = api.compare("visit-bench", *files, predictions(rows, "late"))
    assert ([item.id for item in items(NAME)[:12]], result.pushed.updated) == ([item.id for item in first], 0)
    assert result.battles == dict.fromkeys(sorted(QUALITY), 12)
    assert len(table(api.export(NAME, "out").path, "votes")) == 12
    assert api.compare("visit-bench").pushed.added == 0
    assert api.compare("visit-bench", per_item=9).pushed.records == 12 * 6


def test_a_run_that_dies_before_noting_the_answers_withdraws_nothing_later(monkeypatch):
    rows = benchmark()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(command, "save_entrants", lambda *_: 1 / 0)
        api.compare("visit-bench", predictions(rows, "good"))
    result = api.compare("visit-bench", predictions(rows, "poor"))
    assert (result.pushed.withdrawn, result.battles) == (0, dict.fromkeys(("good", REFERENCE, "poor"), 24))


def test_a_vote_never_counts_for_an_answer_that_was_not_judged():
    rows = benchmark()
    api.compare("visit-bench", predictions(rows, "good"))
    vote_on(items(NAME))
    assert "Withdrew 12 battles" in run("compare", "visit-bench", predictions(rows, "good", opening="Changed"))
    assert api.report(NAME)["win_rate_against_reference"] == {}
    api.compare("visit-bench", predictions(rows, "good"))
    assert api.report(NAME)["win_rate_against_reference"]["good"]["won"] == 12


def test_two_models_never_share_a_name():
    rows = benchmark(2)
    first, second = (predictions(rows, player, column="my_output") for player in ("good", "poor"))
    assert "Name them apart" in run("compare", "visit-bench", first, second, code=2)
    api.compare("visit-bench", first)
    assert list(api.compare("visit-bench", predictions(rows, "good", column="MY output")).battles) == [REFERENCE, "my"]
    assert "already has other answers" in run("compare", "visit-bench", second, code=2)
    assert "the benchmark's own answers" in run("compare", "visit-bench", f"{REFERENCE}={second}", code=2)
    plain = predictions(rows, "late", file="step=9.csv", column="Prediction")
    assert list(api.compare("visit-bench", f"v2={second}", plain).battles) == [REFERENCE, "my", "step=9", "v2"]


def test_bad_input_says_what_to_do():
    rows = benchmark(2)
    good = predictions(rows, "good")
    two = write_csv("two.csv", [row | {"x_output": "X.", "y_output": "Y."} for row in rows])
    api.push_sample("arena", vectors=False)
    for words, said in [
        (["visit-bench"], "Give a file"),
        (["visit-bench", "absent.csv"], "does not exist"),
        (["visit-bench", "bench.csv"], "no column of answers"),
        (["visit-bench", two], "x_output, y_output. Choose with --column"),
        (["visit-bench", good, "--column", "z"], "No file has the column 'z'"),
        (
            ["visit-bench", write_csv("q.csv", [{"question": "Q?", "answer": "A."}])],
            "Its columns are: question, answer",
        ),
        (["visit-bench", write_csv("o.csv", [{"instruction": "Q?", "answer": "A."}])], "is for this benchmark"),
        (["visit-bench", good, "--per-item", 0], "at least 1"),
        (["visit-bench", good, "--name", "arena-sample"], "is no comparison"),
        (["arena-sample", good], "holds arena data"),
        ([good, good], "Give visit-bench before the files"),
    ]:
        assert said in run("compare", *words, code=2)
    assert len(api.status()) == 2
    assert list(api.compare("visit-bench", two, columns=["x_output", "y_output"]).battles) == [REFERENCE, "x", "y"]


def test_peoples_votes_and_a_models_make_separate_leaderboards(model):  # noqa: F811
    rows = benchmark(20)
    api.compare("visit-bench", predictions(rows, "good"), predictions(rows, "poor"))

    def prefers_the_worse(request):
        ranks = [next(n for n, word in enumerate(QUALITY.values()) if word in text) for text in shown(request).values()]
        return completion({"reasoning": "", "preference": "ab"[ranks.index(max(ranks))]})

    with model(prefers_the_worse) as requests:
        api.suggest(NAME, "contrary", confirm=lambda plan: True)
    assert requests[0]["messages"][1]["content"][0]["type"] == "image_url"
    assert not any(player in json.dumps(r["messages"][1]["content"][-1]) for r in requests for player in QUALITY)
    with model(lambda request: completion({"reasoning": "", "preference": "a"})):
        api.suggest(NAME, "says-a", confirm=lambda plan: True)
    report = api.report(NAME, "report.html")
    assert (report["leaderboard"], report["win_rate_against_reference"], exported(NAME)[0]) == ([], {}, [])
    assert order(report["leaderboard_by_model"]["contrary"]) == ["poor", REFERENCE, "good"]
    assert [entry["rating"] for entry in report["leaderboard_by_model"]["says-a"]] == pytest.approx([1] * 3)

    vote_on(items(NAME))
    after = api.report(NAME, "report.html")
    assert (order(after["leaderboard"]), after["leaderboard_by_model"]) == (
        list(QUALITY)[:3],
        report["leaderboard_by_model"],
    )
    assert all(entry["low"] < entry["rating"] < entry["high"] for entry in after["leaderboard"])
    assert {m: (r["rate"], r["of"]) for m, r in after["win_rate_against_reference"].items()} == {
        "good": (1, 20),
        "poor": (0, 20),
    }
    assert after["win_rate_against_reference_by_model"]["contrary"]["poor"]["rate"] == 1
    assert {m: r["won"] for m, r in after["win_rate_by_category"]["Art"].items()} == {
        "good": 20,
        REFERENCE: 10,
        "poor": 0,
    }
    assert (after["models_agree_with_people"]["contrary"]["rate"], after["suggestions_accepted"]["shown"]["of"]) == (
        0,
        0,
    )
    assert "By the votes of contrary" in Path("report.html").read_text()


def test_battles_are_blind_and_the_doubtful_ones_come_first(site, name, model):  # noqa: F811
    rows = benchmark(40, name)
    battles = api.compare(name, predictions(rows, "good"), predictions(rows, "poor")).pushed.name
    by_id = {item.id: item for item in items(battles)}
    (person,) = site.annotators(battles)
    assert all(REFERENCE in by_id[record["external_id"]].models for record in person.page(limit=20))
    for record in site.records(battles)[:75]:
        item = by_id[record["external_id"]]
        person.answer(record, {"preference": better(item) if "poor" in item.models else "tie"}).raise_for_status()
    with model(lambda request: completion({"reasoning": "", "preference": "tie"})):
        api.suggest(battles, "judge", confirm=lambda plan: True)
    api.check(battles)
    assert [sorted(by_id[record["external_id"]].models) for record in person.page()] == [["good", REFERENCE]] * 10
    records = site.records(battles)
    assert not any(record["suggestions"] for record in records)
    assert all("<img" in record["fields"]["conversations"] for record in records)
    assert not any(
        player in json.dumps([records, person.http.get("/me/datasets").json()]) for player in ("poor", REFERENCE)
    )
