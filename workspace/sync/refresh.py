"""What follows any change to a dataset's rows, settings, audit, signals or models' votes."""

from functools import cache

from workspace.home.dataset import Dataset
from workspace.home.vectors import has_all_vectors
from workspace.judging import preference
from workspace.judging.fates import Fates, withdrawn_reviews
from workspace.judging.findings import Findings
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes, read_votes
from workspace.model import Progress, Store
from workspace.signals.run import update_signals
from workspace.sync import publish
from workspace.sync.checks import take_share
from workspace.sync.metadata import note_metadata, repair_metadata
from workspace.sync.queue import rank_queue
from workspace.sync.records import RecordMaker
from workspace.sync.schema import apply_schema, wanted_schema
from workspace.sync.topics import update_topics
from workspace.sync.vectors import add_vectors, exchange_vectors
from workspace.workers import Workers

QUEUE_STEP = "queue"


def refresh(dataset: Dataset, store: Store, progress: Progress, force: bool = False) -> publish.Published:
    """Bring signals, records and the queue up to date. With `force`, run the signals and rank again in any case."""
    manifest = dataset.manifest
    if wanted_schema(dataset) != manifest.schema:
        apply_schema(dataset, store)

    # Most pushes can do without the votes, which take a pass over a remote dataset to read.
    @cache
    def judged() -> tuple[Votes, Verdicts]:
        votes = read_votes(dataset, store)
        return votes, Verdicts(dataset, votes)

    has_withdrawn = any(source.withdrawn for source in manifest.sources)
    update_signals(dataset, withdrawn_reviews(dataset, *judged()) if has_withdrawn else {}, progress, force)
    findings = Findings(dataset)
    maker = RecordMaker(dataset, store, findings)
    repaired = repair_metadata(dataset, store, maker)
    published = publish.publish(dataset, store, maker, progress)
    published.updated += repaired
    note_metadata(dataset, store)
    if (
        take_share(dataset, store)
        or force
        or published.added
        or manifest.done.get(QUEUE_STEP) != manifest.done[publish.STEP]
    ):
        exchange_vectors(dataset, store, maker)
        if not dataset.is_remote:  # another server orders its own queue
            judged.cache_clear()  # an import brings answers with its records
            rank_queue(Fates(dataset, *judged(), findings, may_fit=False), store)
        dataset.finished(QUEUE_STEP, manifest.done[publish.STEP])
    return published


def refresh_with_vectors(dataset: Dataset, store: Store, workers: Workers, progress: Progress) -> None:
    """The second pass of a push, while people can already work."""
    if not dataset.settings.embedding:
        return
    lacks_vectors = not has_all_vectors(dataset)
    if lacks_vectors:
        add_vectors(dataset, store, RecordMaker(dataset, store, Findings(dataset)), workers, progress)
        note_metadata(dataset, store)
    has_new_topics = update_topics(dataset, workers, progress)
    if not lacks_vectors and not has_new_topics:
        return
    if preference.fit_if_due(dataset, progress):
        dataset.finished(QUEUE_STEP, "")
    refresh(dataset, store, progress)
