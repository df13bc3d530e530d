"""What signals read from items, and what becomes of them."""

from typing import Literal

from msgspec import Struct

from workspace.model.basics import Labels
from workspace.model.items import Message

Review = Literal["unreviewed", "confirmed", "corrected", "rejected", "disputed"]

# Why a row can be left out of an export, besides the checks in `signals` and the rules in a dataset's settings.
REASONS = {
    "invalid": "the row could not be read",
    "duplicate": "a further row of an item, which adds nothing",
    "merged": "a further row of an item, whose vote counts",
    "withdrawn": "only an earlier version of its source had it",
    "source-rating": "nobody judged it here, and the source's own raters failed it",
    "rejected": "people rejected, discarded or deleted it",
    "overridden": "the lead dropped it",
    "tie": "neither answer is better",
    "disputed": "the votes are split",
    "unreviewed": "nobody has judged it",
    "filtered": "it is outside the slice that was asked for",
    "likely-wrong": "nobody has judged it, and its label is among the likeliest to be wrong",
    "unsupported": "the trainer's format cannot express it",
}


class Reading(Struct, gc=False):
    """What one signal says of one item. A check that matched it with another item names that one."""

    item_id: str
    value: float | str = 1
    detail: str = ""
    other: str = ""
    other_dataset: str = ""


class Outcome(Struct, gc=False):
    """What becomes of an item. With a `reason`, the cleaned export leaves it out."""

    review: Review
    reason: str = ""
    detail: str = ""
    labels: Labels = {}
    rewrite: str | None = None
    # For a near copy, the item that stays in its place.
    match: str = ""


class Example(Struct):
    """An item as a trainer takes it. Without `rejected` it is an instruction example."""

    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message] | None = None
