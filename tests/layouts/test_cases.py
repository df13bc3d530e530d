"""The small files in ../shared/cases, each of which stands for a way in which people's data comes."""

import pytest

from tests.support import SHARED, exported, items, run, spoken
from workspace import api

CASES = SHARED / "cases"
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="the files in ../shared/cases are absent")


def push(file, *task):
    return api.push(*task, CASES / file, name="case", images=CASES / "img", vectors=False)


def as_trl(file, *task):
    push(file, *task)
    kept, dropped = exported("case", format="trl")
    assert not dropped
    return kept


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
@pytest.mark.parametrize(
    ("file", "chosen", "images"),
    [
        ("trl-messages.jsonl", "Ovals.", 1),
        ("trl-messages-image.jsonl", "Ovals.", 1),
        ("sharegpt-dpo.jsonl", "Ovals.", 1),
        ("swift.jsonl", "Ovals.", 1),
        ("answer-list.json", "Ovals.", 1),
        ("messages-in-cells.csv", "Ovals.", 1),
        ("openai-dpo.jsonl", "Blue.", 0),
        ("plain-text-pairs.jsonl", "Blue.", 0),
        ("pairs.jsonl.gz", "Several coloured ovals.", 1),
        ("pairs.xlsx", "Ovals.", 1),
        ("imagefolder", "Ovals.", 1),
        ("imagefolder/train", "Ovals.", 1),
    ],
)
def test_a_file_of_one_pair(file, chosen, images, task):
    (row,) = as_trl(file, *task)
    assert spoken(row["chosen"]) == [("assistant", chosen)]
    assert (len(row["prompt"]), len(row.get("images", []))) == (1, images)


@pytest.mark.parametrize("task", [(), ("pairs",), ("vision-mix",)])
@pytest.mark.parametrize(("file", "chosen"), [("transcripts.jsonl", "A plum."), ("multi-turn.jsonl", "Fourteen.")])
def test_earlier_turns_reach_a_trainer_as_messages(file, chosen, task):
    (row,) = as_trl(file, *task)
    assert [message["role"] for message in row["prompt"]] == ["user", "assistant", "user"]
    assert spoken(row["chosen"]) == [("assistant", chosen)]


def test_the_mix_keeps_its_folded_history_in_its_own_columns():
    push("multi-turn.jsonl", "vision-mix")
    (row,), _ = exported("case")
    assert "USER: <image>\\nWhich shapes?\\nASSISTANT: Ovals.\\nUSER: How many?" in row["conversations"]


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
def test_a_system_prompt_and_a_history_tell_pairs_apart(task):
    rows = as_trl("system-history.jsonl", *task)
    roles = sorted(tuple(message["role"] for message in row["prompt"]) for row in rows)
    assert roles == [("system", "user"), ("system", "user"), ("user", "assistant", "user")]


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
def test_an_instructions_input_is_in_its_prompt(task):
    prompts = [spoken(row["prompt"])[-1][1] for row in as_trl("instruction-input.jsonl", *task)]
    assert [prompt.splitlines()[-1] for prompt in prompts] == ["goose", "mouse"]


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
def test_own_columns_and_ids_are_kept(task):
    push("own-columns.csv", *task)
    kept, _ = exported("case")
    assert [row["id"] for row in kept] == ["u-1", "u-2", "u-3"]
    assert all(row["system"] and row["rm_score"] for row in kept)


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
def test_an_id_that_a_spreadsheet_made_a_float(task):
    push("float-id.csv", *task)
    assert [row["id"] for row in exported("case")[0]] == [1001]


@pytest.mark.parametrize("task", [(), ("vision-mix",)])
def test_rows_with_and_without_an_image(task):
    assert [len(row["images"]) for row in as_trl("text-and-image.jsonl", *task)] == [1, 0, 0]


def test_an_instruction_example():
    (row,) = as_trl("llava-sft.json")
    assert spoken(row["messages"]) == [("user", "<image>What is shown?"), ("assistant", "Ovals.")]
    assert len(items("case")[0].pictures) == 1


def test_splits_are_not_merged():
    assert "Choose one with --split" in run("push", CASES / "splits", code=2)
