"""`review`: putting disputed items in front of the lead, in a dataset that annotators cannot open."""

from dataclasses import dataclass

from workspace.commands.opening import changing
from workspace.home import HomePath
from workspace.judging.fates import assess
from workspace.model import Progress, silent
from workspace.stores import REVIEW_SUFFIX, find_review_store, open_store
from workspace.sync.review import fill_review


@dataclass(frozen=True)
class ReviewResult:
    dataset: str
    disputed: int
    settled: int


def review(name: str, *, home: HomePath = None, progress: Progress = silent) -> ReviewResult:
    """Fill the dataset `NAME-review` with the items whose votes are split. An answer given there is final."""
    with changing(name, home, progress) as dataset:
        store = open_store(dataset)
        fates, items = assess(dataset, store, progress), dataset.items
        is_split = fates.outcomes.where(lambda outcome: "disputed" in (outcome.review, outcome.reason))
        disputed = items.ids_of(is_split & ~items.withdrawn & ~items.mask(fates.votes.finals))
        if disputed or fates.votes.finals or find_review_store(dataset):
            fill_review(fates, store, disputed)
    return ReviewResult(name + REVIEW_SUFFIX, len(disputed), len(fates.votes.finals))
