"""Teams whose habits are known, given hidden checks by the real schedule and marked by the real report."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from workspace import api
from workspace.embedded.schedule import Schedule
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.judging.fates import Fates
from workspace.judging.findings import Findings
from workspace.judging.settled import Evidence
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Labels, Vote
from workspace.model.people import CheckAnswer
from workspace.model.votes import OTHER_SIDE
from workspace.signals.stored import Draw, save_audit
from workspace.statistics.marks import Standing, standing
from workspace.statistics.people import people
from workspace.sync.checks import suggested_labels

SHARE = 0.05
ANSWERS_BETWEEN_UPDATES = 20  # of each person, where the server updates after as many of the whole team
CAREFUL = "careful"
# What someone answers, given chance, the right side, the suggested one, and how often careful people slip.
HABITS: dict[str, Callable[[random.Random, str, str | None, float], str]] = {
    "rubber-stamper": lambda chance, right, suggested, slips: suggested or chance.choice("ab"),
    "always-A": lambda chance, right, suggested, slips: "a",
    "random": lambda chance, right, suggested, slips: chance.choice("ab"),
    CAREFUL: lambda chance, right, suggested, slips: OTHER_SIDE[right] if chance.random() < slips else right,
}


@dataclass(frozen=True)
class Scenario:
    """How the first items come to be settled, and who works. One person has each bad habit."""

    by_lead: int = 0
    audit: int = 0
    overlap: int = 1
    careful: int = 5
    slips: float = 0.1
    source_errors: float = 0.2
    answers: int = 200


class Result(NamedTuple):
    habit: str
    is_marked: bool
    by_checks_alone: bool
    checks: int


def push(home: Path, count: int) -> Dataset:
    rows = [{"prompt": f"Question {n}?", "chosen": f"Yes, {n}.", "rejected": f"No, {n}!"} for n in range(count)]
    source = home.parent / "simulated.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    api.push("pairs", source, name="simulated", hidden_checks=SHARE, vectors=False, home=home)
    return Dataset.open(Home(home), "simulated")


def simulate(dataset: Dataset, scenario: Scenario, seed: int) -> list[Result]:
    team = _Team(dataset, scenario, seed)
    for place in range(scenario.answers):
        if place % ANSWERS_BETWEEN_UPDATES == 0:
            team.update()
        for name in team.habits:
            team.work(name, place)
    team.update()
    votes = team.votes()
    report = people(Fates(dataset, votes, Verdicts(dataset, votes), Findings(dataset)))
    marked = {person["name"] for person in report if person["marks"]}
    return [
        Result(habit, name in marked, name in team.standing.marks, team.dealt[name])
        for name, habit in team.habits.items()
    ]


class _Team:
    def __init__(self, dataset: Dataset, scenario: Scenario, seed: int) -> None:
        self._dataset, self._scenario, self._seed, self._chance = dataset, scenario, seed, random.Random(seed)
        items = dataset.items
        self._source = {key: labels[PREFERENCE] for key, labels in zip(items.ids, items.labels.to_list(), strict=True)}
        self._right = {
            key: OTHER_SIDE[side] if self._chance.random() < scenario.source_errors else side
            for key, side in self._source.items()
        }
        self._queue = self._chance.sample(items.ids, len(items))
        self._blind = {item_id: Draw(place, False) for place, item_id in enumerate(self._queue[: scenario.audit])}
        save_audit(dataset, self._blind, ~items.withdrawn)
        habits = [*(habit for habit in HABITS if habit != CAREFUL), *[CAREFUL] * scenario.careful]
        self.habits = {f"person-{n}": habit for n, habit in enumerate(self._chance.sample(habits, len(habits)))}
        self.standing, self.dealt = Standing(), dict.fromkeys(self.habits, 0)
        self._cast: dict[str, list[Vote]] = defaultdict(list)
        self._checks: list[CheckAnswer] = []
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._offered: dict[bool, list[tuple[str, Labels]]] = {}
        for _ in range(scenario.by_lead):  # who slips as often as anyone
            item_id = self._queue.pop()
            self._cast[item_id].append(self._vote("lead", CAREFUL, item_id, self._source[item_id]))

    def votes(self) -> Votes:
        return Votes([vote for cast in self._cast.values() for vote in cast], checks=self._checks, leads={"lead"})

    def update(self) -> None:
        self.standing, self._offered = standing(Evidence.of(self._dataset, self.votes())), {True: [], False: []}
        self._known = self.standing.known
        for item_id, right in sorted(self.standing.settled.items()):
            suggested, misleads = suggested_labels(
                right, [{PREFERENCE: side} for side in "ab"], f"{self._seed}{item_id}"
            )
            self._offered[misleads].append((item_id, suggested))

    def work(self, name: str, place: int) -> None:
        item_id = next(item_id for item_id in self._queue if item_id not in self._seen[name])
        schedule = Schedule(SHARE, f"{self._seed} {name}", name in self._known)
        if schedule.is_due(place, self.dealt[name]) and self._check(name, schedule.misleads(place), item_id):
            return
        suggested = None if item_id in self._blind else self._source[item_id]
        cast = self._cast[item_id]
        cast.append(self._vote(name, self.habits[name], item_id, suggested))
        dissent = sum(vote.values[PREFERENCE] != self._source[item_id] for vote in cast)
        if len(cast) >= self._scenario.overlap + (item_id in self._blind and dissent == 1):
            self._queue.remove(item_id)

    def _check(self, name: str, misleads: bool, neighbour: str) -> bool:
        for kind in (misleads, not misleads):
            if spare := [offer for offer in self._offered[kind] if offer[0] not in self._seen[name]]:
                item_id, suggested = self._chance.choice(spare)
                suggested = {} if neighbour in self._blind else suggested
                vote = self._vote(name, self.habits[name], item_id, suggested.get(PREFERENCE))
                self._checks.append(CheckAnswer(vote, suggested))
                self.dealt[name] += 1
                return True
        return False

    def _vote(self, name: str, habit: str, item_id: str, suggested: str | None) -> Vote:
        self._seen[name].add(item_id)
        side = HABITS[habit](self._chance, self._right[item_id], suggested, self._scenario.slips)
        return Vote(item_id, name, "annotator", {PREFERENCE: side}, name=name)
