"""Who gets what from /lead, and that every kind of data can be shown there."""

import httpx
import pytest

from harness.annotator import Annotator
from tests.support import answer, items, pair_row, write_jsonl
from workspace import api, sample

VIEWS = ("overview", "cut", "rows", "topics", "people")
ACTIONS = ("override", "undo", "audit", "review", "exclude", "include")


def client(site, login=None, role="annotator", workspace="default", name=""):
    login = login or api.add_users(f"{role}-of-{workspace}-{name}", role=role, workspace=workspace).popitem()
    headers = Annotator(site.url, "", *login).http.headers
    return httpx.Client(base_url=f"{site.url}/lead/data/", headers=headers, timeout=60), login[0]


@pytest.fixture
def lead(site):
    return httpx.Client(base_url=f"{site.url}/lead/data/", headers=site.http.headers, timeout=60)


def test_only_owners_and_the_workspaces_admins_get_anything(site, lead, name):
    site.push("pairs", write_jsonl("a.jsonl", [pair_row("A secret prompt?")]), name=name)
    (item,) = items(name)
    body = {"decision": "drop", "items": [item.id], "size": 1, "who": "owner", "number": 1}
    annotator, annotators_name = client(site, name=name)
    stranger, strangers_name = client(site, role="admin", workspace="elsewhere", name=name)
    signed_out = httpx.Client(base_url=f"{site.url}/lead/data/")
    for outsider, status in ((signed_out, 401), (annotator, 403), (stranger, 404)):
        replies = [outsider.get(f"{name}/{view}", params={"item": item.id}) for view in (*VIEWS, "row")]
        replies += [outsider.post(f"{name}/{action}", json=body) for action in ACTIONS]
        assert {reply.status_code for reply in replies} == {status}
        listing = outsider.get(f"{site.url}/lead/data").text + outsider.get(f"{site.url}/lead").text
        assert name not in listing
    assert api.table(name)["kept"].all()

    admin, _ = client(site, role="admin", name=name)
    assert "A secret prompt?" in admin.get(f"{name}/rows").json()["html"]
    assert admin.post(f"{name}/override", json=body).status_code == 200
    for who, status in ((strangers_name, 403), ("owner", 403), (annotators_name, 200)):
        assert admin.post(f"{name}/exclude", json={"who": who}).status_code == status
    api.disable_users(f"admin-of-default-{name}")
    assert admin.get(f"{name}/rows").status_code == 401


@pytest.mark.parametrize("task", [*sample.TASKS, "sft"])
def test_every_view_and_row_of_every_task_is_shown(site, lead, name, task):
    if task == "sft":
        rows = [{"instruction": "Say hello.", "output": "Hello."}, {"instruction": None, "output": None}]
        site.push(task, write_jsonl("a.jsonl", rows), name=name)
    else:
        api.push_sample(task, name=name, vectors=False)
    first = items(name)[0]
    answer(name, [(first.id, 0, first.labels)])
    shown = {view: lead.get(f"{name}/{view}").raise_for_status().json()["html"] for view in VIEWS}
    assert all(html.strip() for html in shown.values())
    assert shown["rows"].count("<article") == len(items(name)) + (task == "sft")
    for item in items(name):
        assert item.id in lead.get(f"{name}/row", params={"item": item.id}).raise_for_status().json()["html"]


def test_a_request_that_makes_no_sense_is_refused_with_its_cause(site, lead, name):
    site.push("pairs", write_jsonl("a.jsonl", [pair_row("Why?")]), name=name)
    for path, cause in [("cut?keep=-1", "--keep"), ("cut?balance=x", "no groups"), ("rows?page=x", "page")]:
        reply = lead.get(f"{name}/{path}")
        assert (reply.status_code, cause in reply.json()["message"]) == (400, True)
    for query, cause in [("where=x", "not a condition"), ("text=(", "Cannot search"), ("fate=x", "not a fate")]:
        assert cause in lead.get(f"{name}/rows?{query}").json()["html"]
    assert lead.post(f"{name}/override", content="[").status_code == 400
    assert lead.post(f"{name}/override", json={"decision": "drop"}).status_code == 400
    assert lead.get(f"{name}/nothing").status_code == 404
