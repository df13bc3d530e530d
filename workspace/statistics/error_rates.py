"""How many rows are wrong, from the blind audit: by origin, and at each size of a selection."""

from workspace.errors import counted
from workspace.judging.selection import Pool, Selection
from workspace.model import Json, Mask
from workspace.statistics.audit import labelled
from workspace.statistics.intervals import as_json
from workspace.statistics.sample import Sample, Tally

OVERALL = "overall"
CURVE = [step / 20 for step in range(1, 21)]


def error_rates(sample: Sample, pool: Pool, reach: Mask | None = None) -> Json:
    """By origin: "before" among all rows of the slice, and "after" among the unread ones that are kept.

    `reach` is that of a selection, if there is one.
    """
    origins, whole = pool.fates.dataset.items.origins, pool.slice & labelled(pool.fates)
    kept, by_risk = pool.as_if_unread if reach is None else reach, pool.is_by_risk or reach is not None
    groups = {OVERALL: pool.slice}
    if len(names := sorted(origins.take(pool.slice).counts())) > 1:
        groups |= {name: origins.where(name.__eq__) for name in names}
    rates = {}
    for name, members in groups.items():
        before = sample.of_all(whole & members, pool.is_by_risk)
        rates[name] = {
            "before": figure(before),
            "after": figure(sample.of_unread(kept & members, pool.unread, by_risk)),
        }
    return rates


def curve(sample: Sample, selection: Selection) -> list[Json]:
    """The error among the unread rows of `--keep` at each share that leaves any."""
    pool, points = selection.pool, []
    for keep in CURVE:
        if (rows := pool.rows_for(keep)) > pool.read.sum():
            points.append({"keep": keep, "rows": rows} | figure(tally_at(sample, selection, rows)))
    return points


def tally_at(sample: Sample, selection: Selection, rows: int) -> Tally:
    pool = selection.pool
    return sample.of_unread(selection.reach(rows), pool.unread, by_risk=pool.is_by_risk or rows < pool.size)


def figure(tally: Tally) -> Json:
    found = {"checked": tally.checked, "wrong": tally.wrong} | as_json("rate", tally.estimate())
    if tally.is_outdated:
        found["note"] = f"{counted(tally.latecomers, 'row')} came after the audit, so it has to be drawn again"
    return found


def about_audit(sample: Sample) -> Json:
    """How far it has got, and what its figures mean."""
    slips = sample.of_all(sample.checked).slips
    if slips:
        meaning = (
            f"Disagreements were answered again, which shows that {slips.slip_rate:.1%} of annotators' answers are "
            "slips. The figures allow for that, and are the source's own errors."
        )
    else:
        meaning = (
            "Too few disagreements were answered by a second person to measure annotators' own slips. The figures are "
            "how often one annotator disagrees with the source, which counts those slips as errors too."
        )
    counts = {"answered": int(sample.checked.sum()), "held_out": int(sample.held_out.sum())}
    return counts | {"slip_rate": slips.slip_rate if slips else None, "meaning": meaning}
