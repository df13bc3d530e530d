"""Each annotator's work: how much, how fast, how right, and whether it stands out."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from workspace.embedded import exclusions
from workspace.judging.ballots import Ballots
from workspace.judging.fates import Fates
from workspace.judging.settled import Evidence
from workspace.model import PREFERENCE, Json, Vote
from workspace.model.votes import comparable
from workspace.statistics.agreement import Suggested
from workspace.statistics.intervals import rate
from workspace.statistics.judges import judges
from workspace.statistics.marks import Score, Standing, side_marks, standing
from workspace.tasks import task_of

__all__ = ["judges", "marked_warnings", "people"]

BREAK_SECONDS = 600
FEWEST_GAPS = 3
# Without proof from hidden checks, these mark someone who has given enough answers, beside colleagues who have too.
ANSWERS_TO_COMPARE = 50
HASTY_SECONDS, HASTY_SHARE_OF_USUAL = 2.0, 0.25
ACCEPTS_ALL, COLLEAGUES_ACCEPT = 0.99, 0.85

CHECKS_OFF = "Hidden checks are off: push with --hidden-checks 0.05 to learn each person's accuracy."
CHECKS_REMOTE = "Another Argilla server cannot deal hidden checks."
NOTHING_SETTLED = "No item is settled yet, so there are no hidden checks: answer 60 records yourself, or run an audit."
NONE_ANSWERED = "Someone who has answered no hidden check has no accuracy. Owners and admins get none."


def people(fates: Fates) -> list[Json]:
    """The busiest first. Someone who is excluded is measured against the votes that count."""
    votes, by_person = fates.votes, defaultdict(list)
    for vote in votes.stored("annotator"):
        by_person[vote.voter].append(vote)
    for answer in votes.checks:
        by_person.setdefault(answer.vote.voter, [])
    if not by_person:
        return []
    team = _Team(fates)
    figures = {voter: team.figures(voter, cast) for voter, cast in by_person.items()}
    for voter in figures.keys() - team.standing.proven:
        colleagues = [other for key, other in figures.items() if key != voter and not other["excluded"]]
        figures[voter]["marks"] += _unlike(figures[voter], colleagues)
    for voter in figures.keys() & votes.leads:
        if figures[voter]["name"] == fates.dataset.home.credentials.username:
            figures[voter]["marks"] = []  # the home's own account cannot be excluded
    return sorted(figures.values(), key=lambda person: -person["submitted"])


def marked_warnings(fates: Fates) -> list[str]:
    """A sentence for each person who stands out and whose answers still count."""
    return [
        f"{person['name']} stands out, and their answers still count. {' '.join(person['marks'])} "
        f"To leave them out: workspace users exclude {shlex.quote(person['name'])}"
        for person in people(fates)
        if person["marks"] and not person["excluded"]
    ]


class _Team:
    """What every person's figures are worked out from."""

    def __init__(self, fates: Fates) -> None:
        self._fates, votes = fates, fates.votes
        peers = [vote for vote in votes.submitted if vote.kind != "lead"]
        self._cast: dict[str, Ballots] = {
            question: fates.verdicts.cast(question, peers) for question in task_of(fates.dataset).closed_questions
        }
        self._suggested = Suggested(fates)
        self._excluded = {vote.voter for vote in votes.excluded} | exclusions.read(fates.dataset.home).keys()
        self._notes = Counter(note.name for notes in votes.notes.values() for note in notes)
        self._checks = defaultdict(list)
        for answer in votes.checks:
            self._checks[answer.vote.voter].append(answer.vote)
        has_checks = fates.dataset.settings.hidden_checks or votes.checks
        self.standing = standing(Evidence.of(fates.dataset, votes)) if has_checks else Standing()

    def figures(self, voter: str, votes: list[Vote]) -> Json:
        with_checks = [*votes, *self._checks[voter]]
        name, statuses = with_checks[-1].name, Counter(vote.status for vote in votes)
        submitted = [vote for vote in votes if vote.status == "submitted"]
        sides = Counter(str(vote.values.get(PREFERENCE)) for vote in submitted)
        accepted = Counter(self._suggested.matches(vote) for vote in submitted if not self._suggested.was_hidden(vote))
        with_verdicts, with_lead = Counter[bool](), Counter[bool]()
        for vote in submitted:
            agrees = self._agrees(vote)
            if agrees is not None:
                with_verdicts[agrees] += 1
                with_lead[agrees] += vote.item_id in self._fates.votes.finals
        return {
            "name": name,
            "excluded": voter in self._excluded,
            "submitted": statuses["submitted"],
            "discarded": statuses["discarded"],
            "drafts": statuses["draft"],
            "notes": self._notes[name],
            "median_seconds": _pace(with_checks),
            "accuracy": self._accuracy(self.standing.scores.get(voter, Score())),
            "accepts_suggestions": rate(accepted[True], accepted[True] + accepted[False]),
            "agrees_with_verdicts": rate(with_verdicts[True], with_verdicts.total()),
            "agrees_with_lead": rate(with_lead[True], with_lead.total()),
            "chooses_a": rate(sides["a"], sides["a"] + sides["b"]),
            "marks": [*self.standing.marks.get(voter, []), *side_marks(sides, self._source_sides(submitted))],
        }

    def _source_sides(self, votes: list[Vote]) -> Counter[str]:
        items = self._fates.dataset.items
        sides = items.labels.map(lambda labels: str(labels.get(PREFERENCE)))
        return sides.take(items.positions(vote.item_id for vote in votes)).counts()

    def _accuracy(self, score: Score) -> Json:
        figure, dataset = rate(score.checks - score.missed, score.checks), self._fates.dataset
        if score.checks:
            return figure
        if not dataset.settings.hidden_checks:
            return figure | {"note": CHECKS_REMOTE if dataset.is_remote else CHECKS_OFF}
        return figure | {"note": NONE_ANSWERED if self.standing.settled else NOTHING_SETTLED}

    def _agrees(self, vote: Vote) -> bool | None:
        """Whether a vote is the verdict on every question, or None if there is nothing to compare it with."""
        final = self._fates.votes.finals.get(vote.item_id)
        if final and final.status == "discarded":
            return None  # the lead threw it out, and so named no right answer
        # Agreeing with one's own lone vote says nothing. An open split counts against everyone in it: left out, it
        # would give every member of a pair 100%.
        own = int(vote.voter not in self._excluded)
        compared = [
            comparable(vote.values[question]) == self._fates.verdicts.labels[question].get(vote.item_id)
            for question, ballots in self._cast.items()
            if question in vote.values and (final or len(ballots.get(vote.item_id, ())) > own)
        ]
        return all(compared) if compared else None


def _unlike(person: Json, colleagues: list[Json]) -> Iterator[str]:
    """Weaker signs than hidden checks, since people are given different records."""
    busy = [other for other in colleagues if other["submitted"] >= ANSWERS_TO_COMPARE]
    if person["submitted"] < ANSWERS_TO_COMPARE:
        return
    pace, paces = person["median_seconds"], [other["median_seconds"] for other in busy if other["median_seconds"]]
    if pace is not None and paces and pace < min(HASTY_SECONDS, HASTY_SHARE_OF_USUAL * median(paces)):
        yield f"Takes {pace:g} s for a record, where colleagues take {median(paces):g} s."
    own, others = person["accepts_suggestions"], [other["accepts_suggestions"] for other in busy]
    rates = [figure["rate"] for figure in others if figure["of"] >= ANSWERS_TO_COMPARE]
    if own["of"] >= ANSWERS_TO_COMPARE and own["rate"] >= ACCEPTS_ALL and rates and median(rates) <= COLLEAGUES_ACCEPT:
        yield f"Accepted {own['rate']:.0%} of {own['of']:,} suggestions, where colleagues accept {median(rates):.0%}."


def _pace(votes: list[Vote]) -> float | None:
    times = sorted(vote.at for vote in votes if vote.at and vote.status != "draft")
    gaps = [(then - first).total_seconds() for first, then in pairwise(times)]
    working = [gap for gap in gaps if 0 < gap < BREAK_SECONDS]
    return round(median(working), 1) if len(working) >= FEWEST_GAPS else None
