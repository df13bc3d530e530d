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
from workspace.formats.ledger import write_ledger
from workspace.formats.provenance import provenance
from workspace.formats.rows import Counts, write_dropped, write_kept
from workspace.formats.upload import upload
from workspace.formats.votes import exclusion_note, write_votes
from workspace.home import HomePath
from workspace.judging import conditions
from workspace.judging.fates import Fates
from workspace.judging.row_fates import RowFates, Subset
from workspace.judging.selection import Pool, refuse_unclear_keep
from workspace.judging.split import held_out
from workspace.memory import release_unused
from workspace.model import Json, Progress, silent
from workspace.signals.leaks import leak_note
from workspace.statistics.certificate import Certificate
from workspace.statistics.choice import Shift, choose
from workspace.statistics.error_rates import OVERALL
from workspace.statistics.people import marked_warnings
from workspace.tasks import task_of


@dataclass
class ExportResult(Counts):
    path: Path
    warnings: list[str] = field(default_factory=list)
    hub_url: str | None = None
    # The audit's figure for the unread rows that were kept.
    error_rate: Json | None = None
    certificate: Certificate | None = None
    shifts: list[Shift] = field(default_factory=list)
    # What selecting would do, where it was not asked for.
    gain: str = ""


def export(
    name: str,
    out: str | Path,
    *,
    subset: Subset = "cleaned",
    format: str = "hf",
    where: conditions.Where | None = None,
    keep: float | None = None,
    max_error: float | None = None,
    balance: str | Sequence[str] = (),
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

    `keep` (a share or a count) and `max_error` leave out the riskiest unread rows. They hold the share in which the
    longer answer wins, and those of the keys in `balance`.

    `sources`, `images` and `workspace` are for a remote dataset that another home pushed.
    """
    if subset not in get_args(Subset) or format not in FORMATS:
        raise InputError(f"Choose a subset from {', '.join(get_args(Subset))} and a format from {', '.join(FORMATS)}.")
    if test_size is not None and not test_size > 0:
        raise InputError("--test-size must be a share such as 0.1, or a number of rows.")
    balance = [balance] if isinstance(balance, str) else balance
    _refuse_unclear_selection(subset, keep, max_error, balance)
    opened, result = open_home(home, progress), ExportResult(Path(out).expanduser().resolve())
    refuse_to_clobber(result.path, opened, overwrite)
    if sources:
        join_remote(opened, name, sources, images, workspace, progress)
    fates, store = open_fates(name, opened.path, progress)
    _refuse_what_would_mislead(fates, format)
    pool = Pool(fates, where, subset, needs_side=not FORMATS[format].takes_ties)
    dataset, selected, choice = fates.dataset, pool.selected, choose(pool, keep, max_error, balance)
    row_fates, leaks = RowFates(fates, subset, selected, choice.likely_wrong), leak_note(dataset)
    test = held_out(dataset, row_fates.kept_items, test_size) if test_size else set()
    options: Json = {"subset": subset, "format": format, "where": conditions.parse(where), "keep": keep}
    options |= {"max-error": max_error, "balance": list(balance), "test-size": test_size}

    release_unused()
    with appearing_whole(result.path, opened, overwrite) as folder:
        with FORMATS[format](Context(folder, dataset, task_of(dataset), store, fates.votes)) as writer:
            refused = write_kept(writer, fates, row_fates.kept_items, test, result, progress)
        release_unused()
        write_ledger(folder, fates, row_fates.kept_items & ~dataset.items.mask(refused))
        write_dropped(folder, fates, row_fates, refused, result)
        result.read = len(dataset.rows)
        result.votes = write_votes(folder, fates, selected | dataset.items.withdrawn, row_fates.kept_items)
        words = conditions.in_words(conditions.parse(where))
        overrides = fates.overrides.counts(fates.outcomes, fates.before_overrides, row_fates.kept_items)
        card = Card(dataset.manifest, subset, format, words, result, leaks.text, choice, overrides)
        card.exclusions = exclusion_note(fates.votes)
        write_card(folder, card, provenance(fates, options))

    if leaks.is_warning:
        result.warnings.append(leaks.text)
    result.warnings += [*card.licence_warnings(), *choice.warnings, *marked_warnings(fates)]
    result.certificate, result.shifts, result.gain = choice.certificate, choice.shifts, choice.gain
    if choice.error_rates and result.reviews["unreviewed"]:
        result.error_rate = choice.error_rates[OVERALL]["after"]
    if not result.kept:
        result.warnings.append("No row was kept.")
    if push_to_hub:
        result.hub_url = upload(result.path, push_to_hub, public, overwrite)
    return result


def _refuse_unclear_selection(subset: str, keep: float | None, max_error: float | None, balance: Sequence[str]) -> None:
    if keep is None and max_error is None:
        if balance:
            raise InputError("--balance holds shares while rows are selected. Give --keep or --max-error too.")
        return
    if keep is not None and max_error is not None:
        raise InputError("--keep and --max-error each decide how many rows stay. Give one of them.")
    if subset != "cleaned":
        raise InputError(f"--keep and --max-error select among the cleaned rows. Leave out --subset {subset}.")
    if keep is not None:
        refuse_unclear_keep(keep)
    if max_error is not None and not 0 < max_error < 1:
        raise InputError("--max-error must be a share between 0 and 1, such as 0.1 for 10%.")


def _refuse_what_would_mislead(fates: Fates, format: str) -> None:
    task = task_of(fates.dataset)
    possible = [name for name, writer in FORMATS.items() if writer.can_hold(task)]
    if format not in possible:
        raise InputError(f"The {format} format cannot hold {task.settings.task} data. Use {', '.join(possible)}.")
    fates.refuse_if_incomplete()
