"""How fast the whole team is answering."""

from itertools import pairwise

from workspace.judging.votes import Votes
from workspace.statistics.people import BREAK_SECONDS

RECENT_ANSWERS, FEWEST_GAPS = 500, 5
FEWEST_SECONDS = 2  # answers that were imported or sent in bulk share one moment


def answers_an_hour(votes: Votes) -> float | None:
    """Over the latest answers, leaving out the breaks in which nobody worked."""
    times = sorted(vote.at for vote in votes.of("annotator") if vote.at and vote.status != "draft")
    gaps = [(then - first).total_seconds() for first, then in pairwise(times[-RECENT_ANSWERS:])]
    working = [gap for gap in gaps if gap < BREAK_SECONDS]
    if len(working) < FEWEST_GAPS or sum(working) < FEWEST_SECONDS:
        return None
    return round(3600 * len(working) / sum(working), 1)
