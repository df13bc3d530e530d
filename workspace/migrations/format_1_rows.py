"""Format 1's parts, as format 2's rows and items. An id changes only where different things shared it."""

from contextlib import suppress
from pathlib import Path

import msgspec

from workspace.errors import InvalidRowError
from workspace.home.dataset import Dataset
from workspace.home.manifest import StoredSource
from workspace.home.own_files import PART_NAME
from workspace.home.parts import StoredRow, read_table, write_items, write_table
from workspace.intake.images import store_images
from workspace.intake.named_images import UNTRACED, FoundImage, FoundImages, write_found
from workspace.intake.rows import RELEASED_ID
from workspace.layouts import argilla_export, prompts
from workspace.layouts.cells import Cells
from workspace.layouts.layout import item_id
from workspace.layouts.messages import as_turns
from workspace.layouts.pairs import pair_fields
from workspace.layouts.reader import RowReader, source_id
from workspace.layouts.visit_bench import benchmark_fields
from workspace.migrations import format_1_files as old
from workspace.model import ANSWERS, PROMPT, Candidate, Candidates, Item, Message, Messages, Picture, Progress, Reading
from workspace.signals.stored import INTERNAL
from workspace.workers import threads

_decode = msgspec.json.Decoder(old.Item).decode


def convert_sources(dataset: Dataset, sources: list[old.Source], progress: Progress) -> list[StoredSource]:
    links = old.document(dataset.path / "links.json", dict[str, list[str]])
    converted = [_described(source, sources) for source in sources]
    reader, renamed = RowReader(dataset.settings), _Renaming()
    done, total = 0, sum(source.rows for source in sources)
    for before, after in zip(sources, converted, strict=True):
        found: FoundImages = {}
        for path in sorted((dataset.path / "rows" / before.folder).glob(PART_NAME)):
            rows = _convert_part(dataset, after, path, reader, links, renamed)
            pictures = (picture for row in rows if row.item for picture in row.item.pictures)
            found |= {picture.name: FoundImage(picture.sha, stamp=UNTRACED) for picture in pictures if picture.is_named}
            done += len(rows)
            progress(f"Upgrading {dataset.name}", done, total)
        write_found(dataset, after, found)
    dataset.signals.replace({RELEASED_ID: (INTERNAL, [Reading(*pair) for pair in renamed.released.items()])})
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


class _Renaming:
    """A pair's id now covers its system prompt, history and input, which format 1 did not read.

    The first row of an id keeps it, and so its answers. Rows that shared it only through that oversight get their own.
    """

    def __init__(self) -> None:
        # From the id that a row would get today to the one that it has.
        self.released: dict[str, str] = {}
        self._taken: set[str] = set()

    def apply(self, item: Item, cells: Cells) -> None:
        old_id, history = item.id, self._history(item, cells)
        own = prompts.with_context(old_id, item.prompt, history)
        if own != old_id and old_id not in self._taken:
            self.released |= {own: old_id, old_id: item_id([], old_id, "alone")}
        self._taken.add(old_id)
        item.id, item.fields[PROMPT] = self.released.get(own, own), Messages(history)

    def _history(self, item: Item, cells: Cells) -> list[Message]:
        with suppress(InvalidRowError):
            is_plain = cells.filled("prompt", "chosen", "rejected") and not as_turns(cells.get("prompt"))
            history = prompts.prompt_in_columns(cells, "prompt").messages if is_plain else item.history
            return prompts.with_system(cells, history)
        return item.history


def _convert_part(
    dataset: Dataset,
    source: StoredSource,
    path: Path,
    reader: RowReader,
    links: dict[str, list[str]],
    renamed: _Renaming,
) -> list[StoredRow]:
    table = read_table(path)
    values = table.drop_columns([old.ITEM_ID, old.ITEM, old.PROBLEM])
    ours = zip(*(table[name].to_pylist() for name in (old.NUMBER, old.ITEM, old.PROBLEM)), strict=True)
    rows = []
    inline_images: dict[str, bytes] = {}
    for (number, encoded, problem), row in zip(ours, values.to_pylist(), strict=True):
        cells = Cells(reader.columns, row)
        item = _convert_item(_decode(encoded), cells, links) if encoded else None
        if item:
            item.source_id = source_id(cells)
        if item and dataset.settings.task == "vision-mix":
            renamed.apply(item, cells)
        rows.append(StoredRow(number, item, problem))
        inline_images |= cells.images
    with threads() as workers:
        store_images(dataset.images, [inline_images], workers)
    write_table(dataset.rows_folder(source) / path.name, values)
    write_items(dataset.items_folder(source) / path.name, rows)
    return rows


def _convert_item(was: old.Item, cells: Cells, links: dict[str, list[str]]) -> Item:
    settings = cells.settings
    if settings.imported and was.imported:
        return argilla_export.item_of(was.imported, settings.imported, cells)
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
