"""`review`: putting disputed items in front of the lead, in a dataset that annotators cannot open."""

from dataclasses import dataclass

from workspace.commands.opening import changing
from workspace.home import HomePath
from workspace.judging.fates import assess
from workspace.model import Progress, silent
from workspace.stores import REVIEW_SUFFIX, open_store
from workspace.sync.review import fill_review


@dataclass(frozen=True)
class ReviewResult:
    dataset: str
    disputed: int
    settled: int


def review(name: str, *, home: HomePath = None, progress: Progress = silent) -> ReviewResult:
    """Fill the dataset `NAME-review` with the items that are disputed or were sent there. Answers there are final."""
    with changing(name, home, progress) as dataset:
        store = open_store(dataset)
        fates = assess(dataset, store, progress)
        waiting = fill_review(fates, store)
    return ReviewResult(name + REVIEW_SUFFIX, waiting, len(fates.votes.finals))
