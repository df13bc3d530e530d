"""Reading an export back, of any format and release, a batch at a time and without its images."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from workspace.errors import InputError
from workspace.formats.card import MARKER
from workspace.formats.ledger import COLUMNS, LEDGER
from workspace.formats.own_files import FILE_LIST
from workspace.formats.provenance import HEADER_KEY
from workspace.model import Json
from workspace.model.basics import batched
from workspace.tasks.task import IMAGE

BATCH_ROWS = 1000
ARGILLA_SETTINGS = ".argilla/settings.json"
_HEADER = re.compile(r"---\n(.*?)\n---\n", re.DOTALL)
_DATA_FILE = re.compile(r"(train|test)(-\d+\.parquet|\.jsonl?)")
_decode_line = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Export:
    """A finished export's folder."""

    def __init__(self, folder: str | Path) -> None:
        self.name = str(folder)
        self.folder = Path(folder).expanduser()
        if not self.folder.is_dir():
            raise InputError(f"{folder} is not a folder. Give the folder that `workspace export` wrote.")
        card = self.folder / "README.md"
        self._card = card.read_text(encoding="utf-8", errors="replace") if card.is_file() else ""
        if MARKER not in self._card and not (self.folder / FILE_LIST).is_file():
            raise InputError(
                f"{folder} is not an export: it has no card of ours in README.md. "
                "Give the folder that `workspace export` wrote."
            )
        self._refuse_if_incomplete()
        self._files = sorted(path for path in self.folder.glob("data/*") if _DATA_FILE.fullmatch(path.name))

    @cached_property
    def provenance(self) -> Json | None:
        """None for release 0.1.0, or where the card was rewritten."""
        header = _HEADER.match(self._card)
        try:
            # Through JSON, since an editor can turn a quoted time into YAML's own.
            made = json.loads(json.dumps(yaml.safe_load(header[1])[HEADER_KEY], default=str)) if header else None
        except (yaml.YAMLError, KeyError, TypeError, ValueError):
            return None
        return made if isinstance(made, dict) else None

    @cached_property
    def format(self) -> str:
        """As its files show it, so "" if no row was kept."""
        if not self._files:
            return ""
        by_suffix = {".jsonl": "llama-factory", ".json": "vision-llm-alignment"}
        if self._files[0].suffix in by_suffix:
            return by_suffix[self._files[0].suffix]
        if (self.folder / ARGILLA_SETTINGS).is_file():
            return "argilla"
        options = (self.provenance or {}).get("options")
        if isinstance(options, dict) and "format" in options:
            return str(options["format"])
        return "hf" if "review" in self.columns else "trl"

    @property
    def id_column(self) -> str:
        return "id" if self.format in ("argilla", "vision-llm-alignment") else "item_id"

    @cached_property
    def columns(self) -> list[str]:
        """All but those of images and vectors."""
        if not self._files:
            return []
        with self._reading(first := self._files[0]):
            if first.suffix != ".parquet":
                return list(next(_json_rows(first), {}))
            heavy = self._inline_columns()
            fields = pq.read_schema(first)
            return [f.name for f in fields if f.type not in (IMAGE, pa.list_(IMAGE)) and f.name not in heavy]

    def batches(self, columns: Collection[str]) -> Iterator[tuple[str, pa.RecordBatch]]:
        """The kept rows, with their split. A JSON format's cells are text, and those with parts stay JSON."""
        for path in self._files:
            split = "test" if path.name.startswith("test") else "train"
            with self._reading(path):
                if path.suffix == ".parquet":
                    yield from ((split, batch) for batch in _parquet_batches(path, columns))
                    continue
                for rows in batched(_json_rows(path), BATCH_ROWS):
                    cells = {name: [_cell(row.get(name)) for row in rows] for name in columns}
                    yield split, pa.record_batch(cells, pa.schema(dict.fromkeys(columns, pa.string())))

    def ledger(self) -> pa.Table | None:
        path = self.folder / LEDGER
        if not path.is_file():
            return None
        with self._reading(path), pq.ParquetFile(path) as file:
            return file.read().select(COLUMNS.names)

    def dropped(self) -> Iterator[pa.RecordBatch]:
        for path in sorted(self.folder.glob("dropped/train-*.parquet")):
            with self._reading(path):
                yield from _parquet_batches(path, ["item_id", "reason", "detail"])

    def _inline_columns(self) -> set[str]:
        """Argilla's layout has its images in fields of Markdown."""
        path = self.folder / ARGILLA_SETTINGS
        if not path.is_file():
            return set()
        with self._reading(path):
            settings = json.loads(path.read_bytes())
            fields = [f for f in settings["fields"] if f["settings"].get("use_markdown") or f["type"] == "image"]
            return {part["name"] for part in (*fields, *settings["vectors"])}

    def _refuse_if_incomplete(self) -> None:
        """A shard that is absent would read as rows that were removed."""
        path = self.folder / FILE_LIST
        if not path.is_file():
            return
        with self._reading(path):
            listed = msgspec.json.decode(path.read_bytes(), type=list[str])
        for name in listed:
            if name.startswith(("data/", "dropped/")) and not (self.folder / name).is_file():
                raise InputError(f"The export {self.name} lacks its file {name}. Copy it whole, or export it again.")

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(
                f"{path} cannot be read as a part of an export ({cause}). Copy the export again, or make it again."
            ) from error


def _parquet_batches(path: Path, columns: Collection[str]) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path) as file:
        if lacking := set(columns) - set(file.schema_arrow.names):
            raise ValueError(f"it has no column {min(lacking)}")
        # A row group at a time, or Arrow reads the whole file ahead.
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, list(columns), use_threads=False).to_batches()


def _json_rows(path: Path) -> Iterator[dict[str, msgspec.Raw]]:
    """Both JSON formats have one row on each line."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if row := line.strip().strip(b"[],"):
                try:
                    yield _decode_line(row)
                except msgspec.DecodeError as error:
                    raise ValueError(f"line {number} is not one row") from error


def _cell(raw: msgspec.Raw | None) -> str | None:
    if raw is None:
        return None
    encoded = bytes(raw)
    return msgspec.json.decode(encoded) if encoded.startswith(b'"') else encoded.decode()
