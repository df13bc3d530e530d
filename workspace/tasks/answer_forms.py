"""Each type of question as choices and texts, which is all that a model's structured output is asked for."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workspace.model import Json
from workspace.model.votes import comparable

NOTHING = "NONE"


@dataclass(frozen=True)
class Form:
    name: str
    # A line of the model's instructions.
    meaning: str
    # The keys of its reply, each with the values that it can have, or none for free text.
    keys: dict[str, list[str]]
    # The answer, from the reply and the item's fields, or None if the reply makes none.
    read: Callable[[dict[str, str], Json], Any]


def form_of(question: Json) -> Form:
    name, settings = question["name"], question["settings"]
    texts = {str(option["value"]): option.get("text") or "" for option in settings.get("options") or []}
    meaning, labels = f"- {name}: {question['title']} {json.dumps(texts, ensure_ascii=False)}", list(texts)
    match settings["type"]:
        case "multi_label_selection":
            return _one_key_a_label(name, meaning, labels)
        case "ranking":
            return _one_key_a_rank(name, meaning, labels)
        case "span":
            return _quotations(name, meaning, labels, settings["field"])
        case "rating":
            return Form(name, meaning, {name: labels}, lambda reply, _: int(reply[name]))
        case _:
            return Form(name, meaning, {name: labels}, lambda reply, _: reply[name])


def _one_key_a_label(name: str, meaning: str, labels: list[str]) -> Form:
    keys = {f"{name}: {label}": label for label in labels}

    def read(reply: dict[str, str], fields: Json) -> list[str]:
        return sorted(label for key, label in keys.items() if reply[key] == "yes")

    return Form(name, f"{meaning} Say of each whether it applies.", {key: ["yes", "no"] for key in keys}, read)


def _one_key_a_rank(name: str, meaning: str, labels: list[str]) -> Form:
    keys = [f"{name}: rank {rank}" for rank in range(1, len(labels) + 1)]

    def read(reply: dict[str, str], fields: Json) -> list[Json] | None:
        order = [reply[key] for key in keys]
        is_whole = sorted(order) == sorted(labels)
        return [{"value": label, "rank": rank} for rank, label in enumerate(order, 1)] if is_whole else None

    return Form(name, f"{meaning} Give each once, the best at rank 1.", dict.fromkeys(keys, labels), read)


def _quotations(name: str, meaning: str, labels: list[str], field: str) -> Form:
    """Models cannot count characters, so they quote, and we find the quotation."""
    keys = {f"{name}: {label}": label for label in labels}

    def read(reply: dict[str, str], fields: Json) -> list[Json] | None:
        spans, text = [], fields.get(field, "")
        for key, label in keys.items():
            after: dict[str, int] = {}
            for quoted in filter(None, map(str.strip, reply[key].splitlines())):
                if quoted == NOTHING:
                    continue
                start = text.find(quoted, after.get(quoted, 0))
                if start < 0:
                    return None
                after[quoted] = start + len(quoted)
                spans.append({"label": label, "start": start, "end": after[quoted]})
        return comparable(spans)

    how = f"For each, quote its passages of `{field}` exactly, one a line, or write {NOTHING}."
    return Form(name, f"{meaning} {how}", {key: [] for key in keys}, read)
