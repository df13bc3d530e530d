"""Chatbot-arena votes: two models' conversations, and which one a judge preferred."""

import re
from datetime import UTC, datetime, timedelta

import msgspec

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells, NoLayoutError
from workspace.layouts.layout import Layout, item_id, shuffle
from workspace.model import ANSWERS, PREFERENCE, Candidate, Candidates, Item, Message, seen_from
from workspace.model.votes import ANONYMOUS
from workspace.sources.source import Source

ONE_HOT = {"a": "winner-a", "b": "winner-b", "tie": "winner-tie"}
ROLES = (
    *("id", "model-a", "model-b", "conversation-a", "conversation-b", "prompt", "response-a", "response-b"),
    *("winner", *ONE_HOT.values(), "judge", "turn", "period", "time", "moderation", "flagged"),
)
_PERIOD = re.compile(r"\d{6}-\d{6}")
_LIST_OF_TEXTS = re.compile(r"""\[\s*["'].*["']\s*\]\s*$""", re.DOTALL)


class _SourceMessage(msgspec.Struct):
    role: str
    content: str | None


class _Moderation(msgspec.Struct):
    flagged: bool | None = None


def _parse(cells: Cells, source: Source) -> Item:
    conversations = {side: _conversation(cells, side) for side in "ab"}
    cells.require("model-a", "model-b")
    candidates = [Candidate(messages, cells.text(f"model-{side}")) for side, messages in conversations.items()]
    label, period = _winner(cells), _period(cells, source)
    identity, swapped = shuffle([], "", *map(_as_hashed, candidates))
    if swapped:
        candidates.reverse()
    # Without a judge's name, each distinct row is a different person's vote.
    judge = cells.optional_text("judge") or ANONYMOUS + item_id([], str(cells.row))
    turns = sum(message.role == "assistant" for message in candidates[0].messages)
    metadata = {"turns": turns, "flagged": "true" if _is_flagged(cells) else "false"}
    if period:
        metadata["period"] = period
    return Item(
        identity,
        {ANSWERS: Candidates(candidates)},
        metadata,
        labels={PREFERENCE: seen_from(swapped, label)},
        judge=f"{period}/{judge}",
        swapped=swapped,
        # The judge gave another verdict when the sides were exchanged.
        evidence={"inconsistent": 1} if "inconsistent" in cells.optional_text("winner") else {},
    )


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
    try:
        time = datetime.fromtimestamp(float(cells.get("time")), UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return ""
    # A day's slack on both ends, since the periods are dates in an unstated time zone.
    latest, earliest = (f"{time + timedelta(days):%y%m%d}" for days in (1, -1))
    for period in cells.settings.periods:
        start, end = period.split("-")
        if start <= latest and earliest <= end:
            return period
    return ""


def _conversation(cells: Cells, side: str) -> list[Message]:
    """One side's messages, up to the turn that was judged."""
    role, found = _all_messages(cells, side)
    found = found[: _judged_length(cells, role, found)]
    if strange := {message.role for message in found} - {"system", "user", "assistant"}:
        raise cells.error(role, f"has the unknown role {min(strange)!r}")
    if found[0].role == "assistant" or any(message.content is None for message in found):
        raise cells.error(role, "lacks a prompt or an answer")
    return [Message(message.role, message.content or "") for message in found]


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


def _winner(cells: Cells) -> str:
    if cells.filled("winner") or not cells.has(*ONE_HOT.values()):
        cells.require("winner")
        return cells.label("winner", ("a", "b", "tie", "both-bad"))
    marked = [label for label, role in ONE_HOT.items() if cells.flag(role)]
    if len(marked) != 1:
        raise InvalidRowError(f"marks {len(marked)} winners in its one-hot columns, not one")
    return marked[0]


LAYOUT = Layout("arena", _parse, optional=ROLES)
