"""The task `sft`: an answer is accepted, rejected or rewritten."""

import json
from pathlib import Path

import pytest

from tests.support import answer, exported, items, reasons, spoken, write_jsonl
from workspace import api

ROW = {"instruction": "Give the plural.", "input": "goose", "output": "gooses", "source": "mine"}
ACCEPT, REJECT = {"verdict": "accept", "rewrite": "gooses"}, {"verdict": "reject", "rewrite": "gooses"}
REWRITTEN = {"rewrite": "The plural is geese."}


def judged(*answers):
    api.push(write_jsonl("mine.jsonl", [ROW]), vectors=False)
    answer("mine", [(items("mine")[0].id, person, values) for person, values in enumerate(answers)])


@pytest.mark.parametrize(
    ("answers", "review", "output"),
    [
        ([], "unreviewed", "gooses"),
        ([ACCEPT], "confirmed", "gooses"),
        ([REJECT | REWRITTEN], "corrected", "The plural is geese."),
        ([ACCEPT | REWRITTEN], "corrected", "The plural is geese."),
        ([ACCEPT, ACCEPT, ACCEPT | REWRITTEN], "confirmed", "gooses"),
    ],
)
def test_a_kept_row_has_its_own_columns_and_the_answer_that_people_left(answers, review, output):
    judged(*answers)
    (row,), _ = exported("mine")
    assert row == ROW | {"output": output, "review": review, "item_id": items("mine")[0].id}
    (row,), _ = exported("mine", format="trl")
    assert spoken(row["messages"]) == [("user", "Give the plural.\ngoose"), ("assistant", output)]
    api.export("mine", "factory", format="llama-factory")
    assert json.loads(Path("factory/data/train.jsonl").read_text())["conversations"][-1]["value"] == output


@pytest.mark.parametrize(
    ("answers", "reason"),
    [([REJECT], "rejected"), ([{"verdict": "unusable"} | REWRITTEN], "rejected"), ([ACCEPT, REJECT], "disputed")],
)
def test_a_dropped_row_says_why(answers, reason):
    judged(*answers)
    kept, dropped = exported("mine")
    assert (kept, reasons(dropped)) == ([], {reason: 1})
