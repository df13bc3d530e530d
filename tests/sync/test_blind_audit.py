"""Nothing that an annotator can fetch, filter, sort or search may depend on the source's label for an audit record."""

import json
import re
from pathlib import Path

import pytest

from harness.annotator import metadata, terms
from harness.inputs import encoded, mix_row, scene, write_mix
from tests.support import arena_row, own_settings, write_jsonl
from workspace import api

ANSWERS = [
    ("And on and on. " * 30, "A finished answer."),
    ("The car is bright red.", "It is blue."),
    ("This car is bright red.", "There is no car at all."),
    ("A dog sits by the door. It seems to be waiting for the", "A cat."),
]
PROMPTS = ["Describe it.", "What colour is the car?", "What color is this car?", "Who is there?"]
# Each dataset has its own ids and times.
ACCIDENTAL = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+|person-\w+")


def source(task, flipped):
    pairs = [pair[::-1] if flipped else pair for pair in ANSWERS]
    if task == "vision-mix":
        rows = [mix_row(encoded(scene(0)), prompt, *pair) for prompt, pair in zip(PROMPTS, pairs, strict=True)]
        return write_mix(Path("rows.parquet"), rows)
    winner = "model_b" if flipped else "model_a"
    return write_jsonl(
        "rows.jsonl", [arena_row(p, *pair, winner=winner) for p, pair in zip(PROMPTS, ANSWERS, strict=True)]
    )


def everything_fetched(site, name):
    (person,) = site.annotators(name)
    base, records = f"/datasets/{person.dataset_id}", person.page()
    properties = person.http.get(f"/me{base}/metadata-properties").json()["items"]
    replies = [person.search(), person.search(query={"text": {"q": "loops"}})]
    replies += [person.http.get(f"/records/{record['id']}") for record in records]
    replies += [
        person.http.get(f"{base}/{path}") for path in ("records/search/suggestions/options", "progress", "questions")
    ]
    replies += [person.http.get(f"/metadata-properties/{part['id']}/metrics") for part in properties]
    replies += [person.search(sort=[{"scope": metadata(part["name"]), "order": "desc"}]) for part in properties]
    replies += [
        person.search(filters=[terms(metadata("findings"), r)]) for r in ("degenerate-answer", "paraphrase", "low")
    ]
    suggested = {"entity": "suggestion", "question": "preference", "property": "value"}
    replies += [person.search(filters=[terms(suggested, label)]) for label in "ab"]
    for vector in ("prompt-vector", "preferred-answer-vector"):
        replies += [person.search(query={"vector": {"name": vector, "record_id": record["id"]}}) for record in records]
    assert len(records) == len(ANSWERS)
    return [ACCIDENTAL.sub("", json.dumps(reply.raise_for_status().json(), sort_keys=True)) for reply in replies]


@pytest.mark.parametrize("task", ["vision-mix", "arena"])
@pytest.mark.parametrize("vectors_first", [True, False])
def test_flipping_every_label_changes_no_reply(site, name, task, vectors_first):
    rule = {"low": {"where": "degenerate-answer=true", "action": "flag"}}
    settings, seen = own_settings(task, lambda settings: settings.update(rules=rule)), []
    for flipped in (False, True):
        site.push(settings, source(task, flipped), name=f"{name}-{flipped}", vectors=vectors_first)
        api.audit(f"{name}-{flipped}", len(ANSWERS))
        site.push(settings, name=f"{name}-{flipped}", vectors=True)
        seen.append(everything_fetched(site, f"{name}-{flipped}"))
    assert seen[0] == seen[1]


def test_a_record_that_leaves_the_sample_gets_its_vector_and_findings_back(either, name):
    either.push("vision-mix", source("vision-mix", False), name=name, vectors=True)

    def records():
        found = either.records(name, ["suggestions", "vectors"])
        return {r["id"]: (r["vectors"], r["metadata"], r["fields"], len(r["suggestions"])) for r in found}

    before = records()
    api.audit(name, len(ANSWERS))
    assert all(vectors["preferred-answer-vector"] == vectors["prompt-vector"] for vectors, *_ in records().values())
    api.audit(name, 1)
    assert sum(before[record] != now for record, now in records().items()) == 1
