"""Small builders and readers for tests."""

import csv
import json
import subprocess
import sys
import uuid
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import yaml
from click.testing import CliRunner

from harness.annotator import Annotator
from harness.inputs import encoded, mix_rows, scene, write_mix
from workspace import api
from workspace.cli import main
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.layouts.visit_bench import CAPTION_PROBLEM, CORRECT, PREDICTION, PREDICTION_PROBLEM
from workspace.model import Record, Response
from workspace.stores import open_store

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


class Site:
    def __init__(self, server, home):
        self.server, self.home, self.url = server, home, server.url
        self.http = server.client()
        self.remote = home is None

    def push(self, *arguments, **options):
        return api.push(*arguments, remote=self.remote, **{"vectors": False} | options)

    def records(self, name, include=("responses", "suggestions")):
        path = f"/datasets/{self.server.dataset_id(name)}/records"
        return self.http.get(path, params={"limit": 1000, "include": list(include)}).raise_for_status().json()["items"]

    def logins(self, count):
        names = [f"person-{uuid.uuid4().hex[:8]}" for _ in range(count)]
        if not self.remote:
            return api.add_users(*names, workspace="default")
        workspace = next(w for w in self.http.get("/me/workspaces").json()["items"] if w["name"] == "default")
        for name in names:
            user = self.http.post("/users", json={"username": name, "first_name": name, "password": name}).json()
            self.http.post(f"/workspaces/{workspace['id']}/users", json={"user_id": user["id"]}).raise_for_status()
        return {name: name for name in names}

    def annotators(self, name, count=1):
        return [Annotator(self.url, self.server.dataset_id(name), *login) for login in self.logins(count).items()]

    def owner(self, name):
        password = self.server.api_key if self.remote else Home(self.home).credentials.password
        return Annotator(self.url, self.server.dataset_id(name), "owner", password)


def run(*arguments, code=0, input=None):
    """Run a command in this process, and return what it printed."""
    result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout if code == 0 else result.output


def run_apart(*arguments, **options):
    command = [sys.executable, "-m", "workspace", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def visit_rows(count, folder="."):
    """Rows whose images are written beside the file that will hold them."""
    for number in range(count):
        Path(folder, f"{number}.jpg").write_bytes(encoded(scene(500_000 + number)))
    return [
        {
            "instruction_category": ("Art", "Food")[number % 2],
            "image": f"{number}.jpg",
            "instruction": f"Instruction {number}?",
            "gpt4_prediction": f"Prediction {number}.",
            "image_dense_captions": f"Caption {number}.",
            "human_ratings_gpt4_correct": "TRUE",
            "human_ratings_problem_in_caption": "FALSE",
            "human_ratings_problem_in_gpt4": "FALSE",
        }
        for number in range(count)
    ]


def ratings(correct=True, caption=False, mistake=False, text=None):
    flags = {CORRECT: correct, CAPTION_PROBLEM: caption, PREDICTION_PROBLEM: mistake}
    return {name: str(flag).lower() for name, flag in flags.items()} | ({PREDICTION: text} if text is not None else {})


def arena_row(prompt="Hello?", a="Answer one.", b="Answer two.", **columns):
    def conversation(answer):
        return [{"role": "user", "content": prompt}, {"role": "assistant", "content": answer}]

    row = {"model_a": "model-x", "model_b": "model-y", "winner": "model_a", "judge": "judge-1"}
    return row | {"conversation_a": conversation(a), "conversation_b": conversation(b)} | columns


def write_csv(path, rows, **dialect):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return Path(path)


def write_jsonl(path, rows):
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path(path)


def mix_file(count, path="mix.parquet", seed=0):
    return write_mix(Path(path), mix_rows(count, seed))


def own_settings(task, change, path="mine.yaml"):
    settings = yaml.safe_load((ROOT / "settings" / f"{task}.yaml").read_text())
    change(settings)
    Path(path).write_text(yaml.safe_dump(settings, sort_keys=False))
    return path


def dataset(name):
    return Dataset.open(Home(), name)


def items(name):
    return list(dataset(name).read_items())


def answer(name, answers):
    """Store (item id, person's number, values[, status]) without a server."""
    responses = [
        Response(item_id, uuid.UUID(int=person + 1).hex, (*status, "submitted")[0], values)
        for item_id, person, values, *status in answers
    ]
    records = [Record(response.item_id, responses=[response]) for response in responses]
    list(open_store(dataset(name)).write([records]))


def other_side(item):
    return {"a": "b", "b": "a"}[item.labels["preference"]]


def table(folder, part="data", split="*"):
    return [
        row for path in sorted(Path(folder, part).glob(f"{split}-*.parquet")) for row in pq.read_table(path).to_pylist()
    ]


def exported(name, **options):
    """Export, and return the kept rows and the dropped ones."""
    out = api.export(name, f"out-{uuid.uuid4().hex[:6]}", **options).path
    return table(out), table(out, "dropped")


def reasons(dropped):
    return dict(Counter(row["reason"] for row in dropped))


def pair(row):
    return json.loads(row["conversations"])[1]["preference_values"]


def pair_row(prompt, chosen="Good.", rejected="Bad.", **columns):
    return {"prompt": prompt, "chosen": chosen, "rejected": rejected} | columns


def text_pairs(change=lambda settings: None, path="pairs.yaml"):
    """A settings file for pairs without pictures."""
    return own_settings("vision-mix", lambda settings: (settings["columns"].update(image=[]), change(settings)), path)


def prompts(rows):
    return [json.loads(row["conversations"])[0]["value"] for row in rows]


def spoken(messages):
    """A trainer's messages as (role, text), with a tag for each image block."""

    def text(content):
        return content if isinstance(content, str) else "".join(block["text"] or "<image>" for block in content)

    return [(message["role"], text(message["content"])) for message in messages]
