"""`export`: every row's fate, written in one format, with a card."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from workspace.commands.join_remote import join_remote
from workspace.commands.opening import open_fates, open_home
from workspace.errors import InputError
from workspace.formats import FORMATS
from workspace.formats.card import Card, write_card
from workspace.formats.folder import appearing_whole, refuse_to_clobber
from workspace.formats.format import Context
from workspace.formats.rows import Counts, write_dropped, write_kept
from workspace.formats.upload import upload
from workspace.formats.votes import write_votes
from workspace.home import HomePath
from workspace.judging import conditions
from workspace.judging.fates import Fates
from workspace.judging.row_fates import RowFates, Subset
from workspace.judging.split import held_out
from workspace.model import Progress, silent
from workspace.signals.leaks import leak_note
from workspace.statistics.error_rates import error_rates
from workspace.tasks import task_of


@dataclass
class ExportResult(Counts):
    path: Path
    warnings: list[str] = field(default_factory=list)
    hub_url: str | None = None


def export(
    name: str,
    out: str | Path,
    *,
    subset: Subset = "cleaned",
    format: str = "hf",
    where: conditions.Where | None = None,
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
    opened, result = open_home(home, progress), ExportResult(Path(out).expanduser().resolve())
    refuse_to_clobber(result.path, opened, overwrite)
    if sources:
        join_remote(opened, name, sources, images, workspace, progress)
    fates, store = open_fates(name, opened.path, progress)
    _refuse_what_would_mislead(fates, format)
    dataset, selected = fates.dataset, fates.select(where)
    row_fates, leaks = RowFates(fates, subset, selected), leak_note(dataset)
    test = held_out(dataset, row_fates.kept_items, test_size) if test_size else set()

    with appearing_whole(result.path, opened, overwrite) as folder:
        with FORMATS[format](Context(folder, dataset, task_of(dataset), store, fates.votes)) as writer:
            refused = write_kept(writer, fates, row_fates.kept_items, test, result, progress)
        write_dropped(folder, fates, row_fates, refused, result)
        result.read = len(dataset.rows)
        result.votes = write_votes(folder, fates, selected | dataset.items.withdrawn, row_fates.kept_items)
        words = conditions.in_words(conditions.parse(where))
        card = Card(dataset.manifest, subset, format, words, result, leaks.text, error_rates(fates))
        write_card(folder, card)

    if leaks.is_warning:
        result.warnings.append(leaks.text)
    result.warnings += card.licence_warnings()
    if not result.kept:
        result.warnings.append("No row was kept.")
    if push_to_hub:
        result.hub_url = upload(result.path, push_to_hub, public, overwrite)
    return result


def _refuse_what_would_mislead(fates: Fates, format: str) -> None:
    task = task_of(fates.dataset)
    possible = [name for name, writer in FORMATS.items() if writer.can_hold(task)]
    if format not in possible:
        raise InputError(f"The {format} format cannot hold {task.settings.task} data. Use {', '.join(possible)}.")
    fates.refuse_if_incomplete()
