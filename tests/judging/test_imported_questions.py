"""Every type of question in an imported dataset has a verdict, a column, disputes, and a blind audit."""

import html
import json
from pathlib import Path

import datasets
import httpx
import pytest

from harness.inputs import encoded, scene
from harness.stand_in import http_server
from tests.support import answer, exported, reasons
from workspace import api

TEXT = "Some short text"


def options(*values):
    return [{"value": value, "text": str(value).title()} for value in values]


def ranked(*values):
    return [{"value": value, "rank": rank} for rank, value in enumerate(values, 1)]


def span(start, end):
    return {"label": "word", "start": start, "end": end}


QUESTIONS = {
    "label": {"type": "label_selection", "options": options("yes", "no")},
    "stars": {"type": "rating", "options": [{"value": 1}, {"value": 2}]},
    "tags": {"type": "multi_label_selection", "options": options("x", "y", "z")},
    "order": {"type": "ranking", "options": options("p", "q")},
    "spans": {"type": "span", "field": "text", "options": options("word")},
    "note": {"type": "text", "use_markdown": False},
}
SOURCE = {
    "label": "no",
    "stars": 1,
    "tags": ["x", "y"],
    "order": ranked("p", "q"),
    "spans": [span(0, 4), span(5, 10)],
    "note": "First thought",
}
OTHER = {
    "label": "yes",
    "stars": 2,
    "tags": ["z"],
    "order": ranked("q", "p"),
    "spans": [span(11, 15)],
    "note": "Second thoughts",
}


def disk_export(records, fields=(("text", {"type": "text", "use_markdown": False}),)):
    parts = {"fields": fields, "questions": QUESTIONS.items()}
    settings = {
        kind: [{"name": n, "required": n in ("text", "label"), "settings": s} for n, s in of]
        for kind, of in parts.items()
    }
    Path("disk/.argilla").mkdir(parents=True)
    Path("disk/.argilla/settings.json").write_text(json.dumps(settings))
    suggestions = {name: {"value": value} for name, value in SOURCE.items()}
    rows = [
        {"id": f"r{n}", "fields": {"text": TEXT}, "suggestions": suggestions} | row for n, row in enumerate(records)
    ]
    Path("disk/records.json").write_text(json.dumps(rows))
    return "disk"


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_answer_against_the_source_reaches_the_row(question):
    api.push(disk_export([{}] * 4))
    changed = SOURCE | {question: OTHER[question]}
    reordered = {name: value[::-1] if isinstance(value, list) else value for name, value in SOURCE.items()}
    answer("disk", [("r0", 0, changed), ("r1", 0, reordered), ("r2", 0, changed), ("r2", 1, SOURCE)])
    assert reasons(exported("disk")[1]) == {"disputed": 1}
    rows = datasets.load_dataset(str(api.export("disk", "out").path), split="train", cache_dir="cache")
    assert [(row["review"], {name: row[name] for name in QUESTIONS}) for row in rows] == [
        ("corrected", changed),
        ("confirmed", SOURCE),
        ("unreviewed", SOURCE),
    ]


def test_unselecting_every_label_is_an_answer():
    api.push(disk_export([{}]))
    answer("disk", [("r0", 0, {name: value for name, value in SOURCE.items() if name != "tags"})])
    assert [(row["review"], row["tags"]) for row in exported("disk")[0]] == [("corrected", [])]


@pytest.mark.parametrize(("question", "rate"), [("tags", 1), ("order", 1), ("spans", 1), ("note", 0)])
def test_an_audit_hides_every_suggestion_and_counts_every_answer_that_can_be_compared(site, name, question, rate):
    api.push(disk_export([{}] * 12), name=name)
    api.audit(name, 12)
    assert [record["suggestions"] for record in site.records(name)] == [[]] * 12
    answer(name, [(f"r{n}", 0, SOURCE | {question: OTHER[question]}) for n in range(12)])
    assert api.report(name, "page.html")["error_rates"]["overall"]["before"]["rate"] == rate


def test_the_review_gives_answers_in_words_and_the_lead_settles_them(site, name):
    api.push(disk_export([{}]), name=name)
    answer(name, [("r0", 0, SOURCE), ("r0", 1, OTHER)])
    api.review(name)
    (record,) = site.records(f"{name}-review")
    shown = html.unescape(record["fields"]["votes"])
    for words in ("tags: X, Y", "order: 1. Q, 2. P", "spans: “Some” (Word), “short” (Word)", "note: (unchanged)"):
        assert words in shown
    site.owner(f"{name}-review").answer(record, OTHER).raise_for_status()
    assert [{name: row[name] for name in QUESTIONS} for row in exported(name)[0]] == [OTHER]


def test_a_ranking_that_to_disk_wrote_without_its_order_is_no_vote():
    user = {"user_id": "be073ad7-4d28-4517-acab-6cebf55c03bd"}
    responses = {"label": [user | {"value": "no"}], "order": [user | {"value": ["q", "p"]}]}
    result = api.push(disk_export([{"responses": responses, "status": "completed"}]))
    assert [row["order"] for row in exported("disk")[0]] == [SOURCE["order"]]
    assert any("order" in note and "to_hub" in note for note in result.notes)


def test_linked_images_are_brought_in_and_a_custom_fields_data_shows(site, name):
    photo = encoded(scene(0))
    fields = [
        ("text", {"type": "text", "use_markdown": False}),
        ("photo", {"type": "image"}),
        ("lost", {"type": "image"}),
        ("markdown", {"type": "text", "use_markdown": True}),
        ("card", {"type": "custom", "template": "<script>show()</script>", "advanced_mode": False}),
    ]
    with http_server(lambda request, _: (404, b"", {}) if "lost" in request.path else (200, photo, {})) as url:
        card = {"title": "<b>Bold</b>", "picture": f"{url}/c.jpg"}
        values = {
            "text": TEXT,
            "photo": f"{url}/a",
            "lost": f"{url}/lost",
            "markdown": f"See ![it]({url}/b.png)",
            "card": card,
        }
        result = api.push(disk_export([{"fields": values}], fields), name=name, allow_private_urls=True)
    shown = site.records(name)[0]["fields"]
    assert httpx.get(site.url + shown["photo"]).content == photo
    assert shown["markdown"] == f"See ![it]({shown['photo']})"
    assert (shown["lost"].startswith("data:image/png"), sum(result.missing_images.values())) == (True, 1)
    assert (shown["photo"] in shown["card"], "&lt;b&gt;Bold" in shown["card"]) == (True, True)
    assert [{key: row[key] for key in values} for row in exported(name)[0]] == [values]
    out = api.export(name, "out", format="argilla").path
    assert json.loads((out / ".argilla/settings.json").read_text())["fields"][4]["type"] == "custom"
