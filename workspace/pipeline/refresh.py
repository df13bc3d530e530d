"""What follows any change to a dataset's rows, rules, audit or model opinions."""

from workspace.pipeline.check import are_current, run_checks
from workspace.pipeline.publish import Published, publish
from workspace.pipeline.queue import rank_queue
from workspace.pipeline.work import Work


def refresh(work: Work) -> Published:
    """Bring findings, records and the queue up to date with the rows."""
    if not are_current(work):
        run_checks(work)
    published = publish(work)
    if work.manifest.done.get("queue") != work.manifest.done.get("records") or published.added:
        rank_queue(work)
        work.dataset.finished("queue", work.manifest.done.get("records", ""))
    return published
