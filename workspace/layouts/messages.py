"""Chat messages in all the spellings that datasets use: `role`/`content` or `from`/`value`, as text or as blocks."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells, parse_nested
from workspace.model import Message, Picture
from workspace.model.items import IMAGE_TAG

ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "bot"), "assistant"),
}
TEXT_BLOCKS = ("text", "input_text", "output_text")
IMAGE_BLOCKS = ("image", "image_url", "input_image")
_STARTS_LIKE_MESSAGES = re.compile(r"""\s*\[?\s*\{\s*["'](role|content|from|value)["']\s*:""")


class Conversation(NamedTuple):
    """Messages in which an image tag stands for each image block, and the images that the blocks themselves hold."""

    messages: list[Message]
    pictures: list[Picture]


def as_turns(value: Any) -> list[dict[str, Any]] | None:
    """The turns of a cell that holds one message or a list of them, as they are or printed. None for anything else."""
    if isinstance(value, str) and _STARTS_LIKE_MESSAGES.match(value):
        with suppress(InvalidRowError):
            value = parse_nested(value)
    turns = [value] if isinstance(value, dict) else value
    if isinstance(turns, list) and turns and all(isinstance(turn, dict) and _speaker(turn) for turn in turns):
        return turns
    return None


def conversation(cells: Cells, role: str) -> Conversation:
    """The messages in one of a row's cells."""
    turns = as_turns(cells.get(role))
    if turns is None:
        raise cells.error(role, "is not a list of messages that each have `role` and `content`, or `from` and `value`")
    return read_turns(cells, role, turns)


def read_turns(cells: Cells, role: str, turns: list[dict[str, Any]]) -> Conversation:
    """`role` is that of the cell which the turns are from."""
    found = Conversation([], [])
    for turn in turns:
        speaker = ROLES.get(str(_speaker(turn)).strip().casefold())
        if speaker is None:
            raise cells.error(role, f"has the unknown role {_speaker(turn)!r}")
        if turn.get("tool_calls") or turn.get("function_call"):
            raise cells.error(role, "has a call to a tool, which cannot be shown")
        found.messages.append(Message(speaker, _text(cells, role, content_of(turn), found.pictures)))
    return found


def content_of(turn: dict[str, Any]) -> Any:
    return turn.get("value") if turn.get("content") is None else turn["content"]


def _speaker(turn: dict[str, Any]) -> Any:
    return turn.get("role") or turn.get("from")


def _text(cells: Cells, role: str, content: Any, pictures: list[Picture]) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list) or not all(isinstance(block, dict) for block in content):
        raise cells.error(role, "lacks a prompt or an answer" if content is None else "has a message that is not text")
    pieces = []
    for block in content:
        if block.get("type") in TEXT_BLOCKS and isinstance(block.get("text"), str):
            pieces.append(block["text"])
        elif block.get("type") in IMAGE_BLOCKS:
            pieces.append(IMAGE_TAG)
            if held := _image_in(block):
                pictures.append(cells.picture(role, held))
        else:
            raise cells.error(role, f"has a block of the type {block.get('type')!r}, which cannot be shown")
    return "\n".join(pieces)


def _image_in(block: dict[str, Any]) -> Any:
    held = block.get("image") or block.get("image_url") or block.get("url") or block.get("path")
    return held.get("url", held) if isinstance(held, dict) else held
