"""Keeping an audit true to whose answers count."""

from collections import defaultdict

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.judging.votes import Votes
from workspace.model import Reading
from workspace.signals.stored import ANSWERED_BEFORE, AUDIT, INTERNAL, read_audit

# For a draw that only excluded people had answered before it was drawn: their ids.
SEEN_BY_EXCLUDED = "workspace:seen-by-excluded"


def follow_in_audit(dataset: Dataset, votes: Votes) -> None:
    """Such a draw is unread again, so it must be blind, or the audit would leave out the rows that looked worst.

    It stops being blind if one of those people is included again.
    """
    draws, excluded = read_audit(dataset), defaultdict(set)
    for vote in votes.excluded:
        if vote.status != "draft":
            excluded[vote.item_id].add(vote.voter)
    earlier = {item_id: str(voters) for item_id, voters in dataset.signals.values(SEEN_BY_EXCLUDED).items()}
    before = {item_id for item_id, draw in draws.items() if draw.answered_before or item_id in earlier}
    seen = {item_id: " ".join(sorted(excluded[item_id])) for item_id in before - votes.answered if excluded[item_id]}
    seen |= {item_id: voters for item_id, voters in earlier.items() if excluded[item_id] >= set(voters.split())}
    if seen == earlier:
        return
    before -= seen.keys()
    readings = [Reading(key, draw.position, ANSWERED_BEFORE if key in before else "") for key, draw in draws.items()]
    dataset.signals.replace(
        {
            AUDIT: (SignalVersion("internal", inputs=digest(readings)), readings),
            SEEN_BY_EXCLUDED: (INTERNAL, [Reading(item_id, voters) for item_id, voters in seen.items()]),
        }
    )
