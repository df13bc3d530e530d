from pathlib import Path

import pytest

from tests.support import answer, exported, items, mix_file, own_settings, pair, run, visit_rows, write_csv
from workspace import api


def test_own_data_with_no_code(site, name):
    visit_rows(2)
    write_csv(
        "pairs.csv",
        [{"Foto": f"{n}.jpg", "Frage": f"Q{n}", "Gut": "Ja.", "Schlecht": "Nein.", "Team": "Süd"} for n in range(2)],
    )
    run("init", "vision-mix", f"{name}.yaml")
    Path(f"{name}.md").write_text("Unsere Regeln")

    def change(settings):
        settings["guidelines"] = f"{name}.md"
        settings["columns"] |= {"image": "foto", "prompt": "frage", "chosen": "gut", "rejected": "schlecht"}
        settings["questions"][0]["labels"] = {"a": "Links", "b": "Rechts"}
        settings["metadata"].append({"name": "team", "title": "Team", "column": "team"})

    run("push", own_settings("vision-mix", change, f"{name}.yaml"), "pairs.csv", "--no-vectors")
    assert site.http.get(f"/datasets/{site.server.dataset_id(name)}").json()["guidelines"] == "Unsere Regeln"
    assert site.records(name)[0]["metadata"].items() >= {"origin": "pairs.csv", "team": "Süd"}.items()
    assert [pair(row) for row in exported(name, subset="all", where={"team": "Süd"})[0]] == [["Ja.", "Nein."]] * 2


def test_own_spellings_of_the_winner():
    def change(settings):
        settings["values"] = {"a": ["left"], "b": ["right"], "tie": ["same"]}
        settings["columns"] |= {"winner": "better", "response-a": "one", "response-b": "two"}

    row = {"prompt": "Q", "one": "A.", "two": "B.", "model_a": "x", "model_b": "y", "better": "Right"}
    api.push(own_settings("arena", change), write_csv("votes.csv", [row]), vectors=False)
    assert exported("mine")[0][0]["better"] == "right"
    assert exported("mine", format="trl")[0][0]["chosen"][0]["content"] == "B."


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.update(colums={}), "unknown field `colums`"),
        (lambda s: s["columns"].update(promt="q"), "`columns.promt` is not one of"),
        (lambda s: s["checks"]["near-duplicate"].update(action="delete"), "`checks.near-duplicate.action`"),
        (lambda s: s["checks"]["near-duplicate"].update(threshold=8), "`checks.near-duplicate.threshold`"),
        (lambda s: s["checks"].update(blurry={"action": "drop"}), "'blurry'"),
        (lambda s: s["questions"][0].pop("title"), "`title` - at `questions[0]`"),
        (lambda s: s["questions"][0]["labels"].update(left="Left"), "`questions.preference.labels`"),
        (lambda s: s["fields"].pop(), "`fields` must have the names"),
        (lambda s: s["metadata"].append({"name": "status", "title": "S"}), "`metadata` cannot use the name status"),
        (lambda s: s.update(guidelines="absent.md"), "`guidelines` names absent.md"),
    ],
)
def test_a_mistake_is_named_with_its_key(change, message):
    printed = run("push", own_settings("vision-mix", change), mix_file(1), code=2)
    assert "mine.yaml" in printed
    assert message in printed


def test_safe_changes_apply_and_edits_made_in_argilla_survive(either, name):
    either.push("vision-mix", mix_file(3), name=name)
    path = f"/datasets/{either.server.dataset_id(name)}"
    either.owner(name).answer(either.records(name)[0], {"preference": "tie"}).raise_for_status()
    either.http.patch(path, json={"guidelines": "Edited in the UI"}).raise_for_status()

    def change(settings):
        settings["questions"][0] |= {"title": "Welche?"}
        settings["questions"][0]["labels"]["tie"] = "Gleich"
        settings["metadata"].append({"name": "number", "title": "Number", "type": "integer", "column": "id"})

    either.push(own_settings("vision-mix", change), "mix.parquet", name=name)
    (question,) = either.http.get(f"{path}/questions").json()["items"]
    assert (question["title"], question["settings"]["options"][2]["text"]) == ("Welche?", "Gleich")
    assert either.http.get(path).json()["guidelines"] == "Edited in the UI"
    assert [(r["metadata"]["number"], len(r["responses"])) for r in either.records(name)] == [(0, 1), (1, 0), (2, 0)]


def test_removing_a_label_is_refused_only_if_it_has_answers():
    api.push("vision-mix", mix_file(3), name="mine", vectors=False)
    answer("mine", [(items("mine")[0].id, 0, {"preference": "tie"})])
    without_tie = own_settings("vision-mix", lambda s: s["questions"][0]["labels"].pop("tie"))
    assert "`questions.preference.labels.tie` would orphan 1 answer" in run("push", without_tie, "--no-vectors", code=2)
    run("push", own_settings("vision-mix", lambda s: s["questions"][0]["labels"].pop("both-bad")), "--no-vectors")
    assert api.status("mine")[0].submitted == 1


def test_correcting_a_column_replaces_records_unless_they_have_answers():
    write_csv("rows.csv", [row | {"note": f"Note {n}"} for n, row in enumerate(visit_rows(2))])
    wrong = own_settings("visit-bench", lambda s: s["columns"].update(instruction="note"))
    api.push(wrong, "rows.csv", vectors=False)
    api.push(api.init("visit-bench", "right.yaml")[0], "rows.csv", name="mine", vectors=False)
    assert ([item.prompt for item in items("mine")], api.status("mine")[0].records) == (
        ["Instruction 0?", "Instruction 1?"],
        2,
    )
    answer("mine", [(items("mine")[0].id, 0, {}, "discarded")])
    assert "would orphan 1 answer" in run("push", wrong, "rows.csv", code=2)
    assert items("mine")[0].prompt == "Instruction 0?"
