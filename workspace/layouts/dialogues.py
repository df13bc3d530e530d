"""Dialogues as lists of `from` and `value`, and folding their earlier turns into one prompt."""

from collections.abc import Sequence

import msgspec

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells

SPEAKERS = {"human": "USER", "user": "USER", "gpt": "ASSISTANT", "assistant": "ASSISTANT"}


class Turn(msgspec.Struct):
    speaker: str = msgspec.field(name="from")
    value: str | None = None
    preference_values: tuple[str, str] | None = None

    @property
    def is_answer(self) -> bool:
        return SPEAKERS[self.speaker] == "ASSISTANT"


def dialogue(cells: Cells, role: str) -> list[Turn]:
    turns = cells.nested(role, list[Turn])
    if not turns or any(turn.speaker not in SPEAKERS for turn in turns):
        raise cells.error(role, "is not a list of turns from `human` and `gpt`")
    return turns


def fold(history: Sequence[Turn]) -> str:
    """One prompt, with the speakers named as the mix names them if there are earlier turns."""
    if not history or history[-1].is_answer or any(turn.value is None for turn in history):
        raise InvalidRowError("has no prompt before its answers")
    if len(history) == 1:
        return history[0].value or ""
    return "\n".join(f"{SPEAKERS[turn.speaker]}: {turn.value}" for turn in history)
