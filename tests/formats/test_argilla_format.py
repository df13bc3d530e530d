import json
import warnings
from pathlib import Path

import argilla as rg
import datasets
import pytest

from harness.inputs import scene
from tests.support import exported, ratings, run, table
from workspace import api


def sdk(site):
    return rg.Argilla(api_url=site.url, api_key=site.server.api_key)


def stock_import(site, folder, name):
    """What `from_hub` does once it has downloaded the folder."""
    dataset = rg.Dataset.from_disk(str(folder), name=name, workspace="default", client=sdk(site))
    with warnings.catch_warnings(action="ignore"):
        rg.Dataset._log_dataset_records(datasets.load_dataset(str(folder), split="train", cache_dir="cache"), dataset)
    return dataset


@pytest.mark.parametrize("task", ["visit-bench", "vision-mix", "arena"])
def test_the_stock_sdk_imports_our_export(either, name, task):
    api.push_sample(task, name=name, remote=either.remote, vectors=task == "visit-bench")
    first = either.records(name)[0]
    either.owner(name).answer(first, ratings() if task == "visit-bench" else {"preference": "tie"}).raise_for_status()
    out = api.export(name, "out", format="argilla", subset="all").path
    stock_import(either, out, f"{name}-copy")
    copies = {
        record["external_id"]: record
        for record in either.records(f"{name}-copy", ["responses", "suggestions", "vectors"])
    }
    assert copies.keys() == {record["external_id"] for record in either.records(name)}
    copy = copies[first["external_id"]]
    assert [response["status"] for response in copy["responses"]] == ["submitted"]
    assert {s["value"] for s in copy["suggestions"]} == {s["value"] for s in first["suggestions"]}
    if task == "visit-bench":
        assert copy["fields"]["instruction"] == "Write one sentence for a property listing of this house."
        assert len(copy["vectors"]["instruction-vector"]) == 384
        assert {"gpt4-prediction.suggestion.agent", "instruction-category", "_server_id"} < table(out)[0].keys()


def test_the_cards_flat_columns_are_a_visit_bench_source():
    api.push_sample(vectors=False)
    api.push(
        "visit-bench", api.export("visit-bench-sample", "flat", format="argilla", subset="all").path, vectors=False
    )
    ours, theirs = (exported(name)[0] for name in ("visit-bench-sample", "visit-bench"))
    assert [(r["instruction"], r["image"]["bytes"]) for r in theirs] == [
        (r["instruction"], r["image"]["bytes"]) for r in ours
    ]


@pytest.fixture
def everything(site, name):
    """A dataset with every kind of field and question, made and answered through the stock SDK."""
    client = sdk(site)
    users = [client.users(username).id for username in site.logins(2)]
    settings = rg.Settings(
        fields=[rg.TextField("text"), rg.ChatField("chat"), rg.ImageField("photo", required=False)],
        questions=[
            rg.LabelQuestion("label", ["yes", "no"]),
            rg.MultiLabelQuestion("tags", ["x", "y"], required=False),
            rg.RatingQuestion("stars", [1, 2, 3], required=False),
            rg.RankingQuestion("order", ["p", "q"], required=False),
            rg.SpanQuestion("spans", "text", ["word"], required=False),
            rg.TextQuestion("note", required=False),
        ],
        metadata=[rg.TermsMetadataProperty("topic"), rg.FloatMetadataProperty("secret", visible_for_annotators=False)],
        vectors=[rg.VectorField("vector", 2)],
        distribution=rg.TaskDistribution(min_submitted=2),
    )
    dataset = rg.Dataset(name, workspace="default", settings=settings, client=client).create()
    given = {
        "label": "yes",
        "tags": ["y"],
        "stars": 3,
        "order": [{"value": "p", "rank": 1}, {"value": "q", "rank": 2}],
        "spans": [{"label": "word", "start": 0, "end": 4}],
        "note": "Hm",
    }
    dataset.records.log(
        [
            rg.Record(
                id=f"record-{number}",
                fields={"text": "Some text", "chat": [{"role": "user", "content": "Hi"}], "photo": scene(number)},
                metadata={"topic": "t", "secret": 0.5},
                vectors={"vector": [1.0, float(number)]},
                suggestions=[rg.Suggestion("label", "no", score=0.5, agent="guess")],
                responses=[
                    rg.Response(q, value, user, status)
                    for user, status in zip(users, statuses, strict=False)
                    for q, value in given.items()
                ],
            )
            for number, statuses in enumerate([("submitted", "submitted"), ("submitted", "discarded"), ()])
        ]
    )
    return dataset


def statuses(site, name):
    return [sorted(response["status"] for response in record["responses"]) for record in site.records(name)]


def test_a_disk_export_keeps_annotators_apart_and_unproven_answers_as_drafts(everything, site, name):
    Path("disk").mkdir()
    everything.to_disk("disk")
    printed = run("push", "disk", "--name", f"{name}-in")
    assert "Kept as drafts: 2 imported answers" in printed
    assert "--trust-answers" in printed
    assert statuses(site, f"{name}-in") == [["submitted", "submitted"], ["draft", "draft"], []]
    original, copy = (site.records(n, ["responses", "suggestions", "vectors"])[0] for n in (name, f"{name}-in"))
    assert [copy[key] for key in ("fields", "metadata")] == [original[key] for key in ("fields", "metadata")]
    assert {r["user_id"]: r["values"]["spans"] for r in copy["responses"]} == {
        r["user_id"]: r["values"]["spans"] for r in original["responses"]
    }
    assert [row["review"] for row in exported(f"{name}-in")[0]] == ["corrected", "unreviewed", "unreviewed"]
    run("push", "disk", "--name", f"{name}-in", "--trust-answers")
    assert statuses(site, f"{name}-in")[1] == ["submitted", "submitted"]
    stock_import(site, api.export(f"{name}-in", "again", format="argilla", subset="all").path, f"{name}-again")
    assert statuses(site, f"{name}-again") == statuses(site, f"{name}-in")


def test_a_hub_export_goes_into_a_home_that_knows_none_of_its_annotators(everything, home):
    Path("hub").mkdir()
    everything.to_disk("hub", with_records=False)
    everything.records(with_vectors=True).to_datasets().to_parquet("hub/data/train-00000.parquet")
    result = api.push("hub", home=home)
    assert (result.records, result.kept_as_drafts) == (3, 0)
    (status,) = api.status(home=home)
    assert (status.submitted, status.discarded, status.completed) == (3, 1, 1)
    assert [account.disabled for account in api.list_users(home=home)] == [False, True, True]


def test_a_record_that_does_not_fit_its_settings_is_invalid(everything, home):
    Path("disk").mkdir()
    everything.to_disk("disk")
    records = json.loads(Path("disk/records.json").read_text())
    records[0]["suggestions"]["label"]["value"] = "perhaps"
    del records[1]["fields"]["text"]
    records[2]["metadata"]["secret"] = float("inf")
    Path("disk/records.json").write_text(json.dumps(records))
    result = api.push("disk", home=home)
    assert result.records == 1
    assert ["'perhaps'" in result.first_invalid[0].cause, "required field `text`" in result.first_invalid[1].cause] == [
        True,
        True,
    ]
