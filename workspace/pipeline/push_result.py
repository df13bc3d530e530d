"""What a push tells its caller."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from workspace.pipeline.embed import has_all_vectors
from workspace.pipeline.publish import Published
from workspace.pipeline.work import Work

INVALID_ROWS_LISTED = 10


@dataclass(frozen=True)
class InvalidRow:
    source: str
    row: int
    cause: str


@dataclass
class PushResult:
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
    # Records that a remote server would not take, by item id.
    refused: dict[str, str] = field(default_factory=dict)
    # Imported answers that could not be shown to have been submitted.
    kept_as_drafts: int = 0
    # Rows that an earlier version of a source had and its current one lacks.
    kept_from_earlier: int = 0
    api_url: str | None = None


def summarise(work: Work, published: Published, missing: Counter[str]) -> PushResult:
    dataset, sources = work.dataset, work.manifest.sources
    invalid = (row for source in sources if source.invalid for row in dataset.rows_of(source) if row.problem)
    may_have_drafts = work.settings.imported and not work.manifest.trust_answers
    imported = (item.imported for item in dataset.items() if item.imported) if may_have_drafts else ()
    return PushResult(
        name=work.name,
        rows=sum(source.rows for source in sources),
        records=work.manifest.items - len(published.refused),
        added=published.added,
        updated=published.updated,
        invalid=sum(source.invalid for source in sources),
        first_invalid=[InvalidRow(row.source, row.number, row.problem) for row in islice(invalid, INVALID_ROWS_LISTED)],
        findings=work.manifest.findings,
        has_vectors=has_all_vectors(work),
        missing_images=dict(missing.most_common()),
        refused=published.refused,
        kept_as_drafts=sum(response.unproven for record in imported for response in record.responses),
        kept_from_earlier=sum(source.rows for source in sources if not source.signature),
        api_url=work.manifest.location.api_url,
    )
