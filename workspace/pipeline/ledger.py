"""The fate of every row. Exports and reports both count from here, so rows read = rows kept + rows dropped."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from workspace.home.rows import StoredRow
from workspace.model import Item, Outcome, Progress
from workspace.pipeline.check import are_current, benchmarks, run_checks
from workspace.pipeline.judge import Judgement
from workspace.pipeline.work import HomePath, Work, changing

Subset = Literal["cleaned", "reviewed", "all"]


class Entry(NamedTuple):
    """A row, and why it is left out if it is. Only an item's first row has an outcome."""

    row: StoredRow
    reason: str = ""
    detail: str = ""
    outcome: Outcome | None = None


def open_checked(name: str, home: HomePath, progress: Progress) -> Work:
    """Open a dataset, after running any checks that its rows, its rules or a new benchmark have made due."""
    work = Work.open(name, home, progress)
    if are_current(work):
        return work
    with changing(name, home, progress) as work:
        if not are_current(work):
            run_checks(work)
        return work


def entries(
    work: Work, judgement: Judgement, subset: Subset, selected: Callable[[Item], bool], with_values: bool = False
) -> Iterator[Entry]:
    first_rows: dict[str, tuple[str, int]] = {}
    voted: set[tuple[str, str, str, bool]] = set()
    for row in work.dataset.rows(with_values):
        item = row.item
        if item is None:
            yield Entry(row, "invalid", row.problem)
            continue
        # The first row carries every row's votes, and its own comes first.
        ballot = (item.id, item.votes[0].voter, item.votes[0].value, item.swapped) if item.votes else None
        adds_a_vote = ballot is not None and ballot not in voted
        if ballot:
            voted.add(ballot)
        if first := first_rows.get(item.id):
            same = f"the same item as row {first[1]}" + (f" of {first[0]}" if first[0] != row.source else "")
            yield Entry(row, "merged", f"{same}; its vote counts") if adds_a_vote else Entry(row, "duplicate", same)
            continue
        first_rows[item.id] = row.source, row.number
        outcome = judgement.outcomes[item.id]
        if not selected(item):
            yield Entry(row, "filtered", "outside --where", outcome)
        elif subset != "all" and outcome.reason:
            yield Entry(row, outcome.reason, outcome.detail, outcome)
        elif subset == "reviewed" and outcome.review == "unreviewed":
            yield Entry(row, "unreviewed", "nobody has judged it", outcome)
        else:
            yield Entry(row, outcome=outcome)


def leak_note(work: Work) -> tuple[str, bool]:
    """What leaks were checked against, and whether that was no real benchmark when it should have been."""
    if work.settings.imported or (work.task.is_benchmark and not work.manifest.against):
        return "", False
    notes = []
    for benchmark in benchmarks(work):
        if not benchmark.manifest.sample or work.manifest.sample:
            missing = sum(finding.reason in ("image-missing", "image-broken") for finding in benchmark.findings.value)
            lacking = (
                f" ({missing:,} of its {benchmark.manifest.items:,} items had no image to compare)" if missing else ""
            )
            notes.append(benchmark.name + lacking)
    if notes:
        return f"Checked for benchmark leaks against {', '.join(notes)}.", False
    if work.settings.action("benchmark-leak") == "keep":
        return "Not checked for benchmark leaks: the settings turn that check off.", True
    return "Not checked for benchmark leaks: there was nothing to check against.", True
