"""Which rows an export keeps, and what can be said of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workspace.errors import InputError, counted
from workspace.judging import preference
from workspace.judging.selection import LONGER, NEITHER, SUGGESTED_SHARE, Pool, Selection
from workspace.model import Json, Mask
from workspace.statistics.audit import read_sample
from workspace.statistics.certificate import Certificate, Certifier, too_few_answers
from workspace.statistics.error_rates import about_audit, error_rates, tally_at
from workspace.statistics.sample import Sample

LONGER_WINS = "the longer answer wins"
VALUES_SHOWN = 12


class Shift(NamedTuple):
    """A share of the rows, before and after selecting."""

    name: str
    before: float
    after: float
    is_held: bool


@dataclass
class Choice:
    """What selecting did. Where nothing was to be selected, `gain` says what it would do."""

    likely_wrong: Mask
    is_selected: bool = False
    certificate: Certificate | None = None
    shifts: list[Shift] = field(default_factory=list)
    # How many answered items the risk learned from.
    answers: int = 0
    error_rates: Json | None = None
    audit: Json | None = None
    gain: str = ""
    warnings: list[str] = field(default_factory=list)


def choose(pool: Pool, keep: float | None, max_error: float | None, balance: Sequence[str]) -> Choice:
    sample, reach = read_sample(pool.fates), None
    choice = Choice(pool.unread & False)
    if keep is not None or max_error is not None:
        selection = Selection(pool, balance)
        if max_error is not None:
            choice.certificate = _certificate(sample, selection, max_error)
        rows = choice.certificate.rows if choice.certificate else pool.rows_for(keep or 1)
        reach = selection.reach(rows) if rows < pool.size else None
        _note_selection(choice, selection, rows)
    elif pool.subset == "cleaned" and pool.unread.any():
        choice.gain = _gain(sample, pool)
    if sample:
        choice.error_rates, choice.audit = error_rates(sample, pool, reach), about_audit(sample)
    return choice


def _certificate(sample: Sample | None, selection: Selection, max_error: float) -> Certificate:
    pool = selection.pool
    if not pool.size:
        raise InputError("No row is left to certify. Export without --max-error to see why each one is dropped.")
    if not pool.unread.any():
        return Certificate(pool.size, max_error, 0)
    if sample is None:
        raise too_few_answers(pool.fates.dataset.name, max_error, 0)
    certifier = Certifier(sample, selection)
    if certificate := certifier.certify(max_error):
        return certificate
    raise certifier.refusal(max_error)


def _note_selection(choice: Choice, selection: Selection, rows: int) -> None:
    pool, kept = selection.pool, selection.kept(rows)
    choice.is_selected, choice.likely_wrong, choice.answers = True, pool.unread & ~kept, pool.fates.forecast.answers
    choice.shifts = _shifts(selection, kept)
    if (read := int(pool.read.sum())) > rows:
        choice.warnings.append(f"People have read {counted(read, 'row')}, more than --keep asks for. All are kept.")
    elif (held := read + int(pool.pinned.sum())) > rows:
        choice.warnings.append(f"With the lead's overrides, {held:,} rows stay, which is more than --keep asks for.")
    if choice.likely_wrong.any() and not tells_rows_apart(pool):
        choice.warnings.append(
            "Nothing tells these rows apart yet, so they were chosen at random. Have an audit answered, or add a score."
        )


def _shifts(selection: Selection, kept: Mask) -> list[Shift]:
    pool, shifts = selection.pool, []
    every, telling = pool.read | pool.unread, selection.lengths != NEITHER
    if (kept & telling).any():
        before, after = (float((selection.lengths[rows & telling] == LONGER).mean()) for rows in (every, kept))
        shifts.append(Shift(LONGER_WINS, before, after, is_held=True))
    for key, groups in ({"origin": pool.fates.dataset.items.origins} | selection.groups).items():
        was, now = groups.take(every).counts(), groups.take(kept).counts()
        for value, count in was.most_common(VALUES_SHOWN) if len(was) > 1 and now else ():
            shifts.append(
                Shift(f"{key} is {value}", count / was.total(), now[value] / now.total(), key in selection.groups)
            )
    return shifts


def tells_rows_apart(pool: Pool) -> bool:
    chances = pool.fates.forecast.chances[pool.unread]
    return bool(chances.max() - chances.min() > 1e-6)


def _gain(sample: Sample | None, pool: Pool) -> str:
    """Measured where the audit can, and otherwise only as the risk expects. A plain export never waits for that."""
    rows, option = pool.rows_for(SUGGESTED_SHARE), f"--keep {SUGGESTED_SHARE}"
    if not pool.read.sum() < rows < pool.size:
        return "--keep would leave out the riskiest of the unread rows."
    dropping = f"{option} would leave out the {counted(pool.size - rows, 'riskiest row')}"
    now = sample.of_unread(pool.as_if_unread, pool.unread, pool.is_by_risk).estimate() if sample else None
    if sample and now and (then := tally_at(sample, Selection(pool), rows).estimate()):
        return (
            f"{dropping}, and take the unread ones from {now.value:.1%} wrong to {then.value:.1%} "
            f"({then.low:.1%} to {then.high:.1%}), by the audit."
        )
    if preference.read_scores(pool.fates.dataset) is not None:
        chances = pool.fates.forecast.chances
        fall = 1 - chances[Selection(pool).reach(rows) & pool.unread].mean() / chances[pool.unread].mean()
        return (
            f"{dropping}. The risk expects that to cut the share of wrong labels by {fall:.0%}; an audit measures it."
        )
    return f"{dropping}. An audit measures what that gains."
