"""`users exclude` and `users include`."""

import uuid
from pathlib import Path

import pytest

from tests.support import answer, dataset, exported, items, other_side, pair_row, reasons, run, table, write_jsonl
from workspace import api
from workspace.formats import FORMATS
from workspace.model import imported_username
from workspace.signals.stored import read_audit

A = {"preference": "a"}
CAREFUL, SPAMMER = (imported_username(uuid.UUID(int=number).hex) for number in (1, 2))


def pairs(count):
    return write_jsonl("pairs.jsonl", [pair_row(f"Question {n}?", f"Yes, {n}.", f"No {n * 7}!") for n in range(count)])


def push(count, name="data"):
    api.push("pairs", pairs(count), name=name, vectors=False)
    return items(name)


def name_of(person):
    return person.http.get("/me").json()["username"]


def without_people(name):
    return api.report(name) | dict.fromkeys(("people", "name", "next_steps"))


@pytest.mark.slow
def test_an_excluded_person_leaves_no_trace_in_any_figure_or_export_and_can_be_included_again():
    for name in ("data", "clean"):
        pushed = push(90, name)
        answer(name, [(item.id, 0, item.labels) for item in pushed[:30]])
    answer("data", [(item.id, 1, A) for item in pushed[20:]])
    before = api.report("data")
    (warning,) = [line for line in api.export("data", "warned").warnings if "stands out" in line]
    assert "Chose A in 70 of 70" in warning
    assert f"users exclude {SPAMMER}" in warning
    assert f"users exclude {SPAMMER}" in run("users", "disable", SPAMMER)

    for _ in range(2):
        assert "70 answers in data" in run("users", "exclude", SPAMMER)
    assert "disabled, excluded" in run("users", "list")
    assert without_people("data") == without_people("clean")
    assert api.table("data").equals(api.table("clean"))
    assert [(status.submitted, status.completed) for status in api.status()] == [(30, 30)] * 2
    assert [(p["name"], p["excluded"]) for p in api.report("data")["people"]] == [(SPAMMER, True), (CAREFUL, False)]
    for format in FORMATS.keys() & {"hf", "argilla", "trl"}:
        ours, clean = (api.export(name, f"{name}-{format}", format=format) for name in ("data", "clean"))
        assert not [line for line in ours.warnings if "stands out" in line]
        for part in ("data", "votes", "dropped"):
            assert table(ours.path, part) == table(clean.path, part)
        card = (ours.path / "README.md").read_text()
        assert "The lead excluded 1 annotator, with 70 answers" in card
        assert SPAMMER not in card
    assert "has 100 answers" in run("delete", "data", code=2)

    assert "70 answers in data" in run("users", "include", SPAMMER)
    assert api.report("data") == before
    assert api.status("data")[0].completed == 90


def test_a_wrong_name_changes_nothing():
    api.add_users("someone")
    for command in ("exclude", "include"):
        assert "Nobody is named 'nobody'" in run("users", command, "someone", "nobody", code=2)
    assert "own account" in run("users", "exclude", "someone", "owner", code=2)
    assert not any(account.excluded for account in api.list_users())


def test_an_exclusion_survives_a_backup_and_the_restoring_of_an_older_one(tmp_path):
    answer("data", [(item.id, 1, A) for item in push(5)])
    api.backup("before.zip")
    api.exclude_users(SPAMMER)
    api.backup("after.zip")
    assert f"Still excluded: {SPAMMER}." in api.restore("before.zip").notes
    api.restore("after.zip", home=tmp_path / "other")
    for home in (None, tmp_path / "other"):
        assert api.status("data", home=home)[0].completed == 0
        assert set(api.table("data", home=home)["review"]) == {"unreviewed"}


@pytest.mark.parametrize("audit_first", [True, False])
def test_draws_that_only_an_excluded_person_had_answered_are_blind_while_that_lasts(audit_first):
    pushed = push(12)
    answer("data", [(item.id, number % 2, item.labels) for number, item in enumerate(pushed[:6])])

    def seen():
        return {item_id for item_id, draw in read_audit(dataset("data")).items() if draw.answered_before}

    steps = [lambda: api.audit("data", 12), lambda: api.exclude_users(SPAMMER)]
    for step in steps if audit_first else steps[::-1]:
        step()
    assert seen() == {item.id for item in pushed[:6:2]}
    answer("data", [(pushed[1].id, 2, pushed[1].labels)])
    api.audit("data", 12)
    assert seen() == {item.id for item in pushed[:6:2]}
    api.include_users(SPAMMER)
    assert seen() == {item.id for item in pushed[:6]}


@pytest.mark.parametrize("overlap", [1, 2])
def test_their_records_go_to_others_and_they_get_none(site, name, overlap):
    site.push("pairs", pairs(14), name=name, overlap=overlap)
    spammer, *others = site.annotators(name, 1 + overlap)
    for _ in range(4):
        spammer.answer(answered := spammer.next(), A).raise_for_status()
    assert api.exclude_users(name_of(spammer)) == {name: 4}
    on_screen = spammer.next()
    assert spammer.check_in()
    assert (spammer.fetched, spammer.page()) == ([], [])
    assert spammer.http.get(f"/me/datasets/{spammer.dataset_id}/outlook").json()["paused"]
    assert "is excluded" in run("assign", name, name_of(spammer), "--where", "risk>=0", code=2)
    spammer.answer(on_screen, A).raise_for_status()
    for person in others:
        assert len(person.page(limit=50)) == 14

    # Argilla's own routes, which recount a record's answers, must leave theirs out too.
    for person in others:
        person.answer(answered, A).raise_for_status()
    assert api.status(name)[0].completed == 1
    others[0].http.delete(f"/records/{answered['id']}/responses").raise_for_status()
    assert api.status(name)[0].completed == 0
    api.include_users(name_of(spammer))
    assert api.status(name)[0].completed == (5 if overlap == 1 else 1)


def test_their_disagreement_in_an_audit_asks_for_no_second_opinion(site, name):
    site.push("pairs", pairs(1), name=name)
    api.audit(name, 1)
    (item,), (spammer, careful) = items(name), site.annotators(name, 2)
    spammer.answer(spammer.next(), {"preference": other_side(item)}).raise_for_status()
    api.exclude_users(name_of(spammer))
    careful.answer(careful.next(), item.labels).raise_for_status()
    assert api.status(name)[0].completed == 1


def test_disputes_with_them_end_on_either_server(either, name):
    either.push("pairs", pairs(3), name=name, overlap=2)
    careful, spammer = either.annotators(name, 2)
    for record in either.records(name):
        careful.answer(record, {"preference": "b"}).raise_for_status()
        spammer.answer(record, A).raise_for_status()
    assert api.review(name).disputed == 3
    assert api.exclude_users(name_of(spammer)) == {name: 3}
    assert (either.records(f"{name}-review"), exported(name)[1], api.status(name)[0].submitted) == ([], [], 3)
    api.include_users(name_of(spammer))
    assert (len(either.records(f"{name}-review")), reasons(exported(name)[1])) == (3, {"disputed": 3})
    assert Path(api.export(name, "out").path, "README.md").read_text().count("excluded") == 0
