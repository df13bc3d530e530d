"""What only the remote store does. Tests that take `either` run against both stores."""

import itertools
import json
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from harness import servers
from harness.inputs import encoded, mix_row, mix_rows, scene, write_mix
from harness.stand_in import http_server
from tests.support import exported, items, mix_file, other_side, run, table
from workspace import api
from workspace.remote import client, store


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(store, "BATCH_RECORDS", 8)


@contextmanager
def in_front_of(stock, monkeypatch, fault):
    """A proxy to the stock server. `fault(request, body, forward)` answers in its place."""
    upstream = httpx.Client(base_url=stock.url, timeout=60)

    def respond(request, body):
        def forward():
            reply = upstream.request(request.command, request.path, content=body, headers=dict(request.headers))
            return reply.status_code, reply.content, {}

        return fault(request, body, forward)

    with http_server(respond) as url:
        monkeypatch.setenv("ARGILLA_API_URL", url)
        yield


def test_previews_are_small_and_the_export_has_the_originals(stock, name, home, monkeypatch):
    original = encoded(scene(0, 1024), quality=95)
    stock.push(
        "vision-mix", write_mix(Path("a.parquet"), [mix_row(original, "Q", "A.", "B.")]), name=name, vectors=True
    )
    (record,) = stock.records(name, ["vectors"])
    assert "data:image/jpeg;base64," in record["fields"]["prompt"]
    assert (len(record["fields"]["prompt"]) < len(original) / 4, len(record["vectors"])) == (True, 2)
    monkeypatch.delenv("ARGILLA_API_URL")  # the dataset remembers where it lives
    assert exported(name)[0][0]["image"]["bytes"] == original
    assert (api.status(name)[0].records, api.check(name).items, api.report(name)["rows"]["kept"]) == (1, 1, 1)
    assert not any(stock.server.api_key.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_key_is_not_sent_to_another_server(stock, name, monkeypatch):
    stock.push("vision-mix", mix_file(1), name=name)
    monkeypatch.setenv("ARGILLA_API_URL", f"http://127.0.0.1:{servers.free_port()}")
    assert f"lives on {stock.url}" in run("export", name, "out", code=2)


def test_429_500_and_silence_are_retried(stock, name, monkeypatch):
    faults = itertools.cycle(
        [(429, {}, {"Retry-After": 0}), "through", (500, {}, {}), "lost reply", "through", None, "through"]
    )

    def fault(request, body, forward):
        kind = next(faults)
        return forward() if kind == "through" else forward() and None if kind == "lost reply" else kind

    with in_front_of(stock, monkeypatch, fault):
        assert stock.push("vision-mix", mix_file(30), name=name).added == 30
        assert len(exported(name, subset="all")[0]) == len(stock.records(name)) == 30


def test_a_push_resumes_after_an_outage_and_sends_only_the_rest(stock, name, monkeypatch):
    sent, down = [], [True]

    def fault(request, body, forward):
        if down[0] and len(sent) >= 16:
            return 503, {}, {}
        if request.path.endswith("/bulk"):
            sent.extend(json.loads(body)["items"])
        return forward()

    with in_front_of(stock, monkeypatch, fault):
        assert "run the same command" in run(
            "push", "vision-mix", mix_file(40), "--name", name, "--remote", "--no-vectors", code=1
        )
        down[0] = False
        stock.push("vision-mix", "mix.parquet", name=name)
    assert len(stock.records(name)) == 40
    assert len(sent) <= 48


@pytest.mark.parametrize("status", [422, 500])
def test_one_bad_row_does_not_fail_its_batch(stock, name, monkeypatch, status):
    def fault(request, body, forward):
        return (status, {"detail": "No."}, {}) if b"Question 5:" in body else forward()

    with in_front_of(stock, monkeypatch, fault):
        result = stock.push("vision-mix", mix_file(10), name=name)
    assert (list(result.refused), len(stock.records(name))) == ([items(name)[5].id], 9)


def test_batches_are_sized_by_bytes(stock, name, monkeypatch):
    sizes = []
    monkeypatch.setattr(store, "BATCH_BYTES", 20_000)
    with in_front_of(stock, monkeypatch, lambda request, body, forward: sizes.append(len(body)) or forward()):
        stock.push("vision-mix", mix_file(12), name=name)
    assert 10_000 < max(sizes) < 20_100


def test_reading_is_right_while_people_answer(stock, name, monkeypatch):
    monkeypatch.setattr(store, "PAGE_SIZES", (5, 7))
    answering = []

    def fault(request, body, forward):
        if answering and "offset=" in request.path:
            person.answer(answering.pop(), {"preference": "tie"}).raise_for_status()
        return forward()

    with in_front_of(stock, monkeypatch, fault):
        stock.push("vision-mix", mix_file(30), name=name)
        (person,), records = stock.annotators(name), stock.records(name)
        for record in records[10:]:
            person.answer(record, {"preference": "both-bad"})
        answering += records[:10]
        votes = table(api.export(name, "out").path, "votes")
    assert sorted(vote["item_id"] for vote in votes if vote["value"] == "both-bad") == sorted(
        r["external_id"] for r in records[10:]
    )


def test_a_colleague_exports_by_giving_the_same_source(stock, name, tmp_path):
    stock.push("vision-mix", mix_file(6), name=name)
    last = items(name)[-1]
    stock.owner(name).answer(
        next(r for r in stock.records(name) if r["external_id"] == last.id), {"preference": other_side(last)}
    )
    before, theirs = stock.records(name), tmp_path / "colleague"
    with pytest.raises(api.InputError, match=r"1 answered record .* match no row"):
        api.export(name, "out", sources=[write_mix(Path("part.parquet"), mix_rows(3))], home=tmp_path / "hasty")
    assert exported(name, sources=["mix.parquet"], home=theirs) == exported(name)
    assert stock.push("vision-mix", "mix.parquet", name=name, home=theirs).added == 0
    assert stock.records(name) == before


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({}, "Set ARGILLA_API_URL"),
        ({"ARGILLA_API_URL": "http://127.0.0.1:1"}, "Set ARGILLA_API_KEY"),
        ({"ARGILLA_API_URL": "host", "ARGILLA_API_KEY": "k"}, "starts with https://"),
    ],
)
def test_missing_variables_are_named(environment, message, monkeypatch):
    for key, value in environment.items():
        monkeypatch.setenv(key, value)
    assert message in run("push", "vision-mix", mix_file(1), "--remote", code=2)
