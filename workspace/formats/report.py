"""A report's figures as one self-contained HTML page, with no scripts."""

from datetime import date

import jinja2

from workspace.model import REASONS, Json
from workspace.settings import LICENCE_NOT_STATED

MARKER = '<meta name="generator" content="annotation-workspace">'


def render_report(figures: Json, examples: dict[str, list[Json]], not_enough: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workspace.formats", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format}
    environment.globals["not_stated"] = LICENCE_NOT_STATED
    template = environment.get_template("report.html.jinja")
    return template.render(figures, examples=examples, meanings=REASONS, not_enough=not_enough, today=date.today())
