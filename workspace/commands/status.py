"""`status`: where each dataset stands, from counts that are already kept."""

from dataclasses import dataclass, field

from workspace.commands.opening import open_home
from workspace.errors import WorkspaceError
from workspace.home import HomePath
from workspace.home.dataset import Dataset
from workspace.home.vectors import has_all_vectors
from workspace.judging.findings import Findings
from workspace.model import Progress, silent
from workspace.stores import open_store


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


def status(name: str | None = None, *, home: HomePath = None, progress: Progress = silent) -> list[Status]:
    """One entry for the dataset named, or for each dataset in the home."""
    opened = open_home(home, progress)
    return [_status(dataset) for dataset in ([Dataset.open(opened, name)] if name else Dataset.all(opened))]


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
        counts = open_store(dataset).tally()
    except WorkspaceError as error:
        result.problem = str(error)
        return result
    result.completed, result.submitted = counts.get("completed", 0), counts.get("submitted", 0)
    result.drafts, result.discarded = counts.get("draft", 0), counts.get("discarded", 0)
    result.records = result.completed + counts.get("pending", 0)
    result.is_unfinished = result.records < result.items and len(dataset.records) < result.items
    return result
