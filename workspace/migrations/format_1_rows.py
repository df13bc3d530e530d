"""Format 1's parts, as format 2's rows and items. Every id stays as it was."""

from pathlib import Path

import msgspec
import pyarrow as pa

from workspace.home.dataset import Dataset
from workspace.home.manifest import StoredSource
from workspace.home.own_files import PART_NAME
from workspace.home.parts import StoredRow, read_table, write_items, write_table
from workspace.intake.named_images import UNTRACED, FoundImage, FoundImages, write_found
from workspace.layouts import argilla_export
from workspace.layouts.cells import Cells, Columns
from workspace.layouts.pairs import pair_fields
from workspace.layouts.reader import RowReader, source_id
from workspace.layouts.visit_bench import benchmark_fields
from workspace.migrations import format_1_files as old
from workspace.model import ANSWERS, Candidate, Candidates, Item, Picture, Progress
from workspace.settings import Settings
from workspace.sources.source import fold

_decode = msgspec.json.Decoder(old.Item).decode


def convert_sources(dataset: Dataset, sources: list[old.Source], progress: Progress) -> list[StoredSource]:
    links = old.document(dataset.path / "links.json", dict[str, list[str]])
    converted = [_described(source, sources) for source in sources]
    columns = RowReader(dataset.settings).columns
    done, total = 0, sum(source.rows for source in sources)
    for before, after in zip(sources, converted, strict=True):
        found: FoundImages = {}
        for path in sorted((dataset.path / "rows" / before.folder).glob(PART_NAME)):
            rows = _convert_part(dataset, after, path, columns, links)
            pictures = (picture for row in rows if row.item for picture in row.item.pictures)
            found |= {picture.name: FoundImage(picture.sha, stamp=UNTRACED) for picture in pictures if picture.is_named}
            done += len(rows)
            progress(f"Upgrading {dataset.name}", done, total)
        write_found(dataset, after, found)
    return converted


def _described(source: old.Source, all_sources: list[old.Source]) -> StoredSource:
    """Rows that only an earlier version had are kept, as they were, until their source is next pushed."""
    described = StoredSource(source.key, source.label, source.signature, source.reading)
    described.rows, described.invalid, described.whole = source.rows, source.invalid, source.whole
    if not source.signature:
        label = source.label.rpartition(old.EARLIER_VERSION)[0]
        current = next(other for other in all_sources if other.label == label)
        described.key, described.reading, described.version, described.is_current = (
            current.key,
            current.reading,
            0,
            False,
        )
    return described


def _convert_part(
    dataset: Dataset, source: StoredSource, path: Path, columns: Columns, links: dict[str, list[str]]
) -> list[StoredRow]:
    table = read_table(path)
    values = table.drop_columns([old.ITEM_ID, old.ITEM, old.PROBLEM])
    ours = zip(*(table[name].to_pylist() for name in (old.NUMBER, old.ITEM, old.PROBLEM)), strict=True)
    rows = []
    for (number, encoded, problem), own_id in zip(ours, _source_ids(values, columns), strict=True):
        item = _convert_item(_decode(encoded), dataset.settings, links) if encoded else None
        if item:
            item.source_id = own_id
        rows.append(StoredRow(number, item, problem))
    write_table(dataset.rows_folder(source) / path.name, values)
    write_items(dataset.items_folder(source) / path.name, rows)
    return rows


def _source_ids(values: pa.Table, columns: Columns) -> list[str]:
    spellings = {"id", *map(fold, columns.names.get("id", []))}
    names = [name for name in values.column_names if fold(name) in spellings]
    return [source_id(Cells(columns, row)) for row in values.select([old.NUMBER, *names]).to_pylist()]


def _convert_item(was: old.Item, settings: Settings, links: dict[str, list[str]]) -> Item:
    if settings.imported and was.imported:
        return argilla_export.item_of(was.imported, settings.imported)
    item = Item(was.id, metadata=was.metadata, labels=dict(was.labels), swapped=was.swapped, brought=was.imported)
    pictures = [Picture(name, sha, is_named=bool(name) and not sha) for name, sha in was.pictures]
    for picture, sha in zip(pictures, links.get(was.id, ()), strict=False):
        picture.sha = sha
    if settings.task == "visit-bench":
        item.fields = benchmark_fields(pictures, was.prompt, was.captions, was.answers[0])
    elif settings.task == "vision-mix":
        item.fields = pair_fields(pictures, was.prompt, was.answers)
        item.evidence = {} if was.margin is None else {"margin": was.margin}
    else:
        ((_, item.judge, question, value),) = was.votes
        item.fields = {ANSWERS: Candidates(list(map(Candidate, was.conversations, was.models)))}
        item.labels, item.evidence = {question: value}, {"inconsistent": 1} if was.unsure else {}
    return item
