"""Votes: what the source, annotators, the lead and models say about items."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from workspace.model.argilla import Response, ResponseStatus
from workspace.model.basics import Labels

VoterKind = Literal["source", "annotator", "lead", "model"]
# "clear" ends an earlier override.
Decision = Literal["keep", "drop", "review", "clear"]

PREFERENCE = "preference"
SIDES = {"a": 0, "b": 1}
OTHER_SIDE = {"a": "b", "b": "a"}
# A source's row that names no judge is the vote of someone who cast no other.
ANONYMOUS = "anonymous-"


def seen_from(swapped: bool, label: str) -> str:
    """Translate a preference between the order of a row's sides and the order on screen, in either direction."""
    return OTHER_SIDE.get(label, label) if swapped else label


def preferred_side(labels: Labels) -> int | None:
    """The index on screen of the candidate that these labels prefer, if they prefer one."""
    return SIDES.get(labels.get(PREFERENCE, ""))


def disagree(first: Labels, second: Labels) -> bool:
    """Whether two voters differ on a question that both answered."""
    return any(comparable(first[question]) != comparable(second[question]) for question in first.keys() & second.keys())


def comparable(answer: Any) -> Any:
    """An answer to any type of question, in one form whatever order its parts were given in."""
    if not isinstance(answer, list):
        return answer
    if not all(isinstance(part, dict) for part in answer):
        return sorted(answer)
    if all("value" in part for part in answer):
        ranking = [{"value": part["value"], "rank": part.get("rank")} for part in answer]
        return sorted(ranking, key=lambda part: (part["rank"] or len(answer) + 1, part["value"]))
    spans = [{key: part[key] for key in ("label", "start", "end")} for part in answer]
    return sorted(spans, key=lambda span: (span["start"], span["end"], span["label"]))


class Vote(Struct, gc=False):
    """One voter's answers to one item. A preference is always for the sides as they are on screen."""

    item_id: str
    voter: str
    kind: VoterKind
    values: Labels
    status: ResponseStatus = "submitted"
    # The voter saw the sides the other way round.
    swapped: bool = False
    at: datetime | None = None
    name: str = ""

    @classmethod
    def of(cls, response: Response, kind: VoterKind) -> "Vote":
        return cls(
            response.item_id,
            response.user_id,
            kind,
            response.values,
            response.status,
            at=response.at,
            name=response.username,
        )

    def as_response(self) -> Response:
        return Response(self.item_id, self.voter, self.status, self.values, self.name, self.at)


class Override(Struct, gc=False):
    """The lead's vote on what becomes of some items, whatever people and rules made of them."""

    decision: Decision
    item_ids: list[str]
    # The items were named one by one, and so were read. Those of a whole filter were not.
    is_read: bool
    at: datetime
    name: str = ""
    note: str = ""
    number: int = 0


class Verdict(Struct, gc=False):
    """What the votes on an item add up to."""

    # The source's answer where nobody voted on a question, and None where the votes are split.
    labels: Labels
    # How many people here submitted an answer. The lead's stands for all.
    people: int = 0
    # For each text question, the texts that they wrote in place of the original, latest first.
    rewrites: dict[str, list[str]] = {}
    # The source cast no vote, so there is nothing for people to correct.
    is_first: bool = False
