"""An export: every row's fate, written in one format, appearing whole or not at all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import get_args

import msgspec
import pyarrow as pa

from workspace.curate import matches, text_faults
from workspace.errors import InputError
from workspace.formats import FORMATS
from workspace.formats.card import MARKER, Card, write_card
from workspace.formats.format import Context, Format, Kept
from workspace.formats.parquet import Shards
from workspace.home.files import digest, remove
from workspace.home.rows import common_schema
from workspace.model import PREFERENCE, Item, Progress, Response, seen_from, silent
from workspace.pipeline.attach import attach
from workspace.pipeline.audit import error_rates
from workspace.pipeline.check import load_fingerprints
from workspace.pipeline.embed import VectorCache, has_all_vectors
from workspace.pipeline.judge import Judgement, judge
from workspace.pipeline.ledger import Entry, Subset, entries, leak_note, open_checked
from workspace.pipeline.upload import upload
from workspace.pipeline.work import HomePath, Where, Work, batched
from workspace.tasks.task import UnsupportedError

DROPPED = pa.schema(
    {"source": pa.string(), "row": pa.int64()} | dict.fromkeys(("item_id", "reason", "detail"), pa.string())
)
VOTES = pa.schema(dict.fromkeys(("item_id", "annotator", "question", "value"), pa.string()))


@dataclass
class ExportResult:
    path: Path
    read: int = 0
    splits: Counter[str] = field(default_factory=Counter)
    reviews: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    votes: int = 0
    warnings: list[str] = field(default_factory=list)
    hub_url: str | None = None

    @property
    def kept(self) -> int:
        return self.splits.total()


def export(
    name: str,
    out: str | Path,
    *,
    subset: Subset = "cleaned",
    format: str = "hf",
    where: Where | None = None,
    test_size: float | None = None,
    overwrite: bool = False,
    push_to_hub: str | None = None,
    public: bool = False,
    sources: Sequence[str | Path] = (),
    images: str | Path | None = None,
    workspace: str | None = None,
    home: HomePath = None,
    progress: Progress = silent,
) -> ExportResult:
    """Write a dataset to the folder `out`, with a card and the reason for every row that is left out.

    `sources`, `images` and `workspace` are for a remote dataset that another home pushed.
    """
    if subset not in get_args(Subset) or format not in FORMATS:
        raise InputError(f"Choose a subset from {', '.join(get_args(Subset))} and a format from {', '.join(FORMATS)}.")
    if test_size is not None and not test_size > 0:
        raise InputError("--test-size must be a share such as 0.1, or a number of rows.")
    out = Path(out).expanduser().resolve()
    _refuse_to_clobber(out, overwrite)
    if sources:
        attach(name, sources, images, workspace, home, progress)
    work = open_checked(name, home, progress)
    if format not in (possible := ("hf", "argilla", *work.task.trainer_formats)):
        raise InputError(f"The {format} format cannot hold {work.settings.task} data. Use {', '.join(possible)}.")
    judgement, selected = judge(work), work.selector(where)
    ledger = partial(entries, work, judgement, subset, selected)
    test: set[str] = set()
    if test_size:
        summaries = [matches.Summary.of(e.row.item) for e in ledger() if e.row.item and not e.reason]
        test = matches.held_out(summaries, partial(load_fingerprints, work.images), test_size, work.settings.seed)
    result = ExportResult(out)
    note, unchecked = leak_note(work)
    with _appearing_whole(work, out, overwrite) as folder:
        rows = work.counting("Exporting", ledger(with_values=True), sum(s.rows for s in work.manifest.sources))
        swapped = _write_rows(work, judgement, FORMATS[format], folder, rows, test, result)
        result.votes = _write_votes(work, judgement, folder, swapped)
        card = Card(work.manifest, subset, format, where, result, note, error_rates(work, judgement))
        write_card(folder, card)
    result.warnings = [note] * unchecked + card.licence_warnings() + ["No row was kept."] * (not result.kept)
    if push_to_hub:
        result.hub_url = upload(out, push_to_hub, public, overwrite)
    return result


def _write_rows(
    work: Work,
    judgement: Judgement,
    open_format: type[Format],
    folder: Path,
    rows: Iterator[Entry],
    test: set[str],
    result: ExportResult,
) -> dict[str, bool]:
    """Write kept and dropped rows. Return, for each selected item, whether its exported first side is B on screen."""
    swapped = {}
    with ExitStack() as stack:
        writer = stack.enter_context(open_format(_context(work, judgement, folder)))
        dropped = stack.enter_context(Shards(folder / "dropped", "train", DROPPED))
        for batch in batched(rows, 500):
            facts = work.images.facts(p.sha for e in batch if e.row.item and not e.reason for p in e.row.item.pictures)
            for row, reason, detail, outcome in batch:
                result.read += 1
                item = row.item
                if item and outcome and reason != "filtered":
                    swapped[item.id] = item.swapped if reason else work.task.exported_swapped(item, outcome)
                if item and outcome and not reason:
                    split = "test" if item.id in test else "train"
                    usable = [
                        known if (known := facts.get(p.sha)) and not known.problem else None for p in item.pictures
                    ]
                    try:
                        writer.add(Kept(row.values, row.number, item, outcome, usable), split)
                    except UnsupportedError as error:
                        reason, detail = error.reason, str(error)
                    else:
                        result.splits[split] += 1
                        result.reviews[outcome.review] += 1
                        result.origins[item.origin] += 1
                if reason:
                    result.dropped[reason] += 1
                    dropped.add(
                        dict(
                            zip(DROPPED.names, (row.source, row.number, item and item.id, reason, detail), strict=True)
                        )
                    )
    return swapped


def _context(work: Work, judgement: Judgement, folder: Path) -> Context:
    dataset = work.dataset
    parts = [part for source in work.manifest.sources for part in dataset.parts(source)]
    stored = VectorCache(work) if has_all_vectors(work) else None

    def vectors(item: Item) -> dict[str, object]:
        if stored is None:
            return dict(item.imported.vectors) if item.imported else {}
        keys = [key for key, _ in stored.texts(item)]
        found = stored.get(keys)
        return {vector.name: found.get(key) for vector, key in zip(stored.embedding.vectors, keys, strict=True)}

    responses: dict[str, list[Response]] = {}
    for response in judgement.answers.responses:
        responses.setdefault(response.item_id, []).append(response)
    return Context(
        folder=folder,
        name=work.name,
        task=work.task,
        schema=work.manifest.schema or work.task.schema(1),
        source_types=common_schema(parts),
        has_images=bool(dataset.image_shas.value or next(dataset.items()).pictures),
        read_image=lru_cache(8)(work.images.read),
        metadata=work.metadata,
        vectors=vectors,
        responses=responses,
    )


def _write_votes(work: Work, judgement: Judgement, folder: Path, swapped: dict[str, bool]) -> int:
    private = work.settings.action("personal-data") == "drop"
    pseudonym = cache(work.home.pseudonym)
    with Shards(folder / "votes", "train", VOTES) as votes:
        for vote in judgement.tally.votes:
            if vote.item_id not in swapped:
                continue
            value = vote.value if isinstance(vote.value, str) else msgspec.json.encode(vote.value).decode()
            if vote.question == PREFERENCE and not work.settings.imported:
                value = seen_from(swapped[vote.item_id], value)
            elif private and any(text_faults.personal_data(value)):
                value = "[withheld: personal data]"
            who = pseudonym("source" if vote.from_source else "annotator", vote.voter)
            votes.add({"item_id": vote.item_id, "annotator": who, "question": vote.question, "value": value})
    return votes.count


def _refuse_to_clobber(out: Path, overwrite: bool) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    card = out / "README.md"
    if (
        not card.is_file()
        or MARKER not in card.read_text(encoding="utf-8", errors="replace")
        or (out / ".git").exists()
    ):
        raise InputError(
            f"{out} exists and is not just an earlier export, so it is never replaced. Choose a new folder."
        )
    if not overwrite:
        raise InputError(f"{out} holds an earlier export. Choose a new folder, or pass --overwrite.")


@contextmanager
def _appearing_whole(work: Work, out: Path, overwrite: bool) -> Iterator[Path]:
    staging, replaced = (out.with_name(f".{out.name}.{suffix}") for suffix in ("partial", "replaced"))
    with work.home.lock(f"export-{digest(str(out))}"):
        try:
            for leftover in (staging, replaced):
                remove(leftover)
            staging.mkdir(parents=True)
            yield staging
            _refuse_to_clobber(out, overwrite)
            if out.exists():
                out.rename(replaced)
            staging.rename(out)
            remove(replaced)
        finally:
            remove(staging)
