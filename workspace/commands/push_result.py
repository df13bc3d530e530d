"""What a push tells its caller."""

import re
from dataclasses import dataclass, field

import numpy as np

from workspace.errors import counted
from workspace.home.dataset import Dataset
from workspace.home.ids import NO_ITEM
from workspace.home.vectors import has_all_vectors
from workspace.intake.mapping import Mapping
from workspace.intake.sources import Intake
from workspace.judging.findings import Findings
from workspace.sources.source import fold
from workspace.sync.publish import Published
from workspace.tasks import task_of

INVALID_ROWS_LISTED = 10
_BOOKKEEPING = re.compile(r"^(id|item_id|review|status|_server_id|original_image)$|\.(suggestion|responses)|-vector$")


@dataclass(frozen=True)
class InvalidRow:
    source: str
    row: int
    cause: str


@dataclass
class PushResult:
    """The dataset after a push. Its counts leave out withdrawn rows."""

    name: str
    rows: int
    records: int
    added: int
    updated: int
    invalid: int
    first_invalid: list[InvalidRow]
    findings: dict[str, int]
    has_vectors: bool
    # Why images were not found, with how many each.
    missing_images: dict[str, int] = field(default_factory=dict)
    # Names that now stand for other pictures than at the last push.
    replaced_images: int = 0
    # Records that a remote server would not take, by item id.
    refused: dict[str, str] = field(default_factory=dict)
    # Records that someone deleted in Argilla, which stay deleted.
    deleted: int = 0
    # Imported answers that could not be shown to have been submitted.
    kept_as_drafts: int = 0
    # Of the rows that only a source's earlier versions have, those that this push withdrew, and those that are kept.
    withdrawn: int = 0
    kept_from_earlier: int = 0
    # For each source that was read, what its columns were taken for.
    columns: list[Mapping] = field(default_factory=list)
    # Sentences on what was not read or could not be applied.
    notes: list[str] = field(default_factory=list)
    api_url: str | None = None


def summarise(dataset: Dataset, intake: Intake, published: Published, notes: list[str]) -> PushResult:
    live = [source for source in dataset.manifest.sources if not source.withdrawn]
    invalid, findings = sum(source.invalid for source in live), Findings(dataset)
    notes = [*notes, *intake.notes, *_advice(dataset, intake.mappings), *_on_unvoted_battles(dataset)]
    return PushResult(
        name=dataset.name,
        rows=sum(source.rows for source in live),
        records=dataset.manifest.items - len(published.refused) - published.deleted,
        added=published.added,
        updated=published.updated,
        invalid=invalid,
        first_invalid=_first_invalid(dataset) if invalid else [],
        findings=findings.counts,
        has_vectors=has_all_vectors(dataset),
        missing_images=dict(intake.missing_images.most_common()),
        replaced_images=intake.replaced_images,
        refused=published.refused,
        deleted=published.deleted,
        kept_as_drafts=_count_unproven(dataset),
        withdrawn=intake.withdrawn_rows,
        kept_from_earlier=sum(source.rows for source in live if not source.is_current),
        columns=intake.mappings,
        notes=[*notes, *findings.unusable_rules.values()],
        api_url=dataset.manifest.location.api_url,
    )


def _advice(dataset: Dataset, mappings: list[Mapping]) -> list[str]:
    task = task_of(dataset)
    unknown = [name for mapping in mappings for name in mapping.unread if fold(name) not in task.columns.known]
    unknown = [name for name in unknown if not _BOOKKEEPING.search(name)]
    advice = task.advice(list(dict.fromkeys(unknown))) if unknown else ""
    return [advice] if advice else []


def _on_unvoted_battles(dataset: Dataset) -> list[str]:
    """A misspelled column of winners looks just like none."""
    unvoted = int((dataset.items.unvoted & ~dataset.items.withdrawn).sum())
    if not unvoted or dataset.settings.comparison:
        return []
    return [f"No winner is given for {counted(unvoted, 'battle')}, so people are the first to vote."]


def _first_invalid(dataset: Dataset) -> list[InvalidRow]:
    rows, problems = dataset.rows, dataset.rows.column("problem")
    first = np.flatnonzero(rows.positions == NO_ITEM)[:INVALID_ROWS_LISTED].tolist()
    return [InvalidRow(rows.sources[rows.source[row]].label, int(rows.numbers[row]), problems[row]) for row in first]


def _count_unproven(dataset: Dataset) -> int:
    if not dataset.settings.imported or dataset.manifest.trust_answers:
        return 0
    brought = (item.brought for item in dataset.read_items() if item.brought)
    return sum(response.unproven for record in brought for response in record.responses)
