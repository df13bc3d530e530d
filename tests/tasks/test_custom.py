"""A task from a settings file alone, and a dataset made with Argilla's own SDK."""

import json
from pathlib import Path

import argilla as rg
import pytest
import yaml

from harness.inputs import scene
from tests.commands.test_suggest import completion, model  # noqa: F401
from tests.support import answer, dataset, exported, items, reasons, run, write_csv
from workspace import api
from workspace.errors import InputError
from workspace.home import Home

SETTINGS = {
    "task": "custom",
    "fields": [
        {"name": "text", "title": "Review", "column": "body"},
        {"name": "photo", "title": "Photo", "type": "image", "required": False},
        {"name": "chat", "title": "Chat", "type": "chat", "required": False},
    ],
    "questions": [
        {"name": "tone", "title": "Tone?", "labels": ["good", "bad"], "column": "tone"},
        {"name": "topics", "title": "Topics?", "type": "multi_label_selection", "labels": ["food", "price"]},
        {"name": "stars", "title": "Stars?", "type": "rating", "labels": [1, 2, 3], "column": "stars"},
        {"name": "order", "title": "Order?", "type": "ranking", "labels": ["x", "y"], "column": "order"},
        {"name": "dishes", "title": "Dishes?", "type": "span", "labels": ["dish"], "field": "text"},
        {"name": "note", "title": "Note", "type": "text", "required": False},
    ],
}
CHAT = json.dumps([{"role": "user", "content": "Was it hot?"}, {"role": "assistant", "content": "<b>Yes</b>"}])
Y_FIRST = [{"value": "y", "rank": 1}, {"value": "x", "rank": 2}]
SOUP = [{"label": "dish", "start": 4, "end": 8}]
ANSWER = {"tone": "good", "topics": ["food"], "stars": 2, "order": Y_FIRST, "dishes": SOUP}


def push_reviews(name="reviews", count=3):
    scene(1).save("1.png")
    Path("reviews.yaml").write_text(yaml.safe_dump(SETTINGS))
    shared = {"photo": "1.png", "chat": CHAT, "tone": "Good", "stars": "2.0", "order": "y > x", "shop": "north"}
    rows = [{"body": f"The soup <i>{number}</i>"} | shared for number in range(count)]
    return api.push("reviews.yaml", write_csv("reviews.csv", rows), name=name)


def test_columns_become_suggestions_and_the_server_takes_each_type_of_answer(site, name):
    push_reviews(name)
    record = site.records(name)[0]
    assert sorted(map(json.dumps, (suggestion["value"] for suggestion in record["suggestions"]))) == sorted(
        map(json.dumps, ["good", 2, Y_FIRST])
    )
    assert "&lt;b&gt;Yes" in record["fields"]["chat"]
    (annotator,) = site.annotators(name)
    annotator.answer(record, ANSWER).raise_for_status()
    (row,) = [row for row in exported(name)[0] if row["review"] == "confirmed"]
    assert {key: row[key] for key in ANSWER} == ANSWER
    assert (row["shop"], bool(row["photo"]["bytes"])) == ("north", True)


def test_verdicts_review_and_the_report():
    push_reviews()
    agreed, changed, split = (item.id for item in items("reviews"))
    answers = [(agreed, 0, ANSWER), (changed, 0, ANSWER | {"stars": 3}), (split, 0, ANSWER)]
    answer("reviews", [*answers, (split, 1, ANSWER | {"tone": "bad"})])
    kept, dropped = exported("reviews")
    assert [(row["review"], row["stars"]) for row in kept] == [("confirmed", 2), ("corrected", 3)]
    assert reasons(dropped) == {"disputed": 1}
    assert "1 " in run("review", "reviews")
    run("report", "reviews", "--out", "report.html")
    assert "disputed" in Path("report.html").read_text()


def test_an_audit_hides_the_sources_answers(site, name):
    push_reviews(name, 6)
    api.audit(name, 2)
    assert sorted(len(record["suggestions"]) for record in site.records(name)) == [0, 0, 3, 3, 3, 3]


def test_a_model_answers_each_type_of_question(model):  # noqa: F811
    push_reviews(count=1)
    reply = {"reasoning": "", "tone": "bad", "topics: food": "yes", "topics: price": "no", "stars": "3"}
    reply |= {"order: rank 1": "y", "order: rank 2": "x", "dishes: dish": "soup"}
    with model(lambda request: completion(reply)):
        api.suggest("reviews", "judge", confirm=lambda plan: True)
    (vote,) = dataset("reviews").votes.read()
    assert vote.values == ANSWER | {"tone": "bad", "stars": 3}


def test_a_cell_that_is_no_answer_is_named():
    push_reviews()
    rows = [{"body": "Fine.", "photo": "", "chat": "", "tone": "so-so", "stars": 1, "order": "x,y"}]
    with pytest.raises(InputError, match="`tone` has 'so-so', not one of good, bad"):
        api.push("reviews.yaml", write_csv("other.csv", rows), name="other")


def test_a_dataset_made_with_the_sdk_is_listed_exported_and_reported_on(site, name):
    client = rg.Argilla(site.url, Home().credentials.api_key)
    questions = [rg.RankingQuestion("order", values=["x", "y"], client=client)]
    made = rg.Settings(fields=[rg.TextField("text", client=client)], questions=questions)
    theirs = rg.Dataset(name, "default", made, client).create()
    theirs.records.log([{"text": "One."}, {"text": "Two."}])
    (annotator,) = site.annotators(name)
    annotator.answer(site.records(name)[0], {"order": Y_FIRST}).raise_for_status()

    assert name in run("status")
    kept, _ = exported(name)
    assert sorted((row["review"], row["order"]) for row in kept) == [("confirmed", Y_FIRST), ("unreviewed", None)]
    run("report", name, "--out", "report.html")
    assert name in Path("report.html").read_text()
    assert "not made by a push" in run("audit", name, "--size", 1, code=2)
    assert len(site.records(name)) == 2
