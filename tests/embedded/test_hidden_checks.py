"""Hidden checks through the real server, as annotators and the lead meet them."""

import pytest

from harness.annotator import MY_STATUS, metadata, terms
from tests.support import dataset, items, other_side, own_settings, pair_row, run, table, write_jsonl
from workspace import api
from workspace.commands.opening import open_fates
from workspace.embedded.checks import NOTICE
from workspace.model import Record, silent
from workspace.stores import open_store
from workspace.sync.queue import rank_queue

RECORD_STATUS = {"entity": "record", "property": "status"}
SUGGESTED = {"entity": "suggestion", "question": "preference", "property": "value"}


def pairs(count):
    rows = [pair_row(f"Question q{n}x?", f"Yes, {n}.", f"No {n * 7}!", origin=f"part-{n % 2}") for n in range(count)]
    return write_jsonl("pairs.jsonl", rows)


def update(name):
    """As the server does every few answers."""
    rank_queue(*open_fates(name, None, silent))


def suggested(record):
    return next(suggestion["value"] for suggestion in record["suggestions"] if len(suggestion["value"]) == 1)


def begin(site, name, count, settled, task="pairs", share=0.5):
    """The lead confirms some records. Returns each item's right labels, and the settled items."""
    site.push(task, pairs(count), name=name, hidden_checks=share)
    right, lead = {item.id: item.labels for item in items(name)}, site.owner(name)
    done = lead.page(limit=settled)
    for record in done:
        lead.answer(record, right[record["external_id"]]).raise_for_status()
    update(name)
    return right, {record["external_id"] for record in done}


def find(person, *filters, **body):
    path = f"/me/datasets/{person.dataset_id}/records/search"
    body |= {"filters": {"and": filters}} if filters else {}
    reply = person.http.post(path, params={"limit": 200, "include": ["responses", "suggestions"]}, json=body)
    return [hit["record"] for hit in reply.raise_for_status().json()["items"]]


def ids(records):
    return [record["external_id"] for record in records]


def counts(person):
    base = f"/datasets/{person.dataset_id}"
    progress = person.http.get(f"{base}/progress").json()
    return [
        progress["pending"],
        progress["total"] - progress["completed"],
        person.http.get(f"/me{base}/metrics").json()["responses"]["pending"],
        person.http.get(f"/me{base}/outlook").json()["open"],
        person.search(offset=len(person.fetched), limit=1).json()["total"],
    ]


def test_checks_score_people_and_change_nothing_else(site, name):
    right, settled = begin(site, name, 200, 60)
    before = api.table(name).set_index("item_id").loc[list(settled)].drop(columns="risk")
    careful, stamper = site.annotators(name, 2)
    met, done = {careful: [], stamper: []}, set(settled)
    for _ in range(45):
        for person in (careful, stamper):
            record = person.next()
            assert not person.check_in()
            labels = right[record["external_id"]] if person is careful else {"preference": suggested(record)}
            person.answer(record, labels).raise_for_status()
            met[person] += [labels == right[record["external_id"]]] * (record["external_id"] in done)
            done.add(record["external_id"])  # the server may settle more items meanwhile
    people = {person["name"]: person for person in api.report(name)["people"]}
    for person, rights in met.items():
        figures = people[person.http.get("/me").json()["username"]]
        assert (figures["accuracy"]["of"], figures["submitted"]) == (len(rights), 45 - len(rights))
        assert figures["accuracy"]["rate"] == sum(rights) / len(rights)
    assert all(met[careful])
    assert not all(met[stamper])

    real = 60 + 90 - sum(map(len, met.values()))
    assert (api.status(name)[0].submitted, api.status(name)[0].completed) == (real, real)
    assert before.equals(api.table(name).set_index("item_id").loc[list(settled)].drop(columns="risk"))
    export = api.export(name, "out", format="argilla")
    assert export.votes == real
    assert sum(len(row["preference.responses"] or []) for row in table("out")) == real
    assert "## Checks" not in (export.path / ".argilla/settings.json").read_text()

    # Nor do they become votes when checks end, the overlap rises, or their records are deleted.
    site.push("pairs", name=name, hidden_checks=0, overlap=2)
    assert api.status(name)[0].completed == 0
    gone = [record["id"] for record in site.records(name) if record["external_id"] in settled]
    site.http.delete(f"/datasets/{careful.dataset_id}/records", params={"ids": ",".join(gone)}).raise_for_status()
    assert len(open_store(dataset(name)).responses()) == real


def test_nothing_that_an_annotator_can_fetch_tells_a_check_from_another_record(site, name):
    right, settled = begin(site, name, 120, 40)
    (person,) = site.annotators(name)
    assert find(person) == []
    page = person.page(limit=40)
    assert person.page(limit=40) == page == person.page(limit=40, sort=[{"scope": metadata("origin"), "order": "desc"}])
    checks = [record for record in page if record["external_id"] in settled]
    assert {suggested(record) == right[record["external_id"]]["preference"] for record in checks} == {True, False}

    def looks(record):
        (suggestion,) = record["suggestions"]
        times = {record["inserted_at"], record["updated_at"], suggestion["inserted_at"], suggestion["updated_at"]}
        said = suggestion["agent"], suggestion["score"], suggestion["type"], suggestion["id"][14]
        return record["status"], str(record["responses"]), *record["metadata"], len(times), *said

    assert len(set(map(looks, page))) == 1
    real = [record["inserted_at"] for record in page if record not in checks]
    assert real != sorted(real)
    for record in page[:12]:
        alone = person.http.get(f"/records/{record['id']}").json()
        assert (looks(alone), alone["suggestions"]) == (looks(record), record["suggestions"])
        assert person.http.get(f"/records/{record['id']}/suggestions").json()["items"] == record["suggestions"]

    # Outside the queue, filters and sorts go by what is shown.
    by_time = ids(sorted(page, key=lambda record: record["inserted_at"]))
    assert ids(find(person)) == ids(find(person, terms(RECORD_STATUS, "pending"))) == by_time
    for column in ("updated_at", "status"):
        assert ids(find(person, sort=[{"scope": {"entity": "record", "property": column}, "order": "asc"}])) == by_time
    answers = {"entity": "response", "question": "preference"}
    for hidden in (terms(RECORD_STATUS, "completed"), terms(MY_STATUS, "submitted"), terms(answers, "a", "b")):
        assert find(person, hidden) == []
    assert set(ids(find(person, terms(SUGGESTED, "a")))) == {r["external_id"] for r in page if suggested(r) == "a"}
    assert person.http.get(f"/datasets/{person.dataset_id}/users/progress").status_code == 403

    # A narrowed queue finds a check as it does any record, and deals none that does not belong there.
    prompts = {item.id: item.prompt for item in items(name)}
    for record in checks[:3]:
        words = prompts[record["external_id"]].split()[-1]
        assert person.page(query={"text": {"q": words}}) == [record]
    narrowed = person.page(limit=40, filters=[terms(SUGGESTED, "b"), terms(metadata("origin"), "part-1")])
    assert {(suggested(record), record["metadata"]["origin"]) for record in narrowed} == {("b", "part-1")}
    assert settled & set(ids(narrowed))


def test_every_count_moves_for_a_check_as_for_any_answer(site, name):
    right, settled = begin(site, name, 150, 30)
    (person,) = site.annotators(name)
    answered, before = [], counts(person)
    for _ in range(20):
        record = person.next()
        assert counts(person) == before
        person.answer(record, right[record["external_id"]]).raise_for_status()
        before = [count - 1 for count in before]
        answered.append(record)
    assert 0 < len(settled & set(ids(answered))) < 20
    assert {record["status"] for record in find(person, terms(MY_STATUS, "submitted"))} == {"completed"}
    for record in answered:
        person.http.delete(f"/records/{record['id']}/responses").raise_for_status()
        before = [count + 1 for count in before]
        assert counts(person) == before
    assert api.status(name)[0].completed == 30


def test_find_similar_offers_a_check_as_it_does_any_pending_record(site, name):
    right, settled = begin(site, name, 80, 30)
    vectors = [Record(key, vectors={"prompt-vector": [1.0, n] + [0.0] * 382}) for n, key in enumerate(right)]
    list(open_store(dataset(name)).write([vectors]))
    (person,) = site.annotators(name)
    page = person.page(limit=30)
    similar = person.page(limit=80, query={"vector": {"name": "prompt-vector", "record_id": page[0]["id"]}})
    assert all(record in similar for record in page[1:])
    assert set(ids(similar)) & settled == set(ids(page[1:])) & settled != set()


def test_the_queue_ends_with_every_record_answered_once(site, name):
    right, _ = begin(site, name, 40, 15)
    (person,) = site.annotators(name)
    while record := person.next():
        person.answer(record, right[record["external_id"]]).raise_for_status()
    assert (api.status(name)[0].submitted, api.status(name)[0].completed, counts(person)[0]) == (40, 40, 0)


def test_a_check_suggests_what_its_neighbours_do_and_the_text_of_the_side_that_it_suggests(site, name):
    _, settled = begin(site, name, 100, 30, own_settings("pairs", lambda settings: settings.update(rewrite=True)))
    by_id, (early, late) = {item.id: item for item in items(name)}, site.annotators(name, 2)
    checks = [record for record in early.page(limit=40) if record["external_id"] in settled]
    assert any(suggested(record) == other_side(by_id[record["external_id"]]) for record in checks)
    for record in checks:
        text = by_id[record["external_id"]].answers["ab".index(suggested(record))]
        assert {suggestion["value"] for suggestion in record["suggestions"]} == {suggested(record), text}
    api.audit(name, 100)
    page = late.page(limit=30)
    assert settled & set(ids(page))
    assert [record["suggestions"] for record in page] == [[]] * 30


def test_instruction_data_never_suggests_a_rejection(site, name):
    rows = [{"instruction": f"Question {n}?", "output": f"Answer {n}."} for n in range(90)]
    site.push("sft", write_jsonl("sft.jsonl", rows), name=name, hidden_checks=0.5)
    lead, (person,) = site.owner(name), site.annotators(name)
    done = lead.page(limit=20)
    for number, record in enumerate(done):
        lead.answer(record, {"verdict": ("accept", "reject")[number % 2]}).raise_for_status()
    update(name)
    page = person.page(limit=60)
    assert set(ids(done[1::2])) & set(ids(page))
    assert {s["value"] for record in page for s in record["suggestions"] if " " not in s["value"]} == {"accept"}


def test_the_guidelines_say_so_exactly_while_there_are_checks(site, name):
    def guidelines():
        return site.http.get(f"/datasets/{site.server.dataset_id(name)}").json()["guidelines"]

    site.push("pairs", pairs(12), name=name)
    site.http.patch(f"/datasets/{site.server.dataset_id(name)}", json={"guidelines": "Ours."}).raise_for_status()
    run("push", "pairs", "--name", name, "--no-vectors", "--hidden-checks", 0.05)
    assert guidelines() == f"Ours.\n\n{NOTICE}"
    (person,) = site.annotators(name)
    person.answer(person.next(), {"preference": "a"}).raise_for_status()
    assert "No item is settled yet" in api.report(name)["people"][0]["accuracy"]["note"]
    site.push(own_settings("pairs", lambda settings: settings["fields"][0].update(title="Task")), name=name)
    assert guidelines() == f"Ours.\n\n{NOTICE}"
    site.push(own_settings("pairs", lambda settings: settings.update(hidden_checks=0)), name=name)
    assert guidelines() == "Ours."


@pytest.mark.parametrize(
    ("options", "words"), [(["5"], "such as 0.05"), (["nan"], "such as 0.05"), (["0.05", "--remote"], "cannot deal")]
)
def test_a_share_that_cannot_work_is_refused(options, words, monkeypatch):
    monkeypatch.setattr("workspace.commands.push.configured_url", lambda: "http://unused.invalid")
    assert words in run("push", "pairs", pairs(3), "--hidden-checks", *options, code=2)
    assert api.status() == []
