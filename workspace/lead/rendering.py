"""Rendering the lead's views. Jinja escapes every value, so what users wrote stays text."""

from functools import cache
from urllib.parse import urlencode

import jinja2

from workspace.reports.page import templates


def render(view: str, dataset: str, /, **values: object) -> str:
    def link(view: str, **arguments: object) -> str:
        given = {key: value for key, value in arguments.items() if value}
        return "?" + urlencode({"dataset": dataset, "view": view} | given, doseq=True)

    return _templates().get_template(f"{view}.html.jinja").render(values | {"link": link})


@cache
def _templates() -> jinja2.Environment:
    return templates("workspace.lead.templates")
