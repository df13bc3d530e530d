"""The lead's decisions are votes in the home, and so is a deletion."""

import pytest

from tests.support import exported, items, mix_file, ratings, reasons, run, table, visit_rows, write_csv
from workspace import api

A, B = {"preference": "a"}, {"preference": "b"}


@pytest.fixture
def decided(either, name):
    """Two disputed items, of which the lead has called the first a tie."""
    either.push("vision-mix", mix_file(2), name=name, overlap=2)
    for person, label in zip(either.annotators(name, 2), (A, B), strict=True):
        for record in either.records(name):
            person.answer(record, label).raise_for_status()
    api.review(name)
    either.owner(f"{name}-review").answer(either.records(f"{name}-review")[0], {"preference": "tie"}).raise_for_status()
    return either


def delete(site, name):
    return site.http.delete(f"/datasets/{site.server.dataset_id(name)}")


def test_they_outlast_the_review_dataset_and_can_be_changed_in_the_next(decided, name):
    if decided.remote:
        api.report(name)  # another server does not tell us of a deletion beforehand
    delete(decided, f"{name}-review").raise_for_status()
    assert reasons(exported(name)[1]) == {"tie": 1, "disputed": 1}
    result = api.review(name)
    assert (result.disputed, result.settled) == (1, 1)
    (response,) = [response for record in decided.records(f"{name}-review") for response in record["responses"]]
    changed = {"status": "submitted", "values": {"preference": {"value": "a"}}}
    decided.http.put(f"/responses/{response['id']}", json=changed).raise_for_status()
    assert reasons(exported(name)[1]) == {"disputed": 1}


def test_they_are_marked_in_the_votes_and_reach_the_argilla_format(decided, name):
    votes = table(api.export(name, "out").path, "votes")
    assert [(vote["kind"], vote["value"]) for vote in votes if vote["kind"] != "annotator"] == [("lead", "tie")]
    rows, _ = exported(name, format="argilla", subset="all")
    assert [row["preference.responses"] for row in rows] == [["a", "b", "tie"], ["a", "b"]]


def test_they_end_with_their_dataset(decided, name):
    api.report(name)
    refusal = delete(decided, name)
    if not decided.remote:
        assert (refusal.status_code, "5 answers" in refusal.text, "--destroy-answers" in refusal.text) == (
            409,
            True,
            True,
        )
        assert "has 5 answers" in run("delete", name, code=2)
        run("delete", name, "--destroy-answers")
    decided.push("vision-mix", "mix.parquet", name=name)
    assert [row["review"] for row in exported(name)[0]] == ["unreviewed"] * 2
    assert api.review(name).settled == 0


def test_a_deleted_record_is_dropped_and_is_not_added_again(either, name):
    either.push("vision-mix", mix_file(4), name=name)
    rejected, unread, *_ = either.records(name)
    either.owner(name).answer(rejected, {"preference": "unusable"}).raise_for_status()
    either.http.delete(f"/records/{rejected['id']}").raise_for_status()
    either.http.delete(f"/datasets/{unread['dataset_id']}/records", params={"ids": unread["id"]}).raise_for_status()
    assert "2 records deleted in Argilla" in run("push", "vision-mix", "mix.parquet", "--name", name, "--no-vectors")
    out = api.export(name, "out").path
    assert (len(either.records(name)), reasons(table(out, "dropped"))) == (2, {"rejected": 2})
    assert table(out, "dropped")[1]["detail"] == "its record was deleted in Argilla"
    assert "Finish its push" not in run("status", name)
    if not either.remote:
        assert [vote["value"] for vote in table(out, "votes")] == ["unusable"]


def test_a_dataset_without_answers_can_be_deleted_and_pushed_anew(either, name):
    either.push("vision-mix", mix_file(4), name=name)
    either.http.delete(f"/records/{either.records(name)[1]['id']}").raise_for_status()
    delete(either, name).raise_for_status()
    assert "Push it again" in run("export", name, "out", code=2)
    assert (either.push("vision-mix", "mix.parquet", name=name).added, len(exported(name)[0])) == (4, 4)


def test_deleting_one_of_two_near_copies_keeps_the_other(site, name):
    rows = visit_rows(1) * 2
    site.push("visit-bench", write_csv("rows.csv", [rows[0], rows[1] | {"instruction": "INSTRUCTION 0?"}]), name=name)
    site.http.delete(f"/records/{site.records(name)[0]['id']}").raise_for_status()
    assert [row["instruction"] for row in exported(name)[0]] == ["INSTRUCTION 0?"]
    api.delete(name)


@pytest.mark.parametrize(("keeps_it", "text"), [(True, "Better."), (False, "Prediction 0.")])
def test_the_lead_is_offered_an_annotators_rewrite(site, name, keeps_it, text):
    site.push("visit-bench", write_csv("rows.csv", visit_rows(1)), name=name, overlap=2)
    wrong = ratings(correct=False, mistake=True, text="Better.\n")
    for person, values in zip(site.annotators(name, 2), (ratings(text=items(name)[0].answers[0]), wrong), strict=True):
        person.answer(site.records(name)[0], values).raise_for_status()
    api.review(name)
    (record,) = site.records(f"{name}-review")
    (offered,) = [suggestion["value"] for suggestion in record["suggestions"]]
    final = ratings(correct=False, mistake=True, text=offered) if keeps_it else ratings()
    site.owner(f"{name}-review").answer(record, final).raise_for_status()
    assert [row["gpt4_prediction"] for row in exported(name)[0]] == [text]
    api.delete(name, destroy_answers=True)
