"""Run with release 0.1.0, in an empty folder: writes a backup of a well-used home, and what 0.1.0 made of it.

Its rows and answers are made up. tests/homes/ keeps the two files as format-1-used.zip and format-1-used.json.
"""

import json
import os
import shutil
import warnings
import zipfile
from pathlib import Path

import argilla as rg

from harness import servers
from harness.inputs import encoded, mix_row, mix_rows, scene, write_mix
from tests.support import (
    Site,
    arena_row,
    ratings,
    table,
    visit_rows,
    write_csv,
    write_jsonl,
)
from workspace import api

HOME = Path("home").resolve()


def push_everything():
    rows = visit_rows(5)
    rows[4]["gpt4_prediction"] = ""
    Path("3.jpg").unlink()
    api.push("visit-bench", write_csv("bench.csv", rows))
    odd = [mix_row(Path("0.jpg").read_bytes(), "Leaked?", "Yes.", "No."), mix_row(None, "Missing?", "Yes.", "No.")]
    odd += [mix_row(encoded(scene(9), quality=quality), "A copy?", "Yes.", "No.") for quality in (90, 40)]
    api.push("vision-mix", write_mix(Path("mix.parquet"), [*mix_rows(24, side=48), *odd]), overlap=2)
    pairs = [{"image": f"{n}.jpg", "prompt": f"Q{n}", "chosen": "Good.", "rejected": "Bad."} for n in (1, 2, 4)]
    for version in (pairs, pairs[:2]):
        api.push("vision-mix", write_csv("own.csv", version), name="edited", vectors=False)
    votes = [
        arena_row(f"Q{n // 2}", judge=f"j{n % 3}", winner=("model_a", "model_b", "tie")[n % 5 % 3]) for n in range(30)
    ]
    api.push("arena", write_jsonl("votes.jsonl", [*votes, {"winner": "nobody"}]), vectors=False)


def import_from_the_sdk(site):
    client = rg.Argilla(api_url=site.url, api_key=site.server.api_key)
    settings = rg.Settings(fields=[rg.TextField("text")], questions=[rg.LabelQuestion("label", ["yes", "no"])])
    dataset = rg.Dataset("made", workspace="default", settings=settings, client=client).create()
    dataset.records.log([{"id": f"r{n}", "text": f"Text {n}", "label": "no"} for n in range(3)])
    Path("imported").mkdir()
    dataset.to_disk("imported")
    dataset.delete()
    api.push("imported")
    site.owner("imported").answer(site.records("imported")[0], {"label": "yes"})


def ask_a_model():
    def reply(request, body):
        answer = ratings() | {"preference": "tie", "gpt4-prediction": "Written by a model.", "reasoning": ""}
        message = {"role": "assistant", "content": json.dumps(answer)}
        return 200, {"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}, {}

    from tests.support import http_server  # where release 0.1.0 has it

    with http_server(reply) as url:
        os.environ.update(OPENAI_BASE_URL=url, OPENAI_API_KEY="unused")
        api.suggest("vision-mix", "judge", limit=3, confirm=lambda plan: True)
        api.suggest("visit-bench", "judge", confirm=lambda plan: True)
    return url


def answer_everything(site):
    first, second = site.annotators("vision-mix", 2)
    records = site.records("vision-mix")
    first.answer(records[23], {"preference": "a"})
    api.audit("vision-mix", 8)
    for number, record in enumerate(records[:20]):
        first.answer(record, {"preference": "ab"[number % 2]})
        second.answer(record, {"preference": "ab"[number % 2 if number > 3 else 0]})
    first.answer(records[20], {}, "discarded")
    first.answer(records[21], {"preference": "tie"}, "draft")
    api.review("vision-mix")
    site.owner("vision-mix-review").answer(site.records("vision-mix-review")[0], {"preference": "b"})
    bench = site.records("visit-bench")
    first.answer(bench[0], ratings(correct=False, mistake=True, text="A better answer."))
    first.answer(bench[4], ratings(text="Written by a model."))
    api.disable_users(second.http.get("/me").json()["username"])


def observe(name):
    out = api.export(name, f"out-{name}").path
    everything = api.export(name, f"all-{name}", subset="all", format="argilla").path
    parts = {"kept": table(out), "dropped": table(out, "dropped"), "votes": table(out, "votes")}
    with_vectors = [
        [key for key, value in row.items() if key.endswith("-vector") and value] for row in table(everything)
    ]
    return parts | {"vectors": with_vectors, "report": api.report(name)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ["WORKSPACE_HOME"] = str(HOME)
    push_everything()
    with servers.ours(HOME) as server:
        import_from_the_sdk(Site(server, HOME))
        model_url = ask_a_model()
        answer_everything(Site(server, HOME))
    seen = {status.name: observe(status.name) for status in api.status()}
    accounts = [[account.username, account.disabled, account.answers] for account in api.list_users()]
    Path("format-1-used.json").write_text(
        json.dumps({"datasets": seen, "accounts": accounts, "model_url": model_url}, default=len)
    )
    api.backup("saved.zip")
    with zipfile.ZipFile("saved.zip") as saved:
        saved.extractall("saved")
    shutil.make_archive("format-1-used", "zip", "saved")
