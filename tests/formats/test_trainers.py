"""Real trainers, each in an environment of its own, on our exports."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness.inputs import scene
from harness.layouts import INSTRUCTION_LAYOUTS, PAIR_LAYOUTS, Dialogue
from tests.support import write_jsonl
from workspace import api, sample

pytestmark = pytest.mark.slow


@pytest.fixture(params=[("trl", "TRL_PYTHON"), ("llama-factory", "LLAMA_FACTORY_PYTHON")], ids=lambda pair: pair[0])
def train(request):
    """Exports a dataset, has the trainer take it, and returns how many rows it accepted and how many there were."""
    format, variable = request.param
    if not (python := os.environ.get(variable)):
        pytest.skip(f"set {variable} to the Python of an environment that has the trainer")

    def on(name):
        result = api.export(name, "out", format=format)
        script = Path(__file__).parent / "trainers" / f"run_{format.replace('-', '_')}.py"
        said = subprocess.check_output([python, script, result.path], stderr=sys.stderr, text=True)
        return int(said.splitlines()[-1].removeprefix("accepted ")), result.kept

    return on


@pytest.mark.parametrize("task", sample.TASKS)
def test_it_takes_each_sample(task, train):
    accepted, kept = train(api.push_sample(task, vectors=False).name)
    assert accepted == kept > 0


@pytest.mark.parametrize("layout", [PAIR_LAYOUTS["trl"], INSTRUCTION_LAYOUTS["messages"]], ids=["pairs", "sft"])
def test_it_takes_system_prompts_several_turns_and_any_number_of_images(layout, train):
    for number in range(2):
        scene(number).save(f"{number}.png")
    history = [("Name a fruit.", "A pear.")]
    # Four rows, so that the two steps of two rows see them all.
    rows = [
        layout(Dialogue("Be brief.", [], "What is this?", "Noise.", "A cat.")) | {"images": ["0.png"]},
        layout(Dialogue("", history, "Do they differ?", "Yes.", "No.")) | {"images": ["0.png", "1.png"]},
        layout(Dialogue("Be kind.", history, "And another?", "A plum.", "A brick.")),
        layout(Dialogue("", [], "Count to two.", "One, two.", "Seven.")),
    ]
    assert train(api.push(write_jsonl("mine.jsonl", rows), vectors=False).name) == (4, 4)
