"""Each annotator's work: how much, how fast, and how well it agrees with the verdicts."""

from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median

from workspace.judging.ballots import Ballots
from workspace.judging.fates import Fates
from workspace.model import PREFERENCE, Json, Vote
from workspace.model.votes import comparable
from workspace.statistics.intervals import rate
from workspace.tasks import task_of

BREAK_SECONDS = 600
FEWEST_GAPS = 3


def people(fates: Fates) -> list[Json]:
    """The busiest first."""
    by_person = defaultdict(list)
    for vote in fates.votes.of("annotator"):
        by_person[vote.name].append(vote)
    peers = [vote for vote in fates.votes.submitted if vote.kind != "lead"] if by_person else []
    cast = {question: fates.verdicts.cast(question, peers) for question in task_of(fates.dataset).closed_questions}
    figures = [_person(fates, cast, name, votes) for name, votes in by_person.items()]
    return sorted(figures, key=lambda person: -person["submitted"])


def _person(fates: Fates, cast: dict[str, Ballots], name: str, votes: list[Vote]) -> Json:
    statuses = Counter(vote.status for vote in votes)
    submitted = [vote for vote in votes if vote.status == "submitted"]
    sides = Counter(str(vote.values.get(PREFERENCE)) for vote in submitted)
    with_verdicts, with_lead = Counter[bool](), Counter[bool]()
    for vote in submitted:
        agrees = _agrees(fates, cast, vote)
        if agrees is not None:
            with_verdicts[agrees] += 1
            with_lead[agrees] += vote.item_id in fates.votes.finals
    return {
        "name": name,
        "submitted": statuses["submitted"],
        "discarded": statuses["discarded"],
        "drafts": statuses["draft"],
        "median_seconds": _pace(votes),
        "agrees_with_verdicts": rate(with_verdicts[True], with_verdicts.total()),
        "agrees_with_lead": rate(with_lead[True], with_lead.total()),
        "chooses_a": rate(sides["a"], sides["a"] + sides["b"]),
    }


def _agrees(fates: Fates, cast: dict[str, Ballots], vote: Vote) -> bool | None:
    """Whether a vote is the verdict on every question, or None if there is nothing to compare it with."""
    final = fates.votes.finals.get(vote.item_id)
    if final and final.status == "discarded":
        return None  # the lead threw it out, and so named no right answer
    # Agreeing with one's own lone vote says nothing. An open split counts against everyone in it: left out, it would
    # give every member of a pair 100%.
    compared = [
        comparable(vote.values[question]) == fates.verdicts.labels[question][vote.item_id]
        for question, ballots in cast.items()
        if question in vote.values and (final or len(ballots[vote.item_id]) > 1)
    ]
    return all(compared) if compared else None


def _pace(votes: list[Vote]) -> float | None:
    times = [vote.at for vote in votes if vote.at and vote.status != "draft"]
    gaps = [(then - first).total_seconds() for first, then in pairwise(times)]
    working = [gap for gap in gaps if 0 < gap < BREAK_SECONDS]
    return round(median(working), 1) if len(working) >= FEWEST_GAPS else None
