import json
import os
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pandas as pd
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat.completion_create_params import CompletionCreateParamsBase

from harness import servers
from harness.inputs import encoded, mix_row, scene, write_mix
from harness.stand_in import http_server
from tests.support import answer, dataset, exported, items, ratings, reasons, run, visit_rows, write_csv
from workspace import api
from workspace.commands.opening import open_fates
from workspace.enrich import judge_model
from workspace.enrich.budget import FAR_ABOVE, Budget, Plan, Usage
from workspace.judging import opinions
from workspace.model import silent
from workspace.signals.stored import read_audit

KEY = "key-that-must-stay-secret"


def completion(content=None, finish_reason="stop", tokens=None, **message):
    message = {"role": "assistant", "content": json.dumps(content) if isinstance(content, dict) else content} | message
    return (
        200,
        {
            "id": "1",
            "object": "chat.completion",
            "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
            "usage": tokens and {"prompt_tokens": tokens},
        },
        {},
    )


def shown(request):
    return json.loads(request["messages"][1]["content"][-1]["text"])


def prefers_truth(request, tokens=None):
    preference = "a" if shown(request)["answer-a"] == "True." else "b"
    return completion({"reasoning": "", "preference": preference}, tokens=tokens)


def error(status, message, code=None):
    return status, {"error": {"message": message, "code": code}}, {"retry-after-ms": 1}


def suggest(**options):
    return api.suggest("mix", "judge", **{"confirm": lambda plan: True} | options)


@pytest.fixture
def model(monkeypatch):
    @contextmanager
    def serving(reply):
        requests = []
        with http_server(lambda _, body: requests.append(json.loads(body)) or reply(requests[-1])) as url:
            monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
            monkeypatch.setenv("OPENAI_API_KEY", KEY)
            yield requests

    return serving


def push_pairs(name, *prompts):
    rows = [
        mix_row(encoded(scene(n)), p, *("True.", "False.")[:: -1 if p == "Wrong" else 1]) for n, p in enumerate(prompts)
    ]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), name=name, vectors=False)


def test_it_says_what_would_leave_and_asks_first(model):
    push_pairs("mix", "<image>\nOne", "Two", "Mail ann.lee@gmail.com", "Three")
    with model(prefers_truth) as requests:
        printed = run("suggest", "mix", "--model", "judge", "--limit", 3, input="n\n")
        assert os.environ["OPENAI_BASE_URL"] in printed
        assert "6 requests, about" in printed
        assert "--yes" in run("suggest", "mix", "--model", "judge", code=2)
        assert requests == []
        assert "1 item with personal data" in run("suggest", "mix", "--model", "judge", input="y\n")
    assert (len(requests), "ann.lee" in str(requests)) == (6, False)
    assert "<image>" not in str(requests)
    assert set(requests[0]) <= set(CompletionCreateParamsBase.__annotations__)
    system, user = requests[0]["messages"]
    assert "True to the image" in system["content"]
    assert user["content"][0]["image_url"]["url"].startswith("data:image/jpeg;base64,")
    form = requests[0]["response_format"]["json_schema"]
    assert (form["strict"], form["schema"]["additionalProperties"], form["schema"]["required"]) == (
        True,
        False,
        ["reasoning", "preference"],
    )


def test_only_a_verdict_that_holds_in_both_orders_is_a_suggestion(model, site, name):
    push_pairs(name, "Right", "Flips", "Refuses", "Rambles", "Invents", "Too long", "Wrong")
    replies = {
        "Flips": completion({"preference": "a"}),
        "Refuses": completion(refusal="I cannot."),
        "Rambles": completion("I think that a is better."),
        "Invents": completion({"preference": "c"}),
        "Too long": (400, {"error": {"message": "Too long"}}, {}),
    }
    with model(lambda request: replies.get(shown(request)["prompt"]) or prefers_truth(request)):
        result = api.suggest(name, "judge@2", confirm=lambda plan: True)
    assert (result.items, result.disagreements) == (
        {"suggested": 2, "flipped": 1, "refused": 1, "unparsable": 2, "rejected": 1},
        1,
    )
    assert [record["suggestions"][0]["agent"] for record in site.records(name)] == [
        "judge-2",
        *["GPT-4V"] * 5,
        "judge-2",
    ]
    assert site.annotators(name)[0].page()[0]["external_id"] == items(name)[-1].id
    assert {row["review"] for row in exported(name, subset="all")[0]} == {"unreviewed"}


def test_an_audit_stays_blind_and_the_report_scores_the_model(model, site, name):
    push_pairs(name, *map(str, range(9)), "Wrong")
    api.audit(name, 4)
    answer(name, [(item.id, 0, item.labels) for item in items(name)])
    with model(prefers_truth):
        api.suggest(name, "judge", confirm=lambda plan: True)
    assert sum(not record["suggestions"] for record in site.records(name)) == 4
    assert api.report(name)["models_agree_with_people"]["judge"]["rate"] == 0.9


def prompts_in(requests):
    return list(dict.fromkeys(shown(request)["prompt"] for request in requests))


def test_a_limit_takes_the_audit_and_then_the_items_nearest_the_cut(model):
    rows = [mix_row(encoded(scene(n)), str(n), "True.", "False.") for n in range(40)]
    api.push("vision-mix", write_mix(Path("a.parquet"), rows), name="mix", vectors=False)
    prompts = {item.id: item.prompt for item in items("mix")}
    api.add_signals("mix", pd.DataFrame({"item_id": prompts.keys(), "margin": range(40, 0, -1)}), on="item_id")
    api.audit("mix", 6)
    drawn = {prompts[item_id] for item_id in read_audit(dataset("mix"))}
    with model(prefers_truth) as requests:
        suggest(limit=10, keep=0.5, concurrency=1)
        asked = prompts_in(requests)
        assert (set(asked[:6]), len(asked)) == (drawn, 10)
        assert all(abs(int(prompt) - 19.5) < 5 for prompt in asked[6:])
        assert suggest(limit=10, confirm=lambda plan: False).plan.requests == 0
        assert suggest(limit=12).plan.requests == 4

        # An audit item stands for unread ones, so it must not be ranked by a verdict that they lack.
        table, far = api.table("mix"), [int(prompt) for prompt in drawn if int(prompt) < 10 or int(prompt) > 35]
        as_if_unread = opinions.verdicts_as_if_unaudited(dataset("mix"))
        assert {(table["judge-verdict"][position], as_if_unread[position]) for position in far} == {("agrees", None)}
        suggest()
        assert set(opinions.verdicts_as_if_unaudited(dataset("mix")).to_list()) == {"agrees"}


def test_a_verdict_is_a_signal_and_only_the_lead_sees_the_reasoning(model, site, name):
    def reasoned(request):
        preference = "a" if shown(request)["answer-a"] == "True." or shown(request)["prompt"] == "Flips" else "b"
        return completion({"reasoning": f"<i>Because</i> of {shown(request)['prompt']}.", "preference": preference})

    push_pairs(name, "Right", "Flips", "Wrong")
    with model(reasoned):
        api.suggest(name, "judge", confirm=lambda plan: True)
    table, wrong = api.table(name), items(name)[-1]
    assert list(table["judge-verdict"]) == ["agrees", "unsure", "disagrees"]
    assert (table.risk.is_monotonic_increasing, table.risk.is_unique) == (True, True)
    assert table["judge-reasoning"][2] == "<i>Because</i> of Wrong."
    assert [row["item_id"] for row in exported(name, where="judge-verdict=disagrees")[0]] == [wrong.id]
    assert open_fates(name, None, silent)[0].forecast.causes[2] == "the model that was asked disagrees"

    escaped = "&lt;i&gt;Because&lt;/i&gt; of Wrong."
    api.report(name, "page.html")
    assert escaped in Path("page.html").read_text()
    answer(name, [(wrong.id, person, {"preference": label}) for person, label in enumerate("ab")])
    api.review(name)
    assert "of Wrong." in str(site.records(f"{name}-review"))
    assert "<i>" not in str(site.records(f"{name}-review"))
    assert "Because" not in str(site.records(name)) + str(exported(name, format="argilla"))


def test_it_resumes_without_paying_twice_and_never_keeps_the_key(model, home, monkeypatch):
    push_pairs("mix", *"abcdef")
    monkeypatch.setattr(judge_model, "RETRIES", 1)
    script = iter([(429, {}, {"retry-after-ms": 1}), *[None] * 5, (401, {"error": {"message": f"Bad key {KEY}"}}, {})])
    paid = []

    def reply(request):
        return next(script, None) or paid.append(json.dumps(request)) or prefers_truth(request)

    with model(reply):
        printed = run("suggest", "mix", "--model", "judge", "--yes", "--concurrency", 1, code=2)
        assert "6 suggested" in run("suggest", "mix", "--model", "judge", "--yes")
        assert "6 suggested" in run("suggest", "mix", "--model", "judge")
    assert len(paid) == len(set(paid)) == 12
    assert KEY not in printed
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (completion("", "length"), "cut-off", "--max-tokens"),
        (completion('{"reasoning": "The first', "length"), "cut-off", "--max-tokens"),
        (completion(None), "unparsable", "structured output"),
        (error(200, f"Provider is busy for {KEY}"), "failed", "Provider is busy for [key]"),
        ((200, {"choices": [{"error": {"message": "Upstream died"}}]}, {}), "failed", "Upstream died"),
        ((413, b"<html>Request Entity Too Large</html>", {}), "too-large", "HTTP 413"),
        (error(500, "Cannot decode the image"), "failed", "Cannot decode the image"),
    ],
)
def test_an_item_without_an_answer_stops_nothing_and_is_asked_again(model, reply, kind, cause):
    push_pairs("mix", "Hard", "One", "Two")
    faults = {"Hard": reply}
    with model(lambda request: faults.get(shown(request)["prompt"]) or prefers_truth(request)) as requests:
        printed = run("suggest", "mix", "--model", "judge", "--yes")
        assert all(words in printed for words in (f"2 suggested, 1 {kind}", cause)), printed
        faults.clear()
        requests.clear()
        assert suggest().items == {"suggested": 3}
    assert [shown(request)["prompt"] for request in requests] == ["Hard", "Hard"]


def test_of_the_replies_that_the_first_release_saved_only_answers_are_kept(model, home):
    push_pairs("mix", "Answered", "Refused", "Empty", "Error body")
    with model(prefers_truth) as requests:
        suggest(concurrency=1)
        old = [{"content": '{"preference": "tie"}'}, {"refused": True}, {"content": ""}, {"content": None}]
        entries = []
        for number, request in enumerate(requests):
            # The key, as that release worked it out.
            prompt = {
                "instructions": request["messages"][0]["content"].rpartition("\n\n")[0].replace("[image]", "<image>"),
                "text": request["messages"][1]["content"][-1]["text"],
                "images": [items("mix")[number // 2].pictures[0].sha],
                "answer": {"preference": ["a", "b", "tie", "both-bad", "unusable"]},
            }
            asked = json.dumps([[os.environ["OPENAI_BASE_URL"], "judge"], prompt], separators=",:", ensure_ascii=False)
            entries.append((xxhash.xxh3_128_hexdigest(asked.encode()), json.dumps(old[number // 2]).encode()))
        with closing(sqlite3.connect(home / "caches" / "replies.db")) as db, db:
            db.execute("DELETE FROM entries")
            db.executemany("INSERT INTO entries VALUES (?, ?)", entries)
        requests.clear()
        assert suggest().items == {"suggested": 3, "refused": 1}
    assert sorted(shown(request)["prompt"] for request in requests) == ["Empty"] * 2 + ["Error body"] * 2


def test_a_model_with_a_short_context_is_asked_without_the_cap(model):
    def four_thousand_tokens(request):
        if request.get("max_completion_tokens", 0) + 1500 > 4096:
            return error(400, "This model's maximum context length is 4096 tokens.")
        return prefers_truth(request)

    push_pairs("mix", *"abcdef")
    with model(four_thousand_tokens) as requests:
        assert suggest(max_tokens=3000).items == {"too-large": 6}
        assert suggest(max_tokens=500, limit=1).items == {"suggested": 1}
        assert suggest().items == {"suggested": 6}
    caps = [request.get("max_completion_tokens") for request in requests]
    assert caps == [3000] * 6 + [500] * 2 + [4096] + [None] * 10


@pytest.mark.parametrize("status", [429, 402, 200])
def test_an_account_without_credit_is_asked_once_and_told_of_billing(model, status):
    push_pairs("mix", *"abc")
    with model(lambda request: error(status, "You exceeded your current quota.", "insufficient_quota")) as requests:
        assert "billing" in run("suggest", "mix", "--model", "judge", "--yes", code=2)
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("reply", "message", "most"),
    [
        (error(400, "No images, please"), "rejects these requests.*No images, please", 10),
        (error(200, "Overloaded"), "keeps failing.*Overloaded", 5),
        (completion("", "length"), "no answer for 20 items.*--max-tokens", 21),
        ((200, b"<html>Sign in</html>", {}), "does not answer as an OpenAI-compatible server", 1),
    ],
)
def test_a_run_that_cannot_succeed_stops_early(model, reply, message, most):
    push_pairs("mix", *map(str, range(30)))
    with model(lambda request: reply) as requests, pytest.raises(api.WorkspaceError, match=message):
        suggest(concurrency=1)
    assert len(requests) <= most


def test_it_asks_again_when_images_cost_far_more_than_estimated(model):
    push_pairs("mix", *map(str, range(10)))
    with model(lambda request: prefers_truth(request, tokens=26_000)) as requests:
        printed = run("suggest", "mix", "--model", "judge", "--concurrency", 8, input="y\nn\n")
        assert (len(requests), "1 suggested" in printed, "The rest was not sent" in printed) == (2, True, True)
        plans = []
        assert suggest(confirm=lambda plan: plans.append(plan) or True).items == {"suggested": 10}
    (plan,) = plans
    assert (plan.requests, plan.tokens) == (18, 18 * 26_000)
    assert "Still to send: 18 requests, about 468,000 input tokens" in printed


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 30_000)), min_size=1, max_size=30))
def test_no_request_is_sent_once_the_run_has_cost_far_more_than_was_agreed(costs):
    prompts = [judge_model.Prompt("Judge.", "Text.", ("sha",) * images) for images, _ in costs]
    budget = Budget(Plan("here", "judge"), Usage())
    for prompt in prompts:
        budget.expect([prompt], [prompt])
    agreed, spent = budget.plan.tokens, 0
    for prompt, (_, tokens) in zip(prompts, costs, strict=True):
        assert spent <= FAR_ABOVE * agreed
        budget.settle([prompt], [prompt], [tokens])
        spent += tokens
        if revised := budget.revised():
            agreed = spent + revised.tokens


def test_a_prediction_is_written_only_where_there_is_none_and_needs_a_person(model, site, name):
    rows = [row | {"gpt4_prediction": "" if number else "The source's."} for number, row in enumerate(visit_rows(4))]
    site.push("visit-bench", write_csv("rows.csv", rows), name=name)
    with model(lambda request: completion(ratings() | {"gpt4-prediction": f"By {request['model']}."})):
        for judge in ("first", "second"):
            api.suggest(name, judge, confirm=lambda plan: True)
    texts = [[s["value"] for s in record["suggestions"] if s["value"].endswith(".")] for record in site.records(name)]
    assert texts == [["The source's."], *[["By first."]] * 3]
    _, good, bad, _ = items(name)
    answer(name, [(good.id, 0, ratings(text="By first.")), (bad.id, 0, ratings(correct=False, text="By first."))])
    kept, dropped = exported(name)
    assert ([row["gpt4_prediction"] for row in kept], reasons(dropped)) == (
        ["The source's.", "By first."],
        {"empty-answer": 2},
    )


def test_against_a_real_server(monkeypatch):
    if not (command := os.environ.get("OPENAI_SERVER_COMMAND")):
        pytest.skip("set OPENAI_SERVER_COMMAND to a command, such as llama-server's, that takes --port")
    port = servers.free_port()
    server = subprocess.Popen([*command.split(), "--port", str(port)])
    try:
        servers.wait_until(lambda: httpx.get(f"http://127.0.0.1:{port}/health").is_success, server)
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        for task in os.environ.get("OPENAI_SERVER_TASKS", "visit-bench vision-mix arena").split():
            api.push_sample(task, vectors=False)
            result = api.suggest(
                f"{task}-sample",
                os.environ.get("OPENAI_SERVER_MODEL", "local"),
                limit=2,
                concurrency=1,
                confirm=lambda plan: True,
            )
            print(task, result.items)
            assert (result.items.total(), result.items["rejected"]) == (2, 0)
            again = api.suggest(f"{task}-sample", result.plan.model, limit=2, confirm=lambda plan: False)
            assert bool(again.plan.requests) == bool(result.causes)
    finally:
        servers.kill(server)
