"""The pass over the items, for the signals that look at one at a time. It also makes the items' gists."""

from array import array
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from workspace.enrich.processes import processes
from workspace.home import Home
from workspace.home.images import Images
from workspace.home.parts import Lines
from workspace.model import ImageFacts, Progress, Reading
from workspace.settings import Settings
from workspace.signals.image_faults import current_facts
from workspace.signals.signal import Signal, Subject, Survey
from workspace.signals.summaries import gist
from workspace.workers import usable_cores

STAGE = "Checking"
MOST_PROCESSES = 4  # each takes about 100 MB, and with more the other signals are the slower part
PARTS_AHEAD = 8  # so that this process goes on while another is starting

Readings = dict[str, list[Reading]]


def read_each_item(survey: Survey, due: list[Signal], progress: Progress) -> Readings:
    dataset = survey.dataset
    checks = {signal.name: signal.of_item for signal in due if signal.of_item}
    readings: Readings = {name: [] for name in checks}
    wants_gists = any("near copies" in signal.needs for signal in due)
    if not checks and not wants_gists:
        return readings
    look = _Look(checks, wants_gists, dataset.settings, dataset.home)
    jobs = ((len(lines.places), lines) for lines in dataset.lines_of(~dataset.items.withdrawn))
    done = 0
    with processes(min(usable_cores(), MOST_PROCESSES), including_this=True) as workers:
        for count, (found, gists) in workers.map(look.at, jobs, PARTS_AHEAD):
            for name, some in found.items():
                readings[name] += some
            survey.gists += gists
            done += count
            progress(STAGE, done, dataset.manifest.items)
    return readings


@dataclass(frozen=True)
class _Look:
    """All that another process needs to check some items."""

    checks: dict[str, Callable[[Subject], Iterable[str]]]
    wants_gists: bool
    settings: Settings
    home: Home

    def at(self, lines: Lines) -> tuple[Readings, "array[int]"]:
        items = list(lines.decode(lines.encoded()))
        facts: dict[str, ImageFacts] = {}
        subjects = [Subject(item, facts, self.settings) for item in items]
        shas = {picture.sha for subject in subjects for picture in subject.pictures}
        if self.checks and shas:
            with closing(Images(self.home)) as images:
                facts |= current_facts(images, shas)
        readings: Readings = {name: [] for name in self.checks}
        for name, check in self.checks.items():
            for subject in subjects:
                if details := list(check(subject)):
                    readings[name].append(Reading(subject.item.id, detail="; ".join(details)))
        return readings, array("Q", map(gist, items) if self.wants_gists else ())
