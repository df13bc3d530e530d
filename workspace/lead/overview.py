"""The views that need only a dataset's stored figures and Argilla's counts: the overview, topics and people."""

import time

from workspace.embedded.store import LocalStore
from workspace.errors import counted
from workspace.lead.rendering import render as render_view
from workspace.model import Json
from workspace.reports.chart import chart

VIEWS = {"overview": "overview", "topics": "topic_list", "people": "team"}
CHART_WIDTH = 560


def render(view: str, figures: Json, store: LocalStore, is_behind: bool) -> str:
    counts = store.tally(leaving_out=[person["name"] for person in figures["people"] if person["excluded"]])
    done, pending = counts.get("completed", 0), counts.get("pending", 0)
    wanted = (done + pending) * store.schema().overlap - counts.get("submitted", 0) - counts.get("discarded", 0)
    progress = {
        "done": done,
        "records": done + pending,
        "time_left": _time_for(max(wanted, pending), figures["answers_an_hour"]),
        "time_left_in_audit": _time_for(figures["unanswered_draws"], figures["answers_an_hour"]),
    }
    age = _duration(time.time() - figures["made_at"]) if is_behind else ""
    curve = chart(figures["selection"], width=CHART_WIDTH)
    return render_view(VIEWS[view], figures["name"], **figures, progress=progress, chart=curve, age=age)


def _time_for(answers: int, answers_an_hour: float | None) -> str:
    return _duration(3600 * answers / answers_an_hour) if answers and answers_an_hour else ""


def _duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(round(seconds), 1), "second")
    if seconds < 90 * 60:
        return counted(round(seconds / 60), "minute")
    return counted(round(seconds / 3600), "hour")
