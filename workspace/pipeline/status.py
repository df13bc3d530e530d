"""Where each dataset stands, from counts that are already kept."""

from dataclasses import dataclass, field

from workspace.errors import WorkspaceError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.pipeline.embed import has_all_vectors
from workspace.pipeline.work import HomePath, Work


@dataclass
class Status:
    name: str
    task: str
    workspace: str
    api_url: str | None
    rows: int
    invalid: int
    items: int
    has_vectors: bool
    findings: dict[str, int] = field(default_factory=dict)
    records: int = 0
    completed: int = 0
    submitted: int = 0
    drafts: int = 0
    discarded: int = 0
    # Why Argilla's own counts are missing, if they are.
    problem: str | None = None


def status(name: str | None = None, *, home: HomePath = None) -> list[Status]:
    """One entry for the dataset named, or for each dataset in the home."""
    opened = Home(home)
    return [_status(Work(dataset)) for dataset in ([Dataset.open(opened, name)] if name else Dataset.all(opened))]


def _status(work: Work) -> Status:
    manifest, location = work.manifest, work.manifest.location
    rows, invalid = sum(s.rows for s in manifest.sources), sum(s.invalid for s in manifest.sources)
    result = Status(
        work.name,
        work.settings.task,
        location.workspace,
        location.api_url,
        rows,
        invalid,
        manifest.items,
        has_all_vectors(work),
        manifest.findings,
    )
    try:
        counts = work.store.tally()
    except WorkspaceError as error:
        result.problem = str(error)
        return result
    result.completed, result.submitted = counts.get("completed", 0), counts.get("submitted", 0)
    result.drafts, result.discarded = counts.get("draft", 0), counts.get("discarded", 0)
    result.records = result.completed + counts.get("pending", 0)
    return result
