"""Chatbot-arena votes: which of two conversations is better?"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import pyarrow as pa

from workspace.display import screens
from workspace.display.html import ShownImage
from workspace.errors import InvalidRowError
from workspace.model import PREFERENCE, Example, Item, Json, Message, Outcome, Row, Verdict, Vote, seen_from
from workspace.sources.source import Source
from workspace.tasks.cells import Cells, NoLayoutError, item_id
from workspace.tasks.pairs import PairTask, shuffle
from workspace.tasks.task import UnsupportedError

ONE_HOT = {"a": "winner-a", "b": "winner-b", "tie": "winner-tie"}
_ROLES = ("user", "assistant")
_PERIOD = re.compile(r"\d{6}-\d{6}")


class _SourceMessage(msgspec.Struct):
    role: str
    content: str | None


class _Moderation(msgspec.Struct):
    flagged: bool | None = None


class Arena(PairTask):
    roles = (
        *("id", "model-a", "model-b", "conversation-a", "conversation-b", "prompt", "response-a", "response-b"),
        *("winner", *ONE_HOT.values(), "judge", "turn", "period", "time", "moderation", "flagged", "other"),
    )
    field_names = ("conversations",)
    has_source_votes = True
    trainer_formats = ("trl", "llama-factory")

    def parse(self, cells: Cells, source: Source) -> Item:
        conversations = [_conversation(cells, side) for side in "ab"]
        cells.require("model-a", "model-b")
        models = [cells.text("model-a"), cells.text("model-b")]
        label, period = _winner(cells), self._period(cells, source)
        sides = [[m, *(f"{x.role}:{x.content}" for x in c)] for m, c in zip(models, conversations, strict=True)]
        identity, swapped = shuffle([], "", *sides)
        if swapped:
            conversations, models = conversations[::-1], models[::-1]
        # Without a judge's name, each distinct row is a different person's vote.
        judge = cells.optional_text("judge") or f"anonymous-{item_id([], str(cells.row))}"
        flagged = cells.flag("flagged") or (
            cells.filled("moderation") and cells.nested("moderation", _Moderation).flagged
        )
        metadata = {"turns": len(_answers(conversations[0])), "flagged": "true" if flagged else "false"}
        return Item(
            identity,
            "\n\n".join(message.content for message in conversations[0] if message.role == "user"),
            ["\n\n".join(_answers(conversation)) for conversation in conversations],
            conversations=conversations,
            models=models,
            metadata=metadata | ({"period": period} if period else {}),
            votes=[Vote(identity, f"{period}/{judge}", PREFERENCE, seen_from(swapped, label))],
            unsure="inconsistent" in cells.optional_text("winner"),
            swapped=swapped,
        )

    def fields(self, item: Item, images: Sequence[ShownImage]) -> Json:
        return {"conversations": screens.conversations(item.conversations, item.metadata["flagged"] == "true")}

    def plain_fields(self, item: Item) -> Json:
        return {
            f"conversation-{side}": "\n\n".join(f"{message.role.upper()}: {message.content}" for message in messages)
            for side, messages in zip("ab", item.conversations, strict=True)
        }

    def source_labels(self, item: Item) -> dict[str, str]:
        last_votes = {vote.voter: vote.value for vote in item.votes}
        label, count = Counter(last_votes.values()).most_common(1)[0]
        return {PREFERENCE: label} if 2 * count > len(last_votes) else {}

    def decide(self, item: Item, verdict: Verdict) -> Outcome:
        label = verdict.labels.get(PREFERENCE)
        if label is None:
            review: Any = "disputed" if verdict.submitted else "unreviewed"
            return Outcome(review, "disputed", "the votes are split", verdict.labels)
        if not verdict.submitted:
            return Outcome("unreviewed", labels=verdict.labels)
        if label == "unusable":
            return Outcome("rejected", "rejected", "judged unusable", verdict.labels)
        agrees = label == self.source_labels(item).get(PREFERENCE)
        return Outcome("confirmed" if agrees else "corrected", labels=verdict.labels)

    def export_types(self, source: pa.Schema) -> pa.Schema:
        types = dict(zip(source.names, source.types, strict=True))
        roles = self.columns.match(tuple(source.names))[1]
        types |= {name: pa.int64() for role in ONE_HOT.values() for name in roles.get(role, [])}
        return pa.schema(types | dict.fromkeys(roles.get("winner", ["winner"]), pa.string()))

    def export_row(self, row: Row, number: int, item: Item, outcome: Outcome, images: list[Json | None]) -> Row:
        cells = Cells(self.columns, row)
        label = seen_from(item.swapped, outcome.labels.get(PREFERENCE) or "")
        spellings = self.settings.values.get(label) or self.settings.values.get("tie" if label == "both-bad" else "")
        column = cells.column("winner") if cells.has("winner") else "winner"
        cells.row[column] = str(spellings[0]) if spellings else None
        for side, role in ONE_HOT.items():
            if cells.filled(role):
                cells.row[cells.column(role)] = int(side == label.replace("both-bad", "tie")) if spellings else None
        if cells.has("judge") and (outcome.review != "unreviewed" or len({vote.voter for vote in item.votes}) > 1):
            cells.row[cells.column("judge")] = None
        return cells.row

    def example(self, item: Item, outcome: Outcome) -> Example:
        chosen, rejected = item.conversations[::-1] if self.winner(outcome) else item.conversations
        pairs = enumerate(zip(chosen, rejected, strict=False))
        parting = next((i for i, (first, second) in pairs if first != second), min(len(chosen), len(rejected)) - 1)
        if not chosen[parting].role == rejected[parting].role == "assistant":
            raise UnsupportedError("the two conversations do not share a prompt")
        return Example(chosen[:parting], chosen[parting:], rejected[parting:])

    def _period(self, cells: Cells, source: Source) -> str:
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
        return next((period for period in self.settings.periods if period[:6] <= latest and earliest <= period[7:]), "")


def _conversation(cells: Cells, side: str) -> list[Message]:
    """One side's messages, up to the turn that was judged."""
    if cells.has("conversation-a", "conversation-b") and not cells.filled("response-a", "response-b"):
        role = f"conversation-{side}"
        found = cells.nested(role, list[_SourceMessage])
    elif cells.has("prompt", "response-a", "response-b"):
        role = f"response-{side}"
        prompts, answers = _texts(cells, "prompt"), _texts(cells, role)
        if len(prompts) != len(answers):
            raise cells.error(role, f"has {len(answers)} answers for {len(prompts)} prompts")
        found = [
            _SourceMessage(*x) for turn in zip(prompts, answers, strict=True) for x in zip(_ROLES, turn, strict=True)
        ]
    else:
        raise NoLayoutError("has neither two conversations nor a prompt with two responses")
    ends = [index + 1 for index, message in enumerate(found) if message.role == "assistant"]
    turn = cells.optional_text("turn").removesuffix(".0") or str(len(ends) or 1)
    if not turn.isdecimal() or int(turn) == 0:
        raise cells.error("turn", f"is {turn!r}, not a turn's number from 1")
    if int(turn) > len(ends) or (not cells.filled("turn") and ends[-1] < len(found)):
        raise cells.error(role, "lacks an answer to the turn that was judged")
    found = found[: ends[int(turn) - 1]]
    if strange := {message.role for message in found} - {"system", *_ROLES}:
        raise cells.error(role, f"has the unknown role {min(strange)!r}")
    if found[0].role == "assistant" or any(message.content is None for message in found):
        raise cells.error(role, "lacks a prompt or an answer")
    return [Message(message.role, message.content or "") for message in found]


def _texts(cells: Cells, role: str) -> list[str | None]:
    """A text for each turn. The 55k layout has a JSON list in every cell; other data has one plain turn."""
    prompt = cells.get("prompt")
    if isinstance(prompt, list) or (
        isinstance(prompt, str) and re.match(r"""\[\s*["'].*["']\s*\]\s*$""", prompt, re.S)
    ):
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


def _answers(conversation: list[Message]) -> list[str]:
    return [message.content for message in conversation if message.role == "assistant"]
