"""Chatbot-arena battles: two models' conversations, any images, and which one a judge preferred, if anyone voted."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import msgspec

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells, NoLayoutError
from workspace.layouts.layout import Layout, item_id, shuffle
from workspace.layouts.messages import IMAGE_BLOCKS, Conversation, read_turns
from workspace.layouts.prompts import IMAGES_COLUMN
from workspace.model import (
    ANSWERS,
    IMAGES,
    PREFERENCE,
    Candidate,
    Candidates,
    Item,
    Json,
    Message,
    Picture,
    Pictures,
    seen_from,
)
from workspace.model.votes import ANONYMOUS
from workspace.sources.source import Source

ONE_HOT = {"a": "winner-a", "b": "winner-b", "tie": "winner-tie"}
ROLES = (
    *("id", "model-a", "model-b", "conversation-a", "conversation-b", "prompt", "response-a", "response-b"),
    *("winner", *ONE_HOT.values(), "judge", "turn", "period", "time", "moderation", "flagged"),
    *("image", "judge-hash", "language"),
)
COLUMNS: dict[str, str | list[str]] = {"image": ["image", "images"], "judge-hash": "judge_hash", "language": "language"}
# Newer sets' spelling, which holds whatever `values` the settings have.
BOTH_BAD = "both_bad"
LATEST_SECONDS = 1e11  # the year 5138: a larger time is in thousandths, millionths or billionths
_PERIOD = re.compile(r"\d{6}-\d{6}")
_LIST_OF_TEXTS = re.compile(r"""\[\s*["'].*["']\s*\]\s*$""", re.DOTALL)


class _SourceMessage(msgspec.Struct):
    role: str
    content: str | list[dict[str, Any]] | None


class _Moderation(msgspec.Struct):
    flagged: bool | None = None


def _parse(cells: Cells, source: Source) -> Item:
    conversations = {side: _conversation(cells, side) for side in "ab"}
    cells.require("model-a", "model-b")
    candidates = [Candidate(found.messages, cells.text(f"model-{side}")) for side, found in conversations.items()]
    pictures = _pictures(cells, *conversations.values())
    if not pictures and not all(map(_asks_something, candidates)):
        raise InvalidRowError("has an empty prompt")
    label, period = _winner(cells), _period(cells, source)
    identity, swapped = shuffle(pictures, "", *map(_as_hashed, candidates))
    if swapped:
        candidates.reverse()
    item = Item(identity, {ANSWERS: Candidates(candidates)}, _metadata(cells, candidates[0], period), swapped=swapped)
    if pictures:
        item.fields[IMAGES] = Pictures(pictures)
    if label:
        item.labels, item.judge = {PREFERENCE: seen_from(swapped, label)}, f"{period}/{_judge(cells)}"
    if "inconsistent" in _winner_cell(cells):  # the judge gave another verdict when the sides were exchanged
        item.evidence = {"inconsistent": 1}
    return item


def _asks_something(candidate: Candidate) -> bool:
    return any(message.content.strip() for message in candidate.messages if message.role != "assistant")


def _judge(cells: Cells) -> str:
    """Without a judge's name, each distinct row is a different person's vote."""
    return cells.optional_text("judge") or cells.optional_text("judge-hash") or ANONYMOUS + item_id([], str(cells.row))


def _metadata(cells: Cells, candidate: Candidate, period: str) -> Json:
    turns = sum(message.role == "assistant" for message in candidate.messages)
    metadata = {"turns": turns, "flagged": "true" if _is_flagged(cells) else "false"}
    if period:
        metadata["period"] = period
    language = cells.get("language")
    if isinstance(language, str) and language.strip():
        metadata["language"] = _language(language)
    return metadata


@lru_cache(1024)
def _language(spelling: str) -> str:
    """One spelling whatever the letter case: `English` for a name, and `en` or `zh-Hant-TW` for a code."""
    first, *subtags = re.split("[-_]", spelling.strip())
    if len(first) > 3 or not first.isascii():
        return " ".join(spelling.split()).title()
    return "-".join([first.lower(), *(tag.upper() if len(tag) == 2 else tag.title() for tag in subtags)])


def _pictures(cells: Cells, first: Conversation, second: Conversation) -> list[Picture]:
    """Those in the row's image column, or else those that its content blocks hold."""
    value = cells.get("image")
    if value and not (isinstance(value, str) and value.strip() in ("", "[]")):
        pictures = cells.pictures("image")
        if len(pictures) > 1:
            cells.row[IMAGES_COLUMN] = cells.row.pop(cells.column("image"))
        return pictures
    if first.pictures != second.pictures:
        raise InvalidRowError("has other images in one conversation than in the other")
    if first.pictures:
        cells.row[IMAGES_COLUMN] = "\n".join(picture.name for picture in first.pictures)
    return first.pictures


def _as_hashed(candidate: Candidate) -> list[str]:
    return [candidate.model, *(f"{message.role}:{message.content}" for message in candidate.messages)]


def _is_flagged(cells: Cells) -> bool:
    if cells.flag("flagged"):
        return True
    return cells.filled("moderation") and bool(cells.nested("moderation", _Moderation).flagged)


def _period(cells: Cells, source: Source) -> str:
    if named := cells.optional_text("period") or source.config:
        return named
    if in_name := _PERIOD.search(source.label):
        return in_name.group()
    if not cells.filled("time"):
        return ""
    try:
        time = _time(cells.get("time"))
        # A day's slack on both ends, since the periods are dates in an unstated time zone.
        latest, earliest = (f"{time + timedelta(days):%y%m%d}" for days in (1, -1))
    except (ValueError, OverflowError, OSError):
        return ""
    for period in cells.settings.periods:
        start, end = period.split("-")
        if start <= latest and earliest <= end:
            return period
    return ""


def _time(value: Any) -> datetime:
    """From a date, or from Unix time in any unit."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        return datetime.fromisoformat(str(value).strip())
    seconds = next((number / unit for unit in (1, 1e3, 1e6) if number / unit < LATEST_SECONDS), number / 1e9)
    return datetime.fromtimestamp(seconds, UTC)


def _conversation(cells: Cells, side: str) -> Conversation:
    """One side's messages, up to the turn that was judged."""
    role, found = _all_messages(cells, side)
    found = found[: _judged_length(cells, role, found)]
    if strange := {message.role for message in found} - {"system", "user", "assistant"}:
        raise cells.error(role, f"has the unknown role {min(strange)!r}")
    if found[0].role == "assistant" or any(message.content is None for message in found):
        raise cells.error(role, "lacks a prompt or an answer")
    conversation = Conversation([], [])
    for message in found:
        if isinstance(message.content, str):
            conversation.messages.append(Message(message.role, message.content))
            continue
        (text,), pictures = read_turns(cells, role, [{"role": message.role, "content": message.content}])
        # A block that holds no image stands for one in the image column, or else for a missing one.
        wanted = sum(block.get("type") in IMAGE_BLOCKS for block in message.content or ())
        pictures += [Picture("") for _ in range(wanted - len(pictures))]
        if pictures and message.role == "assistant":
            raise cells.error(role, "has an image in an answer, which cannot be shown")
        conversation.messages.append(text)
        conversation.pictures.extend(pictures)
    return conversation


def _all_messages(cells: Cells, side: str) -> tuple[str, list[_SourceMessage]]:
    """The role of the column that holds one side, and its messages."""
    if cells.has("conversation-a", "conversation-b") and not cells.filled("response-a", "response-b"):
        role = f"conversation-{side}"
        return role, cells.nested(role, list[_SourceMessage])
    if not cells.has("prompt", "response-a", "response-b"):
        raise NoLayoutError("has neither two conversations nor a prompt with two responses")
    role = f"response-{side}"
    prompts, answers = _texts(cells, "prompt"), _texts(cells, role)
    if len(prompts) != len(answers):
        raise cells.error(role, f"has {len(answers)} answers for {len(prompts)} prompts")
    messages = []
    for prompt, answer in zip(prompts, answers, strict=True):
        messages += [_SourceMessage("user", prompt), _SourceMessage("assistant", answer)]
    return role, messages


def _judged_length(cells: Cells, role: str, messages: list[_SourceMessage]) -> int:
    """How many of the messages the judge saw."""
    ends = [index + 1 for index, message in enumerate(messages) if message.role == "assistant"]
    turn = cells.optional_text("turn").removesuffix(".0") or str(len(ends) or 1)
    if not turn.isdecimal() or int(turn) == 0:
        raise cells.error("turn", f"is {turn!r}, not a turn's number from 1")
    if int(turn) > len(ends) or (not cells.filled("turn") and ends[-1] < len(messages)):
        raise cells.error(role, "lacks an answer to the turn that was judged")
    return ends[int(turn) - 1]


def _texts(cells: Cells, role: str) -> list[str | None]:
    """A text for each turn. The 55k layout has a JSON list in every cell; other data has one plain turn."""
    prompt = cells.get("prompt")
    if isinstance(prompt, list) or (isinstance(prompt, str) and _LIST_OF_TEXTS.match(prompt)):
        return cells.nested(role, list[str | None])
    return [cells.text(role)]


def _winner_cell(cells: Cells) -> str:
    value = cells.get("winner")
    return "" if value is None else str(value).strip().casefold()


def _winner(cells: Cells) -> str | None:
    """None where nobody has voted."""
    if winner := _winner_cell(cells):
        return "both-bad" if winner == BOTH_BAD else cells.label("winner", ("a", "b", "tie", "both-bad"))
    if not any(cells.filled(role) for role in ONE_HOT.values()):
        return None
    cells.require(*ONE_HOT.values())
    marked = [label for label, role in ONE_HOT.items() if cells.flag(role)]
    if len(marked) != 1:
        raise InvalidRowError(f"marks {len(marked)} winners in its one-hot columns, not one")
    return marked[0]


LAYOUT = Layout("arena", _parse, optional=ROLES, columns=COLUMNS)
