"""The size of each topic, and how wrong its rows are."""

from workspace.judging.fates import Fates
from workspace.judging.selection import Pool
from workspace.judging.topics import has_topics
from workspace.model import Json
from workspace.statistics.audit import read_sample
from workspace.statistics.error_rates import figure
from workspace.statistics.intervals import as_json

NO_AUDIT = {"checked": 0, "wrong": 0} | as_json("rate", None) | {"note": "no audit yet"}


def topics(fates: Fates) -> list[Json]:
    """Largest first. `risk` and `error` are for the kept items that nobody has read, and `where` selects the topic.

    With none, `judging.topics.why_no_topics` says why.
    """
    if not has_topics(fates.dataset):
        return []
    key, pool, sample = fates.keys.topic_key, Pool(fates), read_sample(fates)
    column, found = fates.keys.column(key), []
    for code, name in enumerate(column.values):
        if name is None:
            continue
        members = column.codes == code
        unread = members & pool.unread
        tally = sample and sample.of_unread(pool.as_if_unread & members, pool.unread, by_risk=False)
        found.append(
            {
                "name": name,
                "where": f"{key}={name}",
                "items": int(members.sum()),
                "kept": int(unread.sum() + (members & pool.read).sum()),
                "risk": float(fates.forecast.chances[unread].mean()) if unread.any() else None,
                "error": figure(tally) if tally else dict(NO_AUDIT),
            }
        )
    return sorted(found, key=lambda topic: (-topic["items"], topic["name"]))
