"""Any conversation goes through each layout and each trainer's format, and back, with no text changed."""

import itertools
import json
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from harness.layouts import INSTRUCTION_LAYOUTS, PAIR_LAYOUTS, Dialogue
from tests.support import dataset, own_settings, write_jsonl
from workspace import api
from workspace.model.votes import preferred_side

LAYOUTS = PAIR_LAYOUTS | INSTRUCTION_LAYOUTS
_names = itertools.count()

# Text that looks like markup, a list, a number or another speaker is where a reader would go wrong.
AWKWARD = ["[1, 2]", "{'a': 1}", "007", "1.0", "NaN", "null", '"', "\\n", "<b>", "USER:", "Human", "=1+1", "\r\n", "  "]
pieces = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8))
texts = st.lists(pieces, min_size=1, max_size=3).map("".join).filter(str.strip)
dialogues = st.builds(
    Dialogue, st.one_of(st.just(""), texts), st.lists(st.tuples(texts, texts), max_size=2), texts, texts, texts
).filter(lambda dialogue: dialogue.chosen != dialogue.rejected)


class Read(NamedTuple):
    history: tuple
    answers: tuple


def read(name):
    found = set()
    for item in dataset(name).read_items():
        answers = item.answers[::-1] if preferred_side(item.labels) == 1 else item.answers
        found.add(Read(tuple((message.role, message.content) for message in item.history), tuple(answers)))
    return found


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=3, phases=[Phase.generate])  # each example is seven commands, too many to shrink
@given(some=st.lists(dialogues, min_size=12, max_size=12))
def test_no_text_changes(layout, some):
    task, name = "pairs" if layout in PAIR_LAYOUTS else "sft", f"d{next(_names)}"
    unchecked = own_settings(task, lambda settings: settings.update(checks={}))
    source = write_jsonl(f"{name}.jsonl", [LAYOUTS[layout](dialogue) for dialogue in some])
    answers = 2 if task == "pairs" else 1
    expected = {Read(tuple(dialogue.turns), (dialogue.chosen, dialogue.rejected)[:answers]) for dialogue in some}

    assert api.push(unchecked, source, name=name, vectors=False).invalid == 0
    assert read(name) == expected
    for format in ("hf", "trl", "llama-factory"):
        out = api.export(name, f"{name}-{format}", format=format).path
        api.push(unchecked, out, name=f"{name}-{format}", vectors=False)
        assert read(f"{name}-{format}") == expected, format


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_told_from_its_rows(layout):
    dialogue = Dialogue("Be brief.", [("Name a fruit.", "A pear.")], "And another?", "A plum.", "A brick.")
    Path("rows.json").write_text(json.dumps([LAYOUTS[layout](dialogue)]))
    result = api.push("rows.json", vectors=False)
    assert dataset(result.name).settings.task == ("pairs" if layout in PAIR_LAYOUTS else "sft")
    assert result.columns[0].unread == []


@pytest.mark.parametrize("layout", ["trl", "sharegpt-pairs", "answer-list"])
def test_a_roles_case_and_spaces_do_not_matter(layout):
    row = json.dumps(LAYOUTS[layout](Dialogue("", [], "Why?", "So.", "No.")))
    Path("rows.jsonl").write_text(row.replace('"user"', '" User "').replace('"human"', '"Human "'))
    assert read(api.push("rows.jsonl", vectors=False).name) == {Read((("user", "Why?"),), ("So.", "No."))}
