"""A small built-in sample of each task. Its pictures are drawn in code and its texts and labels are made up."""

import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import msgspec
import yaml

from workspace.home.files import digest
from workspace.model import Row
from workspace.sample.drawing import draw
from workspace.settings import Origin, Settings
from workspace.sources.source import Batch, Source

AGENT = "sample"
TASKS = ("visit-bench", "vision-mix", "arena")


def source(task: str) -> Source:
    document = yaml.safe_load(files(__name__).joinpath("sample.yaml").read_bytes())

    def image(scene: str) -> Row:
        return {"bytes": draw(document["scenes"][scene]), "path": f"{scene}.png"}

    def batches() -> Iterator[Batch]:
        yield Batch([_ROWS[task](number, entry, image) for number, entry in enumerate(document[task])])

    return Source(AGENT, AGENT, digest(document), batches, len(document[task]))


def with_sample_origin(settings: Settings) -> Settings:
    origin = Origin(agent=AGENT, licence="made up for this project")
    return msgspec.structs.replace(settings, source=None, origins={"all": origin}, prediction_agent=AGENT)


def _visit_bench(number: int, entry: Row, image: Any) -> Row:
    fault = entry.get("fault")
    return {
        "instruction_category": entry["category"],
        "image": image(entry["scene"]),
        "instruction": entry["instruction"],
        "instruction_conditioned_caption": entry["caption"],
        "gpt4_prediction": entry["answer"],
        "human_ratings_gpt4_correct": fault is None,
        "human_ratings_problem_in_caption": fault == "caption",
        "human_ratings_problem_in_gpt4": fault == "answer",
    }


def _vision_mix(number: int, entry: Row, image: Any) -> Row:
    turns = [
        {"from": "human", "value": f"<image>\n{entry['prompt']}"},
        {"from": "gpt", "preference_values": [entry["chosen"], entry["rejected"]]},
    ]
    return {
        "id": number,
        "origin_pre_dataset": AGENT,
        "image": image(entry["scene"]),
        "conversations": json.dumps(turns),
    }


def _arena(number: int, entry: Row, image: Any) -> Row:
    row = {"id": number, "winner": entry["winner"], "judge": AGENT, "language": entry.get("language", "English")}
    for side, model in (("a", "sample-model-1"), ("b", "sample-model-2")):
        row[f"model_{side}"] = model
        row[f"conversation_{side}"] = [
            {"role": role, "content": turn[key]}
            for turn in entry["turns"]
            for role, key in (("user", "ask"), ("assistant", side))
        ]
    return row | {"flagged": entry.get("flagged", False)}


_ROWS = {"visit-bench": _visit_bench, "vision-mix": _vision_mix, "arena": _arena}
