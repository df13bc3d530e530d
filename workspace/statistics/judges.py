"""The judges that a source names: how much each voted, how often with the others, and for which side."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from workspace.judging.ballots import majority
from workspace.judging.fates import Fates
from workspace.model import PREFERENCE, Json, Vote, seen_from
from workspace.model.votes import SIDES
from workspace.statistics.intervals import FEWEST, rate
from workspace.statistics.marks import STRICT_DOUBT, USUAL_MISSES, exceeds, side_marks

# How much more often than the rest a judge may differ from the others, and not stand out.
MARGIN = 0.1


def judges(fates: Fates) -> list[Json]:
    """Those with enough votes for a figure: the marked first, and then the busiest."""
    by_judge = defaultdict(list)
    for vote in fates.votes.of("source"):
        by_judge[vote.voter].append(vote)
    listed = {name: votes for name, votes in by_judge.items() if len(votes) >= FEWEST}
    matches = {name: Counter(_matches(fates, votes)) for name, votes in listed.items()}
    everyone = sum(matches.values(), Counter[bool]())
    figures = [_judge(name, votes, matches[name], everyone - matches[name]) for name, votes in listed.items()]
    return sorted(figures, key=lambda judge: (not judge["marks"], -judge["votes"]))


def _judge(name: str, votes: list[Vote], own: Counter[bool], others: Counter[bool]) -> Json:
    sides = Counter(seen_from(vote.swapped, str(vote.values.get(PREFERENCE))) for vote in votes)
    marks = list(side_marks(sides))
    usual = others[False] / max(others.total(), 1)
    if exceeds(own[False], own.total(), max(usual + MARGIN, USUAL_MISSES), STRICT_DOUBT) and others.total() >= FEWEST:
        marks.append(f"Against the other voters on {own[False]:,} of {own.total():,} items; the rest, on {usual:.0%}.")
    return {
        "name": name.removeprefix("/"),  # a judge is named within a period, if there is one
        "votes": len(votes),
        "accuracy": rate(own[True], own.total()),
        "chooses_a": rate(sides["a"], sides["a"] + sides["b"]),
        "marks": marks,
    }


def _matches(fates: Fates, votes: list[Vote]) -> Iterator[bool]:
    """Whether each vote for a side is for the lead's, or else for the one that most of the other voters chose."""
    for vote in votes:
        cast = fates.votes.deciding(vote.item_id)
        others = {other.voter: str(other.values.get(PREFERENCE)) for other in cast if other.voter != vote.voter}
        side = majority(others.values()) if others else None
        if side in SIDES and vote.values.get(PREFERENCE) in SIDES:
            yield side == vote.values[PREFERENCE]
