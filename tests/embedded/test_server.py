import http.client
import json
import queue
import random
import socket
import stat
import subprocess
import sys
import uuid
from functools import reduce
from urllib.parse import urlsplit

import argilla as rg
import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import servers
from harness.annotator import Annotator, metadata, terms
from harness.stand_in import http_server
from tests.support import ROOT, items, mix_file, own_settings, run, run_apart
from workspace import api, limits
from workspace.embedded.connection import script
from workspace.embedded.selection import Queue, as_flags
from workspace.home import Home

A = {"preference": "a"}


@pytest.fixture
def mix(site, name):
    site.push("vision-mix", mix_file(12), name=name)
    return name


def test_defaults_are_closed(site):
    page = httpx.get(site.url + "/dataset/anything", headers={"Origin": "https://elsewhere.example"})
    assert "default-src 'self'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"].partition("script-src")[2].partition(";")[0]
    preflight = site.http.options(
        "/me", headers={"Origin": "https://elsewhere.example", "Access-Control-Request-Method": "GET"}
    )
    assert "access-control-allow-origin" not in {**page.headers, **preflight.headers}
    assert httpx.get(site.url + "/api/v1/me").status_code == 401
    assert httpx.post(site.url + "/api/v1/token", data={"username": "argilla", "password": "1234"}).status_code == 401
    assert stat.S_IMODE((site.home / "credentials.json").stat().st_mode) == 0o600
    assert list(json.loads((site.home / "credentials.json").read_bytes())) == ["username", "password", "api_key"]
    connections = servers.psutil.Process(site.server.process.pid).connections()
    assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}


def test_a_login_survives_a_restart_and_nothing_is_left_in_temp(home, tmp_path):
    api.push_sample(vectors=False)
    (temp := tmp_path / "temp").mkdir()
    with servers.ours(home, env={"TMPDIR": str(temp)}) as first:
        person = Annotator(first.url, first.dataset_id("visit-bench-sample"), "owner", Home().credentials.password)
        assert "already running" in run_apart("serve", "--port", "0").stderr
    with servers.ours(home, port=urlsplit(first.url).port):
        assert len(person.page()) == 8
    assert not list(temp.iterdir())


def test_a_taken_port_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in run("serve", "--port", taken.getsockname()[1], code=2)


def test_every_patch_replaces_something_and_argilla_sends_no_telemetry(home):
    script = """
from workspace.embedded.server import prepare
from workspace.home import Home
prepare(Home())
from argilla_server.settings import settings
from workspace.embedded.server import patches
patches.apply()
assert all(getattr(owner, name) is new for owner, name, new in patches.ATTRIBUTES)
assert not settings.enable_telemetry
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_image_urls_cannot_be_worked_out_from_the_image(site, mix):
    sha = items(mix)[0].pictures[0].sha
    url = site.records(mix)[0]["fields"]["prompt"].partition('src="')[2].partition('"')[0]
    image = httpx.get(site.url + url)
    assert (image.headers["content-type"], "immutable" in image.headers["cache-control"]) == ("image/jpeg", True)
    assert httpx.get(f"{site.url}/pictures/{sha}/{sha[:32]}").status_code == 404


def test_an_annotator_sees_no_other_answer_and_no_hidden_metadata(site, name):
    hidden = {"name": "secret", "title": "Secret", "column": "image_path", "visible": False}
    site.push(own_settings("vision-mix", lambda s: s["metadata"].append(hidden)), mix_file(3), name=name, overlap=2)
    first, second = site.annotators(name, 2)
    record = site.records(name)[0]
    theirs = first.answer(record, {"preference": "unusable"}).json()
    dataset = first.dataset_id
    secret = next(
        p for p in site.http.get(f"/me/datasets/{dataset}/metadata-properties").json()["items"] if p["name"] == "secret"
    )
    ids = {
        "dataset_id": dataset,
        "record_id": record["id"],
        "metadata_property_id": secret["id"],
        "user_id": theirs["user_id"],
    }
    ids["workspace_id"] = site.http.get(f"/datasets/{dataset}").json()["workspace_id"]
    paths = [path for path, methods in site.http.get("/openapi.json").json()["paths"].items() if "get" in methods]
    replies = [
        second.http.get(path.format_map(ids | {"job_id": "1", "provider": "x"}), params={"include": "responses"})
        for path in paths
    ]
    replies += [second.search(), second.http.post(f"/datasets/{dataset}/records/search?include=responses", json={})]
    assert sum(reply.is_success for reply in replies) > 12
    for reply in replies:
        assert theirs["id"] not in reply.text
        assert "0.jpg" not in reply.text
    assert second.search(filters=[terms(metadata("secret"), "0.jpg")]).status_code == 403
    assert second.search(sort=[{"scope": metadata("secret"), "order": "asc"}]).status_code == 403
    assert second.page(filters=[terms({"entity": "response", "question": "preference"}, "unusable")]) == []
    assert second.http.put(f"/responses/{theirs['id']}", json={"status": "discarded"}).status_code == 403
    assert site.http.get(f"/records/{record['id']}").json()["metadata"]["secret"] == "0.jpg"


def test_disabling_ends_access_at_once_and_nothing_deletes_the_answers(site, mix):
    ((username, password),) = site.logins(1).items()
    person = Annotator(site.url, site.server.dataset_id(mix), username, password)
    me = person.http.get("/me").json()
    person.answer(person.page()[0], A).raise_for_status()
    run("users", "disable", username)
    assert person.search().status_code == 401
    assert site.http.get("/me", headers={"X-Argilla-Api-Key": me["api_key"]}).status_code == 401
    assert site.http.post("/token", data={"username": username, "password": password}).status_code == 401
    assert site.http.delete(f"/users/{me['id']}").status_code == 409
    assert f"{username} annotator disabled 1" in " ".join(run("users", "list").split())

    renewed = Annotator(site.url, person.dataset_id, username, api.reset_users(username)[username])
    assert (person.search().status_code, len(renewed.page(limit=50))) == (401, 11)


def test_users_are_added_all_or_none():
    assert "owner is taken" in run("users", "add", "first", "owner", code=2)
    assert [account.username for account in api.list_users()] == ["owner"]
    before = Home().credentials.password
    assert api.reset_users("owner")["owner"] == Home().credentials.password != before


def test_failed_sign_ins_are_slowed(site):
    ((username, password),) = site.logins(1).items()
    attempts = [
        site.http.post("/token", data={"username": username, "password": p}) for p in ["wrong"] * 5 + [password]
    ]
    assert [attempt.status_code for attempt in attempts] == [401] * 5 + [429]
    assert int(attempts[-1].headers["Retry-After"]) >= 1


@pytest.mark.parametrize(("size", "signed_in", "status"), [(limits.REQUEST_BYTES + 1, True, 413), (10**6, False, 401)])
def test_a_large_request_is_refused_before_it_is_read(site, size, signed_in, status):
    connection = http.client.HTTPConnection(urlsplit(site.url).netloc, timeout=20)
    connection.request(
        "POST",
        "/api/v1/datasets",
        headers={"Content-Length": str(size), "X-Argilla-Api-Key": site.server.api_key * signed_in},
    )
    assert connection.getresponse().status == status


def test_hub_jobs_point_to_our_commands(site, mix):
    reply = site.http.post(f"/datasets/{site.server.dataset_id(mix)}/export", json={"name": "a/b", "token": "x"})
    assert (reply.status_code, "workspace export" in reply.text) == (422, True)
    assert site.http.get("/jobs/1").status_code == 404


def test_changing_the_overlap_recounts_at_once(site, mix):
    (person,) = site.annotators(mix)
    person.answer(person.page()[0], A).raise_for_status()
    path = f"/datasets/{person.dataset_id}"
    for overlap, completed in ((2, 0), (1, 1)):
        site.http.patch(
            path, json={"distribution": {"strategy": "overlap", "min_submitted": overlap}}
        ).raise_for_status()
        assert site.http.get(f"{path}/progress").json()["completed"] == completed


def test_webhooks_are_sent_without_redis(site, mix):
    received = queue.Queue()
    with http_server(lambda request, body: received.put(json.loads(body)) or (200, {}, {})) as url:
        hook = site.http.post("/webhooks", json={"url": url, "events": ["response.created", "record.completed"]}).json()
        try:
            (person,) = site.annotators(mix)
            person.answer(person.page()[0], A).raise_for_status()
            assert {received.get(timeout=20)["type"] for _ in range(2)} == {"response.created", "record.completed"}
        finally:
            site.http.delete(f"/webhooks/{hook['id']}")


def test_the_stock_sdk_works_and_find_similar_is_exact(site, name):
    client = rg.Argilla(api_url=site.url, api_key=site.server.api_key)
    settings = rg.Settings(
        fields=[rg.TextField("text")],
        questions=[rg.TextQuestion("note")],
        vectors=[rg.VectorField("v", 8)],
        allow_extra_metadata=True,
    )
    dataset = rg.Dataset(name, workspace="default", settings=settings, client=client).create()
    vectors = np.random.default_rng(0).normal(size=(40, 8))
    dataset.records.log(
        [
            rg.Record(id=str(n), fields={"text": f"word{n % 2}"}, metadata={"n": n}, vectors={"v": v.tolist()})
            for n, v in enumerate(vectors)
        ]
    )

    def similar(**query):
        hits = dataset.records(query=rg.Query(similar=rg.Similar("v", vectors[0].tolist()), **query), limit=5)
        return [int(record.id) for record, _ in hits]

    order = np.argsort(-(vectors @ vectors[0]) / np.linalg.norm(vectors, axis=1)).tolist()
    assert similar() == order[:5]
    assert similar(query="word1") == [n for n in order if n % 2][:5]
    dataset.settings.metadata.add(rg.IntegerMetadataProperty("n"))
    dataset.update()
    assert similar(filter=rg.Filter(("metadata.n", ">=", 20))) == [n for n in order if n >= 20][:5]

    dataset.records.log(
        [rg.Record(id=str(order[-1]), fields={"text": "changed"}, vectors={"v": (2 * vectors[0]).tolist()})]
    )
    dataset.records.delete([record for record in dataset.records if record.id == "0"])
    assert similar()[:2] == [order[-1], order[1]]
    assert [record.id for record in dataset.records("changed")] == [str(order[-1])]
    dataset.delete()
    assert site.http.get(f"/datasets/{dataset.id}").status_code == 404


def test_an_answer_to_an_unknown_record_is_not_found(site, mix):
    assert site.annotators(mix)[0].answer({"id": str(uuid.uuid4())}, A).status_code == 404


def test_the_answer_given_last_stands_in_whatever_order_and_however_often_they_arrive(site, mix):
    (person,) = site.annotators(mix)
    rng, labels = random.Random(0), ["a", "b", "tie", "both-bad"]
    start = int(person.http.get("/me").headers["x-workspace-time"]) - 60_000
    for record in person.page():
        path, latest = f"/records/{record['id']}/responses", 0
        for second in rng.choices(range(len(labels)), k=6):
            body = {"status": "submitted", "values": {"preference": {"value": labels[second]}}}
            reply = person.http.post(path, json=body, headers={"X-Workspace-Given-At": str(start + 1000 * second)})
            assert reply.status_code == (201 if second >= latest else 409)
            latest = max(latest, second)
        assert person.http.delete(path, headers={"X-Workspace-Given-At": str(start - 1)}).status_code == 409
        (stored,) = person.http.get(f"/records/{record['id']}").json()["responses"]
        assert stored["values"] == {"preference": {"value": labels[latest]}}


def test_taking_back_removes_only_ones_own_answer_and_a_page_acts_only_for_its_own_person(site, name):
    site.push("vision-mix", mix_file(1), name=name, overlap=2)
    first, second = site.annotators(name, 2)
    (record,) = first.page()
    theirs = first.answer(record, A).json()
    second.answer(record, A).raise_for_status()
    path = f"/records/{record['id']}/responses"
    assert second.http.delete(path, headers={"X-Workspace-User": theirs["user_id"]}).status_code == 412
    assert [second.http.delete(path).status_code for _ in range(2)] == [204, 204]
    (after,) = site.records(name)
    assert (after["status"], [response["id"] for response in after["responses"]]) == ("pending", [theirs["id"]])


def test_only_members_can_ask_about_a_queue(site, mix):
    ((username, password),) = api.add_users(f"outsider-{mix}", workspace="elsewhere").items()
    outsider = Annotator(site.url, site.server.dataset_id(mix), username, password)
    path, screen = f"/me/datasets/{outsider.dataset_id}", {"on_screen": [], "waiting": [], "moved_on": True}
    assert outsider.http.put(f"{path}/screen", json=screen).status_code == 403
    assert outsider.http.get(f"{path}/outlook").status_code == 403


def test_a_new_home_has_the_tables_that_argillas_own_migrations_make():
    made = subprocess.run([sys.executable, "-m", "harness.argilla_tables"], cwd=ROOT, capture_output=True, text=True)
    assert made.stdout == script("argilla_tables.sql"), made.stderr


def test_a_repeated_search_filter_or_sort_shows_every_edit_since(site, mix):
    (person,), owner = site.annotators(mix), site.http
    first, second, *_ = site.records(mix)
    suggested = {"entity": "suggestion", "question": "preference", "property": "value"}

    def found(**view):
        return {record["id"] for record in person.page(limit=50, **view)}

    def views():
        by_origin = person.page(sort=[{"scope": metadata("origin"), "order": "desc"}])
        words, origin = {"text": {"q": "zebroid"}}, terms(metadata("origin"), "zz")
        return found(query=words), found(filters=[origin]), found(filters=[terms(suggested, "tie")]), by_origin[0]["id"]

    assert views()[:3] == (set(), set(), set())
    owner.patch(f"/records/{first['id']}", json={"fields": first["fields"] | {"prompt": "zebroid"}}).raise_for_status()
    assert views()[0] == {first["id"]}
    owner.patch(f"/records/{second['id']}", json={"metadata": {"origin": "zz"}}).raise_for_status()
    assert views()[1::2] == ({second["id"]}, second["id"])
    tie = {"question_id": first["suggestions"][0]["question_id"], "value": "tie"}
    owner.put(f"/records/{first['id']}/suggestions", json=tie).raise_for_status()
    assert views()[2] == {first["id"]}
    owner.delete(f"/records/{first['id']}").raise_for_status()
    assert (views()[:3], len(found())) == ((set(), {second["id"]}, set()), 11)


KEYS = st.lists(st.integers(1, 30), max_size=20).map(lambda keys: np.array(keys, np.int64))


@given(st.permutations(range(1, 21)), st.lists(KEYS, max_size=3), KEYS, st.booleans(), KEYS, st.integers(0, 25))
def test_a_queue_is_its_order_less_what_is_left_out(order, left_out, found, inversely, asked, count):
    line = reduce(Queue.without, left_out, Queue.of(np.array(order))).narrowed(as_flags(found), inversely)
    plain = [key for key in order if (key in found) != inversely and not any(key in keys for keys in left_out)]
    assert (len(line), line.whole().tolist(), line.first(count).tolist()) == (len(plain), plain, plain[:count])
    assert line.holding(asked).tolist() == [key for key in asked if key in plain]
