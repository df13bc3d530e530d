"""What the layouts of a preferred and a dispreferred answer share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout, shuffle
from workspace.model import ANSWERS, IMAGES, PREFERENCE, PROMPT, Field, Item, Message, Messages, Picture, Pictures
from workspace.model.items import answers_field
from workspace.sources.source import Source

SHARED_ROLES = ("id", "image", "image-path", "origin", "upstream-origin")


class Pair(NamedTuple):
    prompt: str
    chosen: str
    rejected: str
    origin: str = ""
    margin: float | None = None


def pair_layout(read: Callable[[Cells], Pair], *needs: str, columns: Mapping[str, str] | None = None) -> Layout:
    """The layout of rows that have these roles, from a function that finds their texts."""
    return Layout("vision-mix", partial(_parse, read), needs, SHARED_ROLES, columns or {})


def pair_fields(pictures: list[Picture], prompt: str, answers: list[str]) -> dict[str, Field]:
    return {IMAGES: Pictures(pictures), PROMPT: Messages([Message("user", prompt)]), ANSWERS: answers_field(answers)}


def _parse(read: Callable[[Cells], Pair], cells: Cells, source: Source) -> Item:
    pair = read(cells)
    if not pair.prompt.strip():
        raise InvalidRowError("has an empty prompt")
    pictures = _pictures(cells)
    identity, swapped = shuffle(pictures, pair.prompt, [pair.chosen], [pair.rejected])
    on_screen = [pair.rejected, pair.chosen] if swapped else [pair.chosen, pair.rejected]
    return Item(
        identity,
        pair_fields(pictures, pair.prompt, on_screen),
        metadata={"origin": cells.optional_text("origin") or pair.origin or source.label},
        labels={PREFERENCE: "b" if swapped else "a"},
        swapped=swapped,
        evidence={} if pair.margin is None else {"margin": pair.margin},
    )


def _pictures(cells: Cells) -> list[Picture]:
    if not cells.is_mapped("image"):
        return []
    cells.require("image")
    pictures = cells.pictures("image")
    if len(pictures) > 1:
        raise cells.error("image", "holds several images, and a pair has one")
    return pictures
