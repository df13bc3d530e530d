"""People's answers to any type of question, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

from workspace.display import html
from workspace.model import Json
from workspace.model.votes import comparable

SOURCE = "the source"


def votes_field(
    by_voter: Mapping[str, Json], questions: Sequence[Json], fields: Json, originals: Mapping[str, str]
) -> str:
    """A panel for each voter. `fields` holds the texts that spans are counted in."""
    panels = []
    for voter, values in by_voter.items():
        lines = []
        for question in (question for question in questions if question["name"] in values):
            value = values[question["name"]]
            is_unchanged = value == originals.get(question["name"]) and voter != SOURCE
            words = "(unchanged)" if is_unchanged else in_words(value, question["settings"], fields)
            lines.append(words if len(questions) == 1 else f"{_as_lead_in(question['title'])} {words}")
        panels.append(html.panel(voter, html.text("\n".join(lines))))
    return html.wrapped(panels)


def _as_lead_in(title: str) -> str:
    return title if title.endswith(("?", ":", ")")) else f"{title}:"


def in_words(value: Any, settings: Json, fields: Json) -> str:
    texts = {option["value"]: option.get("text") or str(option["value"]) for option in settings.get("options") or []}

    def named(label: Any) -> str:
        return texts.get(label, str(label))

    match settings["type"]:
        case "multi_label_selection":
            return ", ".join(map(named, value)) or "none"
        case "ranking":
            return ", ".join(f"{part['rank'] or '–'}. {named(part['value'])}" for part in comparable(value))
        case "span":
            text = str(fields.get(settings["field"], ""))
            spans = (f"“{text[span['start'] : span['end']]}” ({named(span['label'])})" for span in comparable(value))
            return ", ".join(spans) or "none"
        case "text":
            return str(value)
        case _:
            return named(value)
