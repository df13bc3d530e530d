"""What the layouts of a preferred and a dispreferred answer share."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from workspace.errors import InvalidRowError
from workspace.layouts import prompts
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout, Revision, shuffle
from workspace.layouts.messages import Conversation
from workspace.layouts.revising import exchange, set_answer
from workspace.model import (
    ANSWERS,
    IMAGES,
    PREFERENCE,
    PROMPT,
    Candidate,
    Candidates,
    Field,
    Item,
    Message,
    Messages,
    Picture,
    Pictures,
)
from workspace.model.items import folded
from workspace.settings import mix_source
from workspace.sources.source import Source

SHARED_ROLES = ("id", "image", "image-path", "origin", "upstream-origin", "system")


class Pair(NamedTuple):
    """A history, and the messages that follow it on each side."""

    history: list[Message]
    chosen: list[Message]
    rejected: list[Message]
    # The images that its messages hold.
    pictures: Sequence[Picture] = ()
    # The text that its id is made from, if that is not the last prompt.
    known_by: str | None = None
    origin: str = ""
    margin: float | None = None

    @classmethod
    def of_texts(cls, prompt: str, chosen: str, rejected: str, origin: str = "", margin: float | None = None) -> "Pair":
        return cls([Message("user", prompt)], answered(chosen), answered(rejected), origin=origin, margin=margin)

    @classmethod
    def of_conversations(cls, chosen: Conversation, rejected: Conversation) -> "Pair":
        """From two whole conversations, whose shared start is the history."""
        first, second = chosen.messages, rejected.messages
        last = min(len(first), len(second)) - 1
        parting = next((index for index in range(last) if first[index] != second[index]), last)
        if not first[parting].role == second[parting].role == "assistant":
            raise InvalidRowError("has two conversations that do not answer the same prompt")
        return cls(first[:parting], first[parting:], second[parting:], chosen.pictures)


def answered(text: str) -> list[Message]:
    return [Message("assistant", text)]


def pair_layout(
    name: str,
    read: Callable[[Cells], Pair],
    *needs: str,
    optional: tuple[str, ...] = (),
    columns: Mapping[str, str | list[str]] | None = None,
    revise: Callable[[Cells, Revision], None] | None = None,
) -> Layout:
    """The layout of rows that have these roles, from a function that finds their texts.

    With `revise` it serves the task `pairs`, whose export keeps the rows' own columns, as well as the mix.
    """
    return Layout(
        "pairs" if revise else "vision-mix",
        partial(_parse, read),
        needs,
        (*SHARED_ROLES, *optional),
        prompts.COLUMNS | dict(columns or {}),
        name,
        revise,
    )


def in_two_cells(chosen: str, rejected: str) -> Callable[[Cells, Revision], None]:
    """The `revise` of a layout that has a role for each side."""

    def revise(cells: Cells, revision: Revision) -> None:
        if revision.is_overruled:
            exchange(cells, chosen, rejected)
        if revision.rewrite is not None:
            set_answer(cells, chosen, revision.preferred, revision.rewrite)

    return revise


def fields_of(pictures: list[Picture], history: list[Message], sides: list[list[Message]]) -> dict[str, Field]:
    return {IMAGES: Pictures(pictures), PROMPT: Messages(history), ANSWERS: Candidates(list(map(Candidate, sides)))}


def pair_fields(pictures: list[Picture], prompt: str, answers: list[str]) -> dict[str, Field]:
    return fields_of(pictures, [Message("user", prompt)], [answered(answer) for answer in answers])


def _parse(read: Callable[[Cells], Pair], cells: Cells, source: Source) -> Item:
    pair = read(cells)
    history = prompts.with_system(cells, pair.history)
    prompts.check_history(history)
    if not pair.chosen[-1].role == pair.rejected[-1].role == "assistant":
        raise InvalidRowError("has a conversation that does not end with an answer")
    # Every row of the mix's own sources is about a picture.
    origin = cells.optional_text("origin") or pair.origin
    pictures = prompts.images_of(cells, history, list(pair.pictures), is_needed=bool(mix_source(origin)))
    identity, swapped = _identity(cells, pair, history, pictures)
    return Item(
        identity,
        fields_of(pictures, history, [pair.rejected, pair.chosen] if swapped else [pair.chosen, pair.rejected]),
        metadata={"origin": origin or source.label},
        labels={PREFERENCE: "b" if swapped else "a"},
        swapped=swapped,
        evidence={} if pair.margin is None else {"margin": pair.margin},
    )


def _identity(cells: Cells, pair: Pair, history: list[Message], pictures: list[Picture]) -> tuple[str, bool]:
    """Stored answers hang on it, so it is made from the plain pair first, and extended only where there is more."""
    prompt = history[-1].content if pair.known_by is None else pair.known_by
    hashed = pictures if pictures or not cells.is_mapped("image") else [Picture("")]
    sides = [[message.content for message in side] for side in (pair.chosen, pair.rejected)]
    identity, swapped = shuffle(hashed, prompt, *sides)
    if prompt == folded(history):
        return identity, swapped
    return prompts.with_context(identity, prompt, history), swapped
