"""`status`: where each dataset stands, from counts that are already kept, and what to do next with one."""

import shlex
from dataclasses import dataclass, field

from workspace.commands.opening import open_fates, open_home
from workspace.embedded import exclusions
from workspace.errors import WorkspaceError
from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.home.manifest import Location
from workspace.home.vectors import has_all_vectors
from workspace.intake.sdk_datasets import made_elsewhere
from workspace.judging.findings import Findings
from workspace.model import Progress, Store, silent
from workspace.reports.missing import missing_figures
from workspace.reports.next_steps import Step
from workspace.reports.next_steps import next_steps as steps_for
from workspace.statistics.people import people
from workspace.stores import open_store, store_at


@dataclass
class Status:
    """`rows`, `invalid` and `items` leave out what is withdrawn. The counts from `records` on are Argilla's."""

    name: str
    task: str
    workspace: str
    api_url: str | None
    rows: int
    invalid: int
    items: int
    has_vectors: bool
    findings: dict[str, int] = field(default_factory=dict)
    withdrawn: int = 0
    records: int = 0
    completed: int = 0
    submitted: int = 0
    drafts: int = 0
    discarded: int = 0
    # Why Argilla's own counts are missing, if they are.
    problem: str | None = None
    # Whether a push has still to write some of its records.
    is_unfinished: bool = False


@dataclass
class NextSteps:
    next_steps: list[Step] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)


def status(name: str | None = None, *, home: HomePath = None, progress: Progress = silent) -> list[Status]:
    """One entry for the dataset named, or for each dataset in the home."""
    opened = open_home(home, progress)
    elsewhere = made_elsewhere(opened) if name is None or not Dataset.find(opened, name) else []
    others = [_of_sdk_dataset(opened, other, location) for other, location in elsewhere if name in (None, other)]
    if name and others:
        return others
    return [*map(_status, [Dataset.open(opened, name)] if name else Dataset.all(opened)), *others]


def next_steps(name: str, *, home: HomePath = None, progress: Progress = silent) -> NextSteps:
    """The three things most worth doing with a dataset, and why any of its main figures is missing."""
    fates, store = open_fates(name, home, progress)
    return NextSteps(steps_for(fates, store, people(fates)), missing_figures(fates, store))


def quick_next_steps(of: Status, progress: Progress) -> NextSteps:
    """As `status` gives them: none until a push is done, and none that would take reading a dataset from Argilla."""
    if of.problem or of.is_unfinished:
        return NextSteps()
    if of.api_url or not Dataset.find(Home(), of.name):
        why = "That takes reading every record, which the report does."
        return NextSteps([Step("report", "See what to do", why, f"workspace report {shlex.quote(of.name)}")])
    return next_steps(of.name, progress=progress)


def _of_sdk_dataset(home: Home, name: str, location: Location) -> Status:
    store = store_at(home, name, location)
    count = store.count()
    return _with_counts(
        Status(name, "argilla", location.workspace, None, count, 0, count, has_vectors=False), store, home
    )


def _status(dataset: Dataset) -> Status:
    manifest = dataset.manifest
    live = [source for source in manifest.sources if not source.withdrawn]
    result = Status(
        name=dataset.name,
        task=dataset.settings.task,
        workspace=manifest.location.workspace,
        api_url=manifest.location.api_url,
        rows=sum(source.rows for source in live),
        invalid=sum(source.invalid for source in live),
        items=manifest.items,
        has_vectors=has_all_vectors(dataset),
        findings=Findings(dataset).counts,
        withdrawn=sum(source.rows for source in manifest.sources if source.withdrawn),
    )
    try:
        result = _with_counts(result, open_store(dataset), dataset.home)
    except WorkspaceError as error:
        result.problem = str(error)
        return result
    result.is_unfinished = result.records < result.items and len(dataset.records) < result.items
    return result


def _with_counts(result: Status, store: Store, home: Home) -> Status:
    counts = store.tally(leaving_out=exclusions.read(home).values())
    result.completed, result.submitted = counts.get("completed", 0), counts.get("submitted", 0)
    result.drafts, result.discarded = counts.get("draft", 0), counts.get("discarded", 0)
    result.records = result.completed + counts.get("pending", 0)
    return result
