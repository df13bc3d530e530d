"""Reading the responses in Argilla's exports, which are listed by question and not by person."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from workspace.errors import InvalidRowError
from workspace.model import Response, Row


def flat_responses(row: Row, identity: str, questions: Iterable[str]) -> list[Response]:
    """The responses in the flat columns `Q.responses`, `Q.responses.users` and `Q.responses.status`."""
    answers = []
    for question in questions:
        values, users, statuses = (row.get(f"{question}.responses{part}") or [] for part in ("", ".users", ".status"))
        if not isinstance(values, list) or len(users) != len(values):
            raise InvalidRowError(f"`{question}.responses` is not a list with a user for each value")
        statuses = statuses if len(statuses) == len(values) else [None] * len(values)
        answers += [(u, s, question, v) for u, s, v in zip(users, statuses, values, strict=True)]
    return by_person(identity, answers)


def by_person(identity: str, answers: Iterable[tuple[Any, Any, str, Any]]) -> list[Response]:
    """From (user, status, question, value). A response without a status is held as a draft."""
    by_user: dict[str, Response] = {}
    for user, status, question, value in answers:
        try:
            user_id = UUID(str(user)).hex
        except ValueError:
            raise InvalidRowError(f"has a response from {user!r}, which is not a user's id") from None
        known = status in ("submitted", "draft", "discarded")
        fresh = Response(identity, user_id, status if known else "draft", {}, unproven=not known)
        response = by_user.setdefault(user_id, fresh)
        if value is not None:
            response.values[question] = value
    return list(by_user.values())
