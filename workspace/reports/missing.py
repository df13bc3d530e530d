"""Why a figure is missing, and what would give it."""

from workspace.errors import counted
from workspace.judging.fates import Fates
from workspace.model import Store
from workspace.reports.next_steps import unanswered_draws
from workspace.signals.stored import read_audit
from workspace.statistics.intervals import FEWEST


def why_no_error_rate(fates: Fates) -> str:
    draws = len(read_audit(fates.dataset))
    if not draws:
        return "No audit has been drawn."
    if waiting := unanswered_draws(fates):
        return f"The audit has {draws - waiting:,} of its {counted(draws, 'answer')}, and needs some in every origin."
    return f"The audit has under {FEWEST} answers on rows like the unread ones, or none in some origin."


def why_no_agreement(store: Store) -> str:
    if store.schema().overlap == 1:
        return "At overlap 1 each record gets one answer, so there is little to compare. Push with --overlap 2."
    return f"Under {FEWEST} items have had answers from several people so far."


def missing_figures(fates: Fates, store: Store) -> dict[str, str]:
    """For each figure that counts alone show to be missing. `status` can afford no more."""
    missing = {}
    draws = len(read_audit(fates.dataset))
    if draws - unanswered_draws(fates) < FEWEST:
        missing["error rate"] = why_no_error_rate(fates)
    votes = fates.votes
    voters = (len(votes.by_annotators.get(i, [])) + len(votes.by_judges.get(i, [])) for i in _voted(fates))
    if sum(count > 1 for count in voters) < FEWEST:
        missing["agreement"] = why_no_agreement(store)
    return missing


def _voted(fates: Fates) -> set[str]:
    return fates.votes.by_annotators.keys() | fates.votes.by_judges.keys()
