"""Earlier turns folded into one prompt with `USER:` and `ASSISTANT:`, as the mix has them."""

import re

from workspace.model import Message
from workspace.model.items import IMAGE_TAG

_SPEAKER = re.compile(r"(?:^|\s)(USER|ASSISTANT):(?: |$|(?=\S|\n))")


def unfold(history: list[Message]) -> list[Message]:
    """The turns that a history's one prompt holds, if it reads as a dialogue. Any other history is left as it is."""
    system = [message for message in history if message.role == "system"]
    if len(history) != len(system) + 1 or "ASSISTANT:" not in history[-1].content:
        return history
    opening, *pieces = _SPEAKER.split(history[-1].content)
    turns = [Message(speaker.lower(), text) for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)]
    if turns and turns[-1] == Message("assistant", ""):
        turns.pop()  # the cue for the answer
    if opening.replace(IMAGE_TAG, "").strip():
        turns.insert(0, Message("user", opening))
    elif opening.strip() and turns:
        turns[0].content = f"{opening.strip()}\n{turns[0].content}"
    alternating = ["user", "assistant"] * (len(turns) // 2) + ["user"]
    is_dialogue = len(turns) > 1 and [turn.role for turn in turns] == alternating
    return system + turns if is_dialogue and all(turn.content.strip() for turn in turns) else history
