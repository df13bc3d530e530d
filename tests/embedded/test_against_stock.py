"""Our engine, routes and bulk writer, beside stock Argilla on OpenSearch."""

import json
import random
import re

import argilla as rg
import pytest

from harness.annotator import MY_STATUS, metadata, terms
from tests.support import mix_file
from workspace import api

WORDS = ["red", "green", "Blue", "cat", "catalog", "dog", "river", "café", "42"]
VARYING = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}|\d{4}-\d\d-\d\dT[\d:.]+|person-\w+")


def fill(site, name):
    """The same seeded dataset on either server, answered by the owner and one other."""
    rng, client = random.Random(0), rg.Argilla(api_url=site.url, api_key=site.server.api_key)
    users = [client.me.id, client.users(next(iter(site.logins(1)))).id]
    settings = rg.Settings(
        fields=[rg.TextField("title"), rg.TextField("body")],
        questions=[
            rg.LabelQuestion("label", ["x", "y", "z"]),
            rg.RatingQuestion("stars", [1, 2, 3, 4]),
            rg.MultiLabelQuestion("tags", ["p", "q"]),
        ],
        metadata=[
            rg.TermsMetadataProperty("colour"),
            rg.IntegerMetadataProperty("size"),
            rg.FloatMetadataProperty("weight"),
        ],
    )
    dataset = rg.Dataset(name, workspace="default", settings=settings, client=client).create()

    def values():
        return {"label": rng.choice("xyz"), "stars": rng.randint(1, 4), "tags": rng.sample("pq", rng.randint(1, 2))}

    records = []
    for number in range(120):
        known = {
            "colour": rng.choice(["red", "7", ["red", "blue"]]),
            "size": rng.randint(-3, 12),
            "weight": rng.randint(0, 16) / 4,
        }
        statuses = {user: rng.choice(["submitted", "draft", "discarded"]) for user in users if rng.random() < 0.4}
        record = rg.Record(
            id=f"r{number:03}",
            fields={field: " ".join(rng.choices(WORDS, k=3)) + "." for field in ("title", "body")},
            metadata={key: value for key, value in known.items() if rng.random() < 0.8},
            suggestions=[
                rg.Suggestion(
                    q, v, score=[0.5] * len(v) if q == "tags" else rng.randint(1, 4) / 4, agent=rng.choice(["m1", "m2"])
                )
                for q, v in values().items()
                if rng.random() < 0.7
            ],
            responses=[
                rg.Response(q, v, user, status) for user, status in statuses.items() for q, v in values().items()
            ],
        )
        records.append(record)
    dataset.records.log(records)
    return str(dataset.id)


def random_query(rng):
    def between(scope, low, high):
        return {"type": "range", "scope": scope} | dict(rng.sample([("ge", low), ("le", high)], rng.randint(1, 2)))

    def suggestion(question, part):
        return {"entity": "suggestion", "question": question, "property": part}

    def response(question):
        return {"entity": "response", "question": question}

    filters = [
        terms(metadata("colour"), *rng.sample(["red", "blue", "7"], rng.randint(1, 2))),
        between(metadata("size"), rng.randint(-3, 4), rng.randint(4, 12)),
        between(metadata("weight"), rng.randint(0, 8) / 4, rng.randint(8, 16) / 4),
        terms(metadata("size"), rng.randint(0, 9), rng.randint(0, 9)),
        terms(suggestion("label", "value"), rng.choice("xyz")),
        terms(suggestion("tags", "value"), rng.choice("pq")),
        terms(suggestion("stars", "agent"), rng.choice(["m1", "m2"])),
        between(suggestion("label", "score"), 0.5, 0.75),
        between(suggestion("stars", "value"), 2, 3),
        terms(response("label"), *rng.sample("xyz", 2)),
        terms(response("tags"), rng.choice("pq")),
        between(response("stars"), 2, 3),
        terms(MY_STATUS, *rng.sample(["pending", "draft", "submitted", "discarded"], rng.randint(1, 2))),
        terms({"entity": "record", "property": "status"}, "completed"),
    ]
    sorts = [
        *map(metadata, ("colour", "size", "weight")),
        suggestion("label", "score"),
        suggestion("stars", "value"),
        response("stars"),
    ]
    forms = [
        "{}",
        "{} {}",
        '"{} {}"',
        "{} | {}",
        "{} -{}",
        "ca*",
        "{} + ({} | {})",
        "-{}",
        "{} | {} {}",
        "{} | -{}",
        "BLUE",
    ]
    last = {"entity": "record", "property": rng.choice(["external_id", "inserted_at"])}
    body = {
        "sort": [
            {"scope": scope, "order": rng.choice(["asc", "desc"])}
            for scope in [*rng.sample(sorts, rng.randint(0, 2)), last]
        ]
    }
    if chosen := rng.sample(filters, rng.randint(0, 2)):
        body["filters"] = {"and": chosen}
    if rng.random() < 0.6:
        body["query"] = {
            "text": {"q": rng.choice(forms).format(*rng.sample(WORDS, 3)), "field": rng.choice([None, "title", "body"])}
        }
    return body


def test_seeded_random_queries_get_the_same_answers(site, stock, name):
    ids = {server: fill(server, name) for server in (site, stock)}
    rng, matched = random.Random(1), 0
    for _ in range(300):
        body, prefix, offset = random_query(rng), rng.choice(["", "/me"]), rng.choice([0, 0, 7])
        ours, theirs = (
            server.http.post(
                f"{prefix}/datasets/{dataset}/records/search", params={"offset": offset, "limit": 15}, json=body
            )
            .raise_for_status()
            .json()
            for server, dataset in ids.items()
        )
        assert ours["total"] == theirs["total"], body
        assert [hit["record"]["external_id"] for hit in ours["items"]] == [
            hit["record"]["external_id"] for hit in theirs["items"]
        ], body
        matched += bool(ours["items"])
    assert matched > 200

    def whole_page(server, include):
        """Ids and times differ between the servers, so only their shapes are compared."""
        path = f"/me/datasets/{ids[server]}/records/search"
        page = server.http.post(path, params={"include": include, "limit": 200}, json={}).raise_for_status().json()
        text = json.dumps(page, sort_keys=True)
        text = re.sub(r'"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"', '"ID"', text)
        hits = json.loads(re.sub(r'"\d{4}-\d\d-\d\dT[\d:.]+"', '"TIME"', text))["items"]
        for hit in hits:
            hit["record"].get("suggestions", []).sort(key=json.dumps)
        return {hit["record"]["external_id"]: hit["record"] for hit in hits}

    for include in ([], ["responses", "suggestions", "vectors"]):
        assert whole_page(site, include) == whole_page(stock, include)

    def figures(server, dataset):
        properties = server.http.get(f"/me/datasets/{dataset}/metadata-properties").json()["items"]
        paths = [f"/datasets/{dataset}/users/progress"]
        paths += [f"/metadata-properties/{entry['id']}/metrics" for entry in properties]
        options = server.http.get(f"/datasets/{dataset}/records/search/suggestions/options").json()["items"]
        return [json.loads(VARYING.sub("", server.http.get(path).text)) for path in paths] + [
            sorted(o["agents"]) for o in options
        ]

    for ours, theirs in zip(*(figures(server, dataset) for server, dataset in ids.items()), strict=True):
        assert ours == theirs

    # Stock's /metrics also counts other people's answers to the records that one has answered, so use its own SQL.
    owner = stock.http.get(f"/datasets/{ids[stock]}/users/progress").json()["users"][0]
    mine = site.http.get(f"/me/datasets/{ids[site]}/metrics").json()["responses"]
    assert all(mine[status] == count + owner["pending"][status] for status, count in owner["completed"].items())


def test_our_routes_answer_as_the_stock_handlers_do(site, stock, name):
    def transcript(server, dataset):
        server.push("vision-mix", mix_file(3), name=dataset)
        (person,), (first, second, _) = server.annotators(dataset), server.records(dataset)
        replies = [
            person.answer(first, {"preference": "maybe"}),
            person.answer(first, {}),
            person.answer(first, {"other": "a"}, "draft"),
            person.answer(first, {"preference": "a"}, "unknown"),
            saved := person.answer(first, {"preference": "a"}, "draft"),
            person.answer(first, {"preference": "a"}),
            person.answer(second, {}, "discarded"),
        ]
        progress = [f"/datasets/{person.dataset_id}/progress", f"/me/datasets/{person.dataset_id}/metrics"]
        for body in (
            {"status": "submitted", "values": {"preference": {"value": "b"}}},
            {"status": "submitted", "values": {}},
            {"status": "draft", "values": {}},
        ):
            replies += [person.http.put(f"/responses/{saved.json()['id']}", json=body), *map(person.http.get, progress)]
        replies += [person.http.delete(f"/responses/{saved.json()['id']}"), *map(person.http.get, progress)]
        replies += [
            person.http.put(f"/responses/{saved.json()['id']}", json={"status": "draft"}),
            person.http.get(f"/datasets/{first['id']}/progress"),
        ]
        return [
            (reply.status_code, sorted(VARYING.sub("", reply.text).replace("{", ",").replace("}", ",").split(",")))
            for reply in replies
        ]

    assert transcript(site, name) == transcript(stock, f"{name}-stock")


@pytest.mark.parametrize("task", ["visit-bench", "arena"])
def test_the_bulk_writer_stores_what_stock_argilla_would(site, stock, name, task):
    def stored(server, dataset):
        api.push_sample(task, name=dataset, remote=server.remote, vectors=task == "visit-bench")
        identity = server.server.dataset_id(dataset)
        paths = [f"/datasets/{identity}{part}" for part in ("", "/fields", "/questions", "/vectors-settings")]
        parts = [server.http.get(path).json() for path in (*paths, f"/me/datasets/{identity}/metadata-properties")]
        records = server.records(dataset, ["suggestions", "responses", "vectors"])
        for record in records:
            record["fields"].pop("image", None)  # a link here, a preview there
            record["suggestions"].sort(key=lambda s: (s["agent"], s["value"]))
        return plain([parts[0] | {"name": "", "metadata": None}, parts[1:], records])

    def plain(value):
        if isinstance(value, dict):
            return {key: plain(entry) for key, entry in value.items()}
        return (
            list(map(plain, value))
            if isinstance(value, list)
            else VARYING.sub("", value)
            if isinstance(value, str)
            else value
        )

    assert stored(site, name) == stored(stock, f"{name}-stock")
