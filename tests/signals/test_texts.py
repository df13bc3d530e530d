"""Which texts are the same, for items of every shape."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import exported, pair_row, reasons, text_pairs, write_jsonl
from workspace import api
from workspace.model import ANSWERS, PROMPT, Candidate, Candidates, Data, Item, Message, Messages, Text
from workspace.settings import load_settings, settings_path
from workspace.signals import SIGNALS
from workspace.signals.signal import Subject
from workspace.signals.summaries import Summary, gist, loose_hash
from workspace.signals.text_faults import plainly_spaced


def chat(*turns):
    return Messages([Message(*turn.split(": ")) for turn in turns])


def asking(*turns, answers=("Yes.", "No.")):
    return {PROMPT: chat(*turns), ANSWERS: Candidates([Candidate([Message("assistant", text)]) for text in answers])}


SHAPES = [
    asking("user: Why?"),
    asking("user: Why?", answers=["Yes."]),
    asking("system: Be brief.", "user: Why?"),
    asking("system: Be kind.", "user: Why?"),
    asking("user: Hi", "assistant: Hello.", "user: Why?"),
    asking("user: Hi", "assistant: Go away.", "user: Why?"),
    {"review": Text("Good."), "reply": Text("Thanks.")},
    {"review": Text("Thanks."), "reply": Text("Good.")},
    {"talk": chat("user: Why?", "assistant: Because.")},
    {"talk": chat("user: Why?", "assistant: No idea.")},
    {"score": Data({"stars": 1})},
    {"score": Data({"stars": 2})},
    {},
]


def test_items_that_differ_in_any_field_are_no_copies():
    assert len({Summary.of(Item("id", fields)).text for fields in SHAPES}) == len(SHAPES)


SPELLINGS = st.lists(st.sampled_from(["a", "A", " ", "\n", "\x1c", "\xa0", "<image>", "ß", "ss"]), max_size=3).map(
    "".join
)


@settings(max_examples=300)
@given(SPELLINGS, SPELLINGS)
def test_copies_have_the_same_gist_however_they_are_spelled_and_sided(one, other):
    first = Item("id", asking(f"user: {one}", answers=(one, "No.")))
    second = Item("id", asking(f"user: {other}", answers=("No.", other)))
    assert Summary.of(first).text != Summary.of(second).text or gist(first) == gist(second)
    assert loose_hash(one) == loose_hash(f"{one}\u3000"), "ASCII takes a shorter way to the same hash"


def test_only_a_prompt_that_says_something_can_leak():
    def asks(fields):
        return set(Summary.of(Item("id", fields)).asks)

    assert asks({"score": Data(1)}) == set()
    assert asks({"talk": chat("user: Why?")}) == asks(asking("user: why?")) != asks({"review": Text("Good.")})
    assert not asks(asking("user: Hi", "assistant: Hello.", "user: Why?")) & asks(asking("user: Hi"))


@pytest.mark.parametrize("fields", SHAPES)
def test_no_shape_is_a_fault(fields):
    item = Item("id", fields)
    subject = Subject(item, {}, load_settings(settings_path("vision-mix")))
    assert [detail for signal in SIGNALS if signal.of_item for detail in signal.of_item(subject)] == []


def test_spacing_counts_where_it_means_something():
    rows = [
        pair_row("Indent.", "for x in y:\n    print(x)", "for x in y:\nprint(x)"),
        pair_row("Indent.", "for x in y:\n    print(x)", "for x in y:\n\n  print(x)"),
        pair_row("Complete.", "    return x", "return x"),
        pair_row("Read.", "1 25", "12 5"),
        pair_row("Rhyme.", "One,\ntwo.", "One, two."),
        pair_row("Align.", "```\na  b\n```", "```\na b\n```"),
        pair_row("Say.", " One.  Two. \r\nThree.\n", "One. Two.\nThree."),
    ]
    api.push(text_pairs(), write_jsonl("pairs.jsonl", rows), vectors=False)
    dropped = exported("pairs")[1]
    assert (reasons(dropped), dropped[0]["row"]) == ({"identical-answers": 1}, 6)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(" \t\r\nab`", max_size=20))
def test_plain_spacing_keeps_every_character_and_ignores_the_end(text):
    assert plainly_spaced(text).split() == text.split()
    assert plainly_spaced(text + " \n") == plainly_spaced(text)
