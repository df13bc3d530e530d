"""A report's figures as one self-contained HTML page, with no scripts."""

from datetime import date

import jinja2

from workspace.judging.fates import Fates
from workspace.judging.findings import meanings
from workspace.judging.topics import why_no_topics
from workspace.model import Json
from workspace.reports.chart import chart
from workspace.reports.examples import examples, objections
from workspace.settings import LICENCE_NOT_STATED
from workspace.statistics.intervals import NOT_ENOUGH

MARKER = '<meta name="generator" content="annotation-workspace">'


def templates(*packages: str) -> jinja2.Environment:
    """Ours, after those of any other packages. Every template can use the macros."""
    loaders = [jinja2.PackageLoader(package, ".") for package in (*packages, "workspace.reports")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"number": "{:,}".format, "percent": "{:.1%}".format}
    environment.globals |= {"not_stated": LICENCE_NOT_STATED, "not_enough": NOT_ENOUGH}
    macros = environment.get_template("macros.html.jinja").module
    environment.globals |= {name: getattr(macros, name) for name in ("rate", "bar", "slices")}
    return environment


def render_page(fates: Fates, figures: Json) -> str:
    template = templates().get_template("report.html.jinja")
    return template.render(
        figures,
        today=date.today(),
        is_comparison=bool(fates.dataset.settings.comparison),
        chart=chart(figures["selection"]),
        examples=examples(fates.dataset, fates.findings),
        objections=objections(fates),
        why_no_topics=why_no_topics(fates.dataset),
        meanings=meanings(fates.dataset.settings),
    )
