"""Reading a source into a dataset's folder: rows to Parquet parts, images to the home."""

import secrets
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec
import pyarrow as pa

from workspace.enrich.images import inspect_all
from workspace.enrich.workers import Workers
from workspace.errors import InputError, InvalidRowError
from workspace.home.dataset import StoredSource
from workspace.home.files import digest
from workspace.home.rows import StoredRow, write_part
from workspace.model import Item
from workspace.pipeline.work import Work, batched
from workspace.settings import Settings
from workspace.sources.room import check_room
from workspace.sources.source import Source
from workspace.tasks.cells import NoLayoutError

PART_ROWS = 2000
PART_CHARACTERS = 20_000_000
IMAGES_IN_JOB = 32


def reading(settings: Settings) -> str:
    """A digest of the settings that decide which item a row becomes."""
    columns = [(entry.name, entry.type, entry.column) for entry in settings.metadata if entry.column]
    return digest(settings.columns, settings.values, settings.seed, settings.periods, columns)


def ingest(work: Work, sources: Sequence[Source], limit: int | None, workers: Workers) -> set[str]:
    """Bring the sources in, and return the items that a new reading of the same rows has replaced.

    Nothing counts until the manifest is saved, so a failure here leaves the dataset as it was.
    """
    dataset = work.dataset
    stored = list(work.manifest.sources)
    used = dataset.image_shas.value
    repair = len(work.images.intact(used)) < len(used)
    replaced: set[str | None] = set()
    for source in sources:
        signature = digest(source.signature, source.config)
        earlier = next((s for s in stored if s.signature == signature), None)
        earlier = earlier or next((s for s in stored if s.key == source.key), None)
        same_rows = earlier is not None and earlier.signature == signature
        reach = limit
        if earlier and same_rows:
            reach = None if earlier.whole or not limit else max(limit, earlier.rows)
            if earlier.reading == reading(work.settings) and not repair and (earlier.whole or reach == earlier.rows):
                continue
        label = earlier.label if earlier else _unused_label(source.label, stored)
        fresh = StoredSource(source.key, label, signature, reading(work.settings), secrets.token_hex(8))
        check_room(source, reach, work.home.path, work.progress)
        _Reader(work, source, fresh, reach).run(workers)
        if earlier is None:
            stored.append(fresh)
            continue
        stored[stored.index(earlier)] = fresh
        if same_rows:
            replaced.update(dataset.item_ids([earlier]))
        elif remainder := _remainder(work, earlier, fresh, stored):
            stored.append(remainder)
    if stored != work.manifest.sources:
        dataset.replace_sources(stored)
    return {item_id for item_id in replaced and replaced - set(dataset.item_ids()) if item_id}


def store_images(work: Work, batches: Iterable[dict[str, bytes]], workers: Workers) -> None:
    """Decode and keep the images that the home does not have yet."""
    taken: set[str] = set()

    def jobs() -> Iterator[tuple[dict[str, bytes], list[bytes]]]:
        for contents in batches:
            unseen = contents.keys() - taken
            taken.update(unseen)
            for shas in batched(sorted(unseen - work.images.intact(unseen)), IMAGES_IN_JOB):
                yield {sha: contents[sha] for sha in shas}, [contents[sha] for sha in shas]

    for contents, inspections in workers.map(inspect_all, jobs()):
        work.images.add(contents, inspections)
    if not taken <= work.dataset.image_shas.value:
        work.dataset.image_shas.save(work.dataset.image_shas.value | taken)


class _Reader:
    def __init__(self, work: Work, source: Source, stored: StoredSource, limit: int | None) -> None:
        self._work = work
        self._source = source
        self._stored = stored
        self._limit = limit
        self._first_problem = ""
        self._columns: list[str] | None = None  # those of the first row that fitted no layout

    def run(self, workers: Workers) -> None:
        store_images(self._work, self._images_while_writing_rows(), workers)
        if self._stored.rows == 0:
            raise InputError(f"{self._source.label} has no rows. Check that it is the right file.")
        if self._stored.rows == self._stored.invalid:
            raise self._unusable()

    def _images_while_writing_rows(self) -> Iterator[dict[str, bytes]]:
        stored, characters, types = self._stored, 0, None
        rows: list[StoredRow] = []
        total = min(filter(None, (self._source.total, self._limit)), default=None)
        for batch in self._source.batches():
            if rows and (len(rows) >= PART_ROWS or characters > PART_CHARACTERS or batch.types != types):
                _write(self._work, stored, rows, types)
                rows, characters = [], 0
            types = batch.types
            images: dict[str, bytes] = {}
            wanted = batch.rows[: None if self._limit is None else self._limit - stored.rows]
            for row in wanted:
                rows.append(parsed := self._parse(row, images))
                characters += sum(map(len, parsed.item.answers)) if parsed.item else 0
            yield images
            self._work.progress(f"Reading {stored.label}", stored.rows, total)
            if stored.invalid == stored.rows >= PART_ROWS // 2 and self._columns is not None:
                raise self._unusable()
            if len(wanted) < len(batch.rows):
                stored.whole = False
                break
        if rows:
            _write(self._work, stored, rows, types)
        self._work.progress(f"Reading {stored.label}", stored.rows, stored.rows)

    def _parse(self, row: dict[str, object] | InvalidRowError, images: dict[str, bytes]) -> StoredRow:
        stored = self._stored
        number, stored.rows = stored.rows, stored.rows + 1
        try:
            if isinstance(row, InvalidRowError):
                raise row
            item, cells = self._work.task.read(row, self._source)
        except InvalidRowError as error:
            stored.invalid += 1
            if isinstance(error, NoLayoutError) and self._columns is None and isinstance(row, dict):
                self._columns, self._first_problem = list(row), str(error)
            self._first_problem = self._first_problem or f"row {number} {error}"
            return StoredRow(stored.label, number, problem=str(error))
        images |= cells.images
        stored.named_images |= any(picture.name and not picture.sha for picture in item.pictures)
        return StoredRow(stored.label, number, item, values=cells.row)

    def _unusable(self) -> InputError:
        label = self._source.label
        if self._columns is None:
            return InputError(f"No row of {label} can be used: {self._first_problem}. Correct it and push again.")
        return InputError(
            f"{label} {self._first_problem}. Its columns are: {', '.join(self._columns[:40])[:1000]}. Rename them, or "
            f"map them under `columns` in your own settings file (`workspace init {self._work.settings.task} FILE`)."
        )


def _write(work: Work, source: StoredSource, rows: list[StoredRow], types: pa.Schema | None = None) -> None:
    write_part(work.dataset.path / "rows" / source.folder / f"{rows[0].number:012}.parquet", rows, types)


def _remainder(
    work: Work, earlier: StoredSource, fresh: StoredSource, stored: list[StoredSource]
) -> StoredSource | None:
    """The rows that a source's new version no longer has. A push only adds, so they stay."""

    def identity(item: Item) -> tuple[str, ...]:
        return item.id, *(vote.voter for vote in item.votes)

    present = {identity(row.item) for row in work.dataset.rows_of(fresh) if row.item}
    gone = (
        row for row in work.dataset.rows_of(earlier, with_values=True) if row.item and identity(row.item) not in present
    )
    label = _unused_label(f"{earlier.label} (earlier version)", stored)
    remainder = msgspec.structs.replace(
        earlier, key=label, label=label, signature="", reading="", folder=secrets.token_hex(8), rows=0, invalid=0
    )
    for rows in batched(gone, PART_ROWS):
        _write(work, remainder, rows)
        remainder.rows += len(rows)
    return remainder if remainder.rows else None


def _unused_label(label: str, stored: list[StoredSource]) -> str:
    taken = {source.label for source in stored}
    return next(
        name for name in chain([label], (f"{label} #{n}" for n in range(2, len(taken) + 3))) if name not in taken
    )
