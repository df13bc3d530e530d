"""What annotators give besides votes."""

from datetime import datetime

from msgspec import Struct

from workspace.model.argilla import Suggestion
from workspace.model.basics import Labels
from workspace.model.votes import Vote


class Note(Struct, frozen=True):
    """Words for the lead about one item. It is no answer."""

    name: str
    text: str
    at: datetime


class CheckAnswer(Struct, gc=False):
    """An answer to a hidden check. It scores its person, and is no vote on the item."""

    vote: Vote
    suggested: Labels


class Check(Struct):
    """How a settled item looks when it is dealt as a hidden check."""

    suggestions: dict[str, Suggestion]
    # Whether the wrong label is suggested.
    misleads: bool
