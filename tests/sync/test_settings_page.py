"""What is changed in Argilla's settings page, or through the SDK, is what commands go by."""

import json
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from harness.stand_in import http_server
from tests.support import exported, mix_file, own_settings, run
from workspace import api
from workspace.model import Schema
from workspace.sync.merge import merge_schemas


def path(site, name):
    return f"/datasets/{site.server.dataset_id(name)}"


def set_overlap(site, name, overlap):
    distribution = {"strategy": "overlap", "min_submitted": overlap}
    site.http.patch(path(site, name), json={"distribution": distribution}).raise_for_status()


def test_the_overlap_is_the_last_one_given_in_either_place(either, name):
    either.push("vision-mix", mix_file(2), name=name, overlap=2)
    for overlap, expected in ((None, 3), (2, 2)):
        set_overlap(either, name, 3)
        either.push("vision-mix", name=name, overlap=overlap)
        assert either.http.get(path(either, name)).json()["distribution"]["min_submitted"] == expected


def test_a_label_changed_in_the_file_leaves_a_title_set_in_the_page(either, name):
    either.push("vision-mix", mix_file(2), name=name)
    (question,) = either.http.get(f"{path(either, name)}/questions").json()["items"]
    either.http.patch(f"/questions/{question['id']}", json={"title": "From the page"}).raise_for_status()
    either.push(own_settings("vision-mix", lambda s: s["questions"][0]["labels"].update(tie="Level")), name=name)
    (question,) = either.http.get(f"{path(either, name)}/questions").json()["items"]
    assert (question["title"], question["settings"]["options"][2]["text"]) == ("From the page", "Level")


def test_suggest_the_review_and_the_argilla_export_use_the_pages_guidelines(either, name, monkeypatch):
    either.push("vision-mix", mix_file(1), name=name, overlap=2)
    either.http.patch(path(either, name), json={"guidelines": "Prefer the kinder answer."}).raise_for_status()
    for person, label in zip(either.annotators(name, 2), "ab", strict=True):
        person.answer(either.records(name)[0], {"preference": label}).raise_for_status()
    api.review(name)
    assert either.http.get(path(either, f"{name}-review")).json()["guidelines"] == "Prefer the kinder answer."
    either.http.patch(path(either, name), json={"guidelines": "Prefer the shorter answer."}).raise_for_status()
    api.review(name)
    assert either.http.get(path(either, f"{name}-review")).json()["guidelines"] == "Prefer the shorter answer."
    api.export(name, "out", format="argilla", subset="all")
    assert json.loads(Path("out/.argilla/settings.json").read_text())["guidelines"] == "Prefer the shorter answer."
    sent, reply = (
        [],
        {"choices": [{"index": 0, "finish_reason": "stop", "message": {"content": '{"preference": "tie"}'}}]},
    )
    with http_server(lambda _, body: sent.append(body) or (200, reply, {})) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        api.suggest(name, "judge", confirm=lambda plan: True)
    assert [b"Prefer the shorter answer." in body for body in sent] == [True, True]


def test_a_push_puts_back_metadata_that_an_update_erased(either, name):
    either.push("vision-mix", mix_file(3), name=name)
    before = either.records(name)
    update = {"items": [{"external_id": before[1]["external_id"], "metadata": {"theirs": "kept"}}]}
    either.http.put(f"{path(either, name)}/records/bulk", json=update).raise_for_status()
    assert [either.push("vision-mix", "mix.parquet", name=name).updated for _ in range(2)] == [1, 0]
    assert either.records(name)[1]["metadata"] == before[1]["metadata"] | {"theirs": "kept"}


def test_a_dataset_keeps_its_settings_until_it_is_given_a_file():
    lenient = own_settings(
        "vision-mix", lambda s: s["checks"]["image-missing"].update(action="keep"), "vision-mix.yaml"
    )
    Path("rows.csv").write_text("image,prompt,chosen,rejected\nabsent.jpg,Q,A.,B.\n")
    run("push", lenient, "rows.csv", "--no-vectors")
    for arguments in (["--overlap", 2], ["rows.csv"]):
        run("push", "vision-mix", *arguments, "--no-vectors")
        assert len(exported("vision-mix")[0]) == 1
    run("push", api.init("vision-mix", "plain.yaml")[0], "--name", "vision-mix", "--no-vectors")
    assert exported("vision-mix")[0] == []


TITLES = st.dictionaries(st.sampled_from("abc"), st.sampled_from(["x", "y", "z"]))


@given(TITLES, TITLES, TITLES)
def test_a_merge_takes_the_file_where_it_changed_and_the_page_elsewhere(applied, wanted, live):
    def schema(titles):
        return Schema([], [{"name": name, "title": title} for name, title in titles.items()])

    merged = {part["name"]: part["title"] for part in merge_schemas(*map(schema, (applied, wanted, live))).questions}
    for name in "abc":
        assert merged.get(name) == (live if wanted.get(name) == applied.get(name) else wanted).get(name)
