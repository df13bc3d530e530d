"""The dialogues of the mix and its sources: lists of `from` and `value`."""

from collections.abc import Sequence

import msgspec

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.messages import ROLES
from workspace.layouts.pairs import Pair, answered
from workspace.model import Message
from workspace.model.items import folded


class Turn(msgspec.Struct):
    speaker: str = msgspec.field(name="from")
    value: str | list[str] | None = None
    preference_values: tuple[str, str] | None = None

    def __post_init__(self) -> None:
        self.speaker = self.speaker.strip().casefold()

    @property
    def is_answer(self) -> bool:
        return ROLES[self.speaker] == "assistant"


def dialogue(cells: Cells, role: str) -> list[Turn]:
    turns = cells.nested(role, list[Turn])
    if not turns or any(turn.speaker not in ROLES for turn in turns):
        raise cells.error(role, "is not a list of turns from `human` and `gpt`")
    return turns


def pair_after(turns: Sequence[Turn], chosen: str, rejected: str, origin: str = "") -> Pair:
    """It is known by its folded history, so that it is one item whether a source folds it or not."""
    history = [Message(ROLES[turn.speaker], turn.value) for turn in turns if isinstance(turn.value, str)]
    if not history or len(history) < len(turns):
        raise InvalidRowError("has no prompt before its answers")
    return Pair(history, answered(chosen), answered(rejected), known_by=folded(history), origin=origin)
