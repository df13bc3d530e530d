"""A report's figures as one self-contained HTML page, with no scripts."""

from datetime import date

import jinja2

from workspace.judging.fates import Fates
from workspace.judging.findings import meanings
from workspace.model import Json
from workspace.reports.chart import chart
from workspace.reports.examples import examples, objections
from workspace.settings import LICENCE_NOT_STATED
from workspace.statistics.intervals import NOT_ENOUGH

MARKER = '<meta name="generator" content="annotation-workspace">'


def render_page(fates: Fates, figures: Json) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("workspace.reports", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format}
    environment.globals |= {"not_stated": LICENCE_NOT_STATED, "not_enough": NOT_ENOUGH, "today": date.today()}
    return environment.get_template("report.html.jinja").render(
        figures,
        chart=chart(figures["selection"]),
        examples=examples(fates.dataset, fates.findings),
        objections=objections(fates),
        meanings=meanings(fates.dataset.settings),
    )
