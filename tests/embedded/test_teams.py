import random
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from harness.annotator import metadata, terms
from harness.inputs import ORIGINS, encoded, mix_row, mix_rows, scene, write_mix
from harness.replay import queue_lift
from tests.support import answer, dataset, exported, items, mix_file, other_side, reasons, run
from workspace import api
from workspace.embedded.routing import HOLD_SECONDS, LAST_CALL_SECONDS, ON_SCREEN_SECONDS
from workspace.signals.stored import read_audit

A = {"preference": "a"}
BY_ORIGIN = {"sort": [{"scope": metadata("origin"), "order": "desc"}]}


def work_through(person):
    answered = []
    while record := person.next():
        person.answer(record, A).raise_for_status()
        person.reload_progress()
        answered.append(record["id"])
    return answered


def ids(records):
    return [record["external_id"] for record in records]


def let_pass(site, person, seconds, table="ws_visits"):
    user = person.http.get("/me").json()["id"].replace("-", "")
    with closing(sqlite3.connect(site.home / "argilla.db", timeout=30)) as db, db:
        db.execute(f"UPDATE {table} SET seen = seen - ? WHERE user_id = ?", [seconds + 1, user])


@pytest.mark.parametrize(("overlap", "view"), [(1, {}), (3, {}), (2, BY_ORIGIN)])
def test_twenty_annotators_give_each_record_exactly_its_overlap(site, name, overlap, view):
    site.push("vision-mix", mix_file(300 // overlap), name=name, overlap=overlap)
    people = site.annotators(name, 20)
    for person in people:
        person.view = view
    with ThreadPoolExecutor(20) as pool:
        answers = Counter(record for answered in pool.map(work_through, people) for record in answered)
    assert (len(answers), set(answers.values())) == (300 // overlap, {overlap})


def test_paging_is_stable_and_sorts_and_filters_still_hold(site, name):
    site.push("vision-mix", mix_file(40), name=name)
    first, second = site.annotators(name, 2)
    page = first.page()
    assert ids(first.page()) == ids(page)
    assert not set(ids(page)) & set(ids(second.page()))
    for record in page[:4]:
        first.answer(record, A)
    following = first.page(offset=6)
    assert (len(following), set(ids(following)) & set(ids(page))) == (10, set())
    origins = [record["metadata"]["origin"] for record in first.page(limit=50, **BY_ORIGIN)]
    assert (len(origins), origins) == (26, sorted(origins, reverse=True))
    assert {r["metadata"]["origin"] for r in first.page(filters=[terms(metadata("origin"), ORIGINS[0])])} == {
        ORIGINS[0]
    }


def test_holds_lapse_sooner_once_nothing_else_is_left(site, name):
    site.push("vision-mix", mix_file(15), name=name)
    away, second, third = site.annotators(name, 3)
    held = ids(away.page())
    let_pass(site, away, LAST_CALL_SECONDS)
    assert len(second.page()) == 5
    assert ids(third.page()) == held
    let_pass(site, away, HOLD_SECONDS)
    assert len(second.page(limit=50)) == 5


def test_an_offset_that_ran_ahead_strands_no_work(site, name):
    site.push("vision-mix", mix_file(4), name=name)
    (person,) = site.annotators(name)
    person.page(limit=1)
    assert len(person.page(offset=8)) == 3
    assert person.page(offset=8) == []


def check_in(person, on_screen, waiting=(), moved_on=False):
    body = {"on_screen": [r["id"] for r in on_screen], "waiting": [r["id"] for r in waiting], "moved_on": moved_on}
    return person.http.put(f"/me/datasets/{person.dataset_id}/screen", json=body).raise_for_status().json()["gone"]


def test_an_offset_that_ran_ahead_skips_no_record(site, name):
    site.push("vision-mix", mix_file(30), name=name)
    (person,) = site.annotators(name)
    in_order = ids(person.page(limit=30))
    assert ids(person.page(limit=2) + person.page(offset=9, limit=3)) == in_order[:5]


def test_a_screen_is_kept_only_while_its_page_checks_in(site, name):
    site.push("vision-mix", mix_file(4), name=name)
    reader, colleague = site.annotators(name, 2)
    reading, *rest = reader.page()
    assert check_in(reader, [reading], rest) == []
    let_pass(site, reader, LAST_CALL_SECONDS)
    assert ids(colleague.page()) == ids(rest)
    assert check_in(reader, [reading], rest, moved_on=True) == [record["id"] for record in rest]

    let_pass(site, reader, LAST_CALL_SECONDS)
    let_pass(site, reader, ON_SCREEN_SECONDS, "ws_screens")
    assert ids(colleague.page(offset=3)) == ids([reading])
    assert check_in(reader, [reading]) == [reading["id"]]


@pytest.mark.parametrize("overlap", [1, 2])
def test_pages_that_check_in_never_give_a_record_more_than_its_overlap(site, name, overlap):
    site.push("vision-mix", mix_file(24), name=name, overlap=overlap)
    people, rng, answers = site.annotators(name, 4), random.Random(overlap), Counter()
    names = {person: person.http.get("/me").json()["username"] for person in people}

    def go_on(person):
        while person.next() and person.check_in():
            pass

    for _ in range(400):
        person, dice = rng.choice(people), rng.random()
        if dice < 0.15:
            let_pass(site, person, rng.choice([LAST_CALL_SECONDS, HOLD_SECONDS]))
        elif dice < 0.18:
            run("assign", name, names[person], "--where", f"origin={rng.choice(ORIGINS)}")
        else:
            for record in person.fetched[:1]:
                person.answer(record, A).raise_for_status()
                answers[record["id"]] += 1
            go_on(person)
    assert (len(answers), set(answers.values())) == (24, {overlap})


def test_an_assigned_slice_goes_first_and_only_to_its_person(site, name):
    site.push("vision-mix", mix_file(20), name=name)
    chosen, other = site.annotators(name, 2)
    username = chosen.http.get("/me").json()["username"]
    assert "has 10 records" in run("assign", name, username, "--where", f"origin={ORIGINS[1]}")
    assert {record["metadata"]["origin"] for record in chosen.page()} == {ORIGINS[1]}
    assert len(work_through(other)) == 10
    run("users", "disable", username)
    assert len(work_through(other)) == 10


def test_the_queue_serves_the_audit_then_flags_and_leaves_lost_causes_for_last(site, name):
    dropped, flagged = mix_row(None, "Q", "A.", "B."), mix_row(encoded(scene(1)), "Q", "And on and on. " * 30, "B.")
    site.push("vision-mix", write_mix(Path("a.parquet"), [dropped, *mix_rows(30), flagged]), name=name)
    api.audit(name, 2)
    queue = site.annotators(name)[0].page(limit=50)
    assert [bool(record["suggestions"]) for record in queue] == [False] * 4 + [True] * 28
    assert [queue[index]["metadata"].get("findings") for index in (4, 5, -1)] == [
        ["degenerate-answer"],
        None,
        ["image-missing"],
    ]


def test_the_queue_learns_where_the_source_is_wrong(site, name):
    site.push("vision-mix", mix_file(200), name=name)
    answer(
        name,
        [(i.id, 0, {"preference": other_side(i)} if i.origin == ORIGINS[1] else i.labels) for i in items(name)[:40]],
    )
    api.check(name)
    assert {record["metadata"]["origin"] for record in site.annotators(name)[0].page(limit=50)} == {ORIGINS[1]}


def test_the_first_tenth_of_the_queue_finds_twice_as_many_of_gpt4s_errors(arena_file, home):
    assert queue_lift(arena_file("mt-bench-gpt4"), arena_file("mt-bench"), home).lift >= 2


def test_an_audit_is_seeded_blind_and_grows_without_redrawing(either, name):
    either.push("vision-mix", mix_file(30), name=name)

    def blind():
        return {
            record["external_id"]: record["metadata"]["origin"]
            for record in either.records(name)
            if not record["suggestions"]
        }

    run("audit", name, "--size", 3)
    small = blind()
    assert Counter(small.values()) == dict.fromkeys(ORIGINS, 3)
    either.push("vision-mix", "mix.parquet", name=name)
    run("audit", name, "--size", 5)
    assert (len(blind()), small.keys() < blind().keys()) == (10, True)


@pytest.mark.parametrize("overlap", [1, 2])
def test_a_lone_disagreement_in_the_audit_goes_to_exactly_one_more_person(site, name, overlap):
    site.push("vision-mix", mix_file(6), name=name, overlap=overlap)
    api.audit(name, 2)
    sample, source = read_audit(dataset(name)), {item.id: item for item in items(name)}
    doubted, changed = sorted(sample)[:2]
    outside = min(source.keys() - sample.keys())
    *team, second, third = site.annotators(name, overlap + 2)
    for person in team:
        for record in person.page():
            item = source[record["external_id"]]
            objects = person is team[0] and item.id in (doubted, changed, outside)
            reply = person.answer(record, {"preference": other_side(item)} if objects else item.labels)
            if objects and item.id == changed:
                values = {"preference": {"value": item.labels["preference"]}}
                correction = f"/responses/{reply.json()['id']}", {"status": "submitted", "values": values}
    assert api.status(name)[0].completed == 4
    team[0].http.put(correction[0], json=correction[1]).raise_for_status()
    (record,) = second.page()
    assert (record["external_id"], record["suggestions"], record["responses"]) == (doubted, [], [])
    assert team[0].page() == third.page() == []
    second.answer(record, source[doubted].labels).raise_for_status()
    assert (api.status(name)[0].completed, third.page()) == (6, [])
    assert "allow for that" in api.report(name)["audit"]["meaning"]


def test_only_the_random_sample_enters_the_error_rate():
    rows = [row | {"image": {"bytes": None, "path": "x"}} if row["id"] % 10 < 2 else row for row in mix_rows(600)]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), vectors=False)
    api.audit("vision-mix", 150)
    sample = read_audit(dataset("vision-mix"))

    def judged(item):
        if not item.pictures[0].sha:
            return {"preference": "unusable"}
        return (
            {"preference": other_side(item)}
            if item.origin == ORIGINS[1] and int(item.pictures[0].name.removesuffix(".jpg")) % 50 < 10
            else item.labels
        )

    assert api.report("vision-mix")["error_rates"]["overall"]["after"]["note"] == "not enough votes"
    answer("vision-mix", [(item.id, 0, judged(item)) for item in items("vision-mix") if item.id in sample])
    rates = api.report("vision-mix")["error_rates"]
    for origin, stage, truth in (
        ("overall", "before", 0.28),
        ("overall", "after", 0.1),
        (ORIGINS[0], "after", 0),
        (ORIGINS[1], "after", 0.2),
    ):
        assert rates[origin][stage]["low"] <= truth <= rates[origin][stage]["high"]
    answer(
        "vision-mix",
        [(item.id, 0, {"preference": "both-bad"}) for item in items("vision-mix") if item.id not in sample][:100],
    )
    report = api.report("vision-mix")
    for origin in ORIGINS:
        now, then = report["error_rates"][origin], rates[origin]
        # The rows that are left may be cleaner for it, so the interval reaches lower.
        assert now == then | {"after": then["after"] | {"low": now["after"]["low"]}}
        assert now["after"]["low"] <= then["after"]["low"]
    assert (report["suggestions_accepted"]["shown"]["rate"], report["suggestions_accepted"]["hidden"]["of"]) == (0, 300)
    assert (
        f"{rates[ORIGINS[1]]['after']['rate']:.1%}" in (api.export("vision-mix", "out").path / "README.md").read_text()
    )


def test_the_leads_answer_is_final_and_is_gold_for_the_annotators(either, name):
    either.push("vision-mix", mix_file(12), name=name, overlap=2)
    right, wrong = either.annotators(name, 2)
    for record in either.records(name):
        right.answer(record, {"preference": "b"}).raise_for_status()
        wrong.answer(record, A).raise_for_status()
    assert (api.review(name).disputed, reasons(exported(name)[1])) == (12, {"disputed": 12})
    lead = either.owner(f"{name}-review")
    first, *others = lead.page(limit=50)
    lead.answer(first, {}, "discarded").raise_for_status()
    for record in others:
        lead.answer(record, {"preference": "b"}).raise_for_status()
    assert (api.review(name).settled, reasons(exported(name)[1])) == (12, {"rejected": 1})
    people = api.report(name)["people"]
    assert sorted((p["agrees_with_lead"]["rate"], p["chooses_a"]["rate"], p["submitted"]) for p in people) == [
        (0, 1, 12),
        (1, 0, 12),
    ]
    assert "has 36 answers" in run("delete", name, code=2)
    run("delete", name, "--destroy-answers")
    assert name not in either.http.get("/me/datasets").text
