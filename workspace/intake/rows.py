"""Reading one source: its rows to Parquet parts, and the images that they hold to the home."""

from collections.abc import Iterator

import pyarrow as pa

from workspace.errors import InputError, InvalidRowError
from workspace.home.dataset import Dataset
from workspace.home.manifest import StoredSource
from workspace.home.parts import StoredRow, part_name, write_items, write_values
from workspace.intake.images import store_images
from workspace.intake.mapping import Mapping, describe, refuse_unread_images
from workspace.layouts.cells import NoLayoutError
from workspace.layouts.detect import ROWS_TRIED, best_fit, nearest
from workspace.layouts.reader import RowReader
from workspace.model import Progress, Row
from workspace.sources.source import Source, fold
from workspace.tasks import task_of
from workspace.workers import Workers

# For an item whose id would be another today: the id that it was released with, and that its answers hang on.
RELEASED_ID = "workspace:released id"
PART_ROWS = 2000
PART_CHARACTERS = 20_000_000
# A source is given up on once it has this many rows, all invalid and some in no known layout.
HOPELESS_ROWS = 1000


class SourceReading:
    """Fills `stored` with the rows of `source`."""

    def __init__(self, dataset: Dataset, source: Source, stored: StoredSource) -> None:
        self._dataset = dataset
        self._source = source
        self._stored = stored
        self._reader = RowReader(dataset.settings)
        self._unwritten: list[StoredRow] = []
        self._characters = 0
        self._types: pa.Schema | None = None
        self._first_problem = ""
        self._misfit: Row | None = None  # the first row that fitted no layout
        # The images that its rows only name.
        self.image_names: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self._released_ids = dataset.signals.values(RELEASED_ID)

    @property
    def mapping(self) -> Mapping:
        return describe(self._stored.label, self._reader)

    def run(self, limit: int | None, workers: Workers, progress: Progress) -> None:
        store_images(self._dataset.images, self._images_while_writing_rows(limit, progress), workers)
        if self._stored.rows == 0:
            raise InputError(f"{self._source.label} has no rows. Check that it is the right file.")
        if self._stored.rows == self._stored.invalid:
            raise self._unusable()

    def _images_while_writing_rows(self, limit: int | None, progress: Progress) -> Iterator[dict[str, bytes]]:
        stored, stage = self._stored, f"Reading {self._stored.label}"
        total = min(filter(None, (self._source.total, limit)), default=None)
        for batch in self._source.batches():
            is_full = len(self._unwritten) >= PART_ROWS or self._characters > PART_CHARACTERS
            if is_full or batch.types != self._types:
                self._write_part()
            self._types = batch.types
            images: dict[str, bytes] = {}
            wanted = batch.rows if limit is None else batch.rows[: limit - stored.rows]
            for row in wanted:
                self._unwritten.append(self._parse(row, images))
                stored.rows += 1
            yield images
            progress(stage, stored.rows, total)
            if stored.invalid == stored.rows >= HOPELESS_ROWS and self._misfit is not None:
                raise self._unusable()
            if len(wanted) < len(batch.rows):
                stored.whole = False
                break
        self._write_part()
        progress(stage, stored.rows, stored.rows)

    def _parse(self, row: Row | InvalidRowError, images: dict[str, bytes]) -> StoredRow:
        if isinstance(row, InvalidRowError):
            return self._invalid(row)
        if self._stored.rows == self._stored.invalid:
            self._check_first(row)
        try:
            item, cells = self._reader.read(row, self._source)
        except InvalidRowError as error:
            if isinstance(error, NoLayoutError) and self._misfit is None:
                self._misfit, self._first_problem = row, str(error)
            return self._invalid(error)
        item.id = str(self._released_ids.get(item.id, item.id))
        images |= cells.images
        self.notes.update(dict.fromkeys(cells.notes))
        self._characters += cells.characters
        for picture in item.pictures:
            if picture.is_named:
                self.image_names[picture.name] = None
        return StoredRow(self._stored.rows, item, values=cells.row)

    def _check_first(self, row: Row) -> None:
        """Refuse a source whose first usable row shows that it would be misread."""
        refuse_unread_images(self._source.label, self._reader, row)
        task = self._dataset.settings.task
        if task in ("pairs", "sft") and self._stored.rows < ROWS_TRIED:
            best_fit(self._source, {task: self._reader}, row)

    def _invalid(self, error: InvalidRowError) -> StoredRow:
        self._stored.invalid += 1
        self._first_problem = self._first_problem or f"row {self._stored.rows} {error}"
        return StoredRow(self._stored.rows, problem=str(error))

    def _write_part(self) -> None:
        if rows := self._unwritten:
            name = part_name(rows[0].number)
            write_values(self._dataset.rows_folder(self._stored) / name, rows, self._types)
            write_items(self._dataset.items_folder(self._stored) / name, rows)
        self._unwritten, self._characters = [], 0

    def _unusable(self) -> InputError:
        label, task = self._source.label, self._dataset.settings.task
        if self._misfit is None:
            return InputError(f"No row of {label} can be used: {self._first_problem}. Correct it and push again.")
        columns = ", ".join(list(self._misfit)[:40])[:1000]
        sentences = [f"{label} {self._first_problem}.", f"Its columns are: {columns}."]
        if len(self._reader.layouts) > 1:
            sentences.append(nearest(self._source, [self._reader], self._misfit))
        sentences.append(f"Rename them, or map them in your own settings file (`workspace init {task} FILE`).")
        if unknown := [name for name in self._misfit if fold(name) not in self._reader.columns.known]:
            sentences.append(task_of(self._dataset).advice(unknown))
        return InputError(" ".join(filter(None, sentences)))
