"""Audits of pairs whose wrong labels are known, drawn and estimated by the real code."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness.plain_pairs import fates_with, push_pairs, vote
from workspace.commands.audit import draw_sample
from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.judging.selection import Pool, Selection
from workspace.model import Mask, Reading, Vote
from workspace.signals.stored import AUDIT, read_audit
from workspace.statistics.audit import read_sample
from workspace.statistics.certificate import Certifier
from workspace.statistics.error_rates import tally_at

ORIGINS = {"large": 0.75, "middle": 0.2, "small": 0.05}


@dataclass(frozen=True)
class Scenario:
    # The chance of a wrong label in each of ORIGINS, and how many standard deviations a score sets those apart.
    rates: tuple[float, float, float] = (0.2, 0.2, 0.2)
    separation: float = 2.5
    size: int = 167
    max_error: float = 0.1
    slips: float = 0
    overlap: int = 1
    finished: float = 1
    where: str | None = None
    # The chance of a wrong label in the last third of the rows, if those came after a first audit.
    late_rate: float | None = None
    is_drawn_again: bool = False
    # How many of the riskiest rows people read besides. A negative number is for the safest.
    read: int = 0


SCENARIOS = {
    "uneven origins": Scenario(rates=(0.1, 0.3, 0.5)),
    "a half-finished audit": Scenario(rates=(0.3, 0.05, 0.1), size=300, finished=0.5, max_error=0.15),
    "a slice": Scenario(rates=(0.3, 0.1, 0.05), where="score>0", max_error=0.08),
    "slips at overlap 1": Scenario(rates=(0.05, 0.05, 0.05), slips=0.1),
    "slips at overlap 2": Scenario(rates=(0.05, 0.05, 0.05), slips=0.1, overlap=2),
    "slips, half finished": Scenario(slips=0.1, size=300, finished=0.5, max_error=0.18),
    "rows after the audit": Scenario(rates=(0.03, 0.03, 0.03), late_rate=0.6),
    "those rows, half audited": Scenario(
        (0.03, 0.03, 0.03), late_rate=0.6, is_drawn_again=True, finished=0.8, max_error=0.2
    ),
    "a useless score, just over the target": Scenario(rates=(0.105, 0.105, 0.105), separation=0),
    "a weak score": Scenario(separation=1, max_error=0.17),
    "the riskiest rows read": Scenario(read=300),
    "the safest rows read": Scenario(read=-600, max_error=0.15),
}


class Result(NamedTuple):
    """None where no figure or certificate was given."""

    covers: bool | None
    half_covers: bool | None
    holds: bool | None
    kept: float


def push(home: Path, rows: int, origins: dict[str, float] = ORIGINS) -> Dataset:
    names = np.random.default_rng(0).choice(list(origins), rows, p=list(origins.values())).tolist()
    pairs = (
        {"prompt": f"Question {n}", "chosen": f"Yes {n}.", "rejected": f"Nay {n}.", "origin_pre_dataset": origin}
        for n, origin in enumerate(names)
    )
    return push_pairs(f"simulated-{len(origins)}", pairs, home)


def simulate(dataset: Dataset, scenario: Scenario, seed: int) -> Result:
    rng, items = np.random.default_rng(seed), dataset.items
    rates = items.origins.numbers(dict(zip(ORIGINS, scenario.rates, strict=True)).__getitem__)
    is_early = np.arange(len(items)) < len(items) * (1 if scenario.late_rate is None else 2 / 3)
    wrong = rng.random(len(items)) < np.where(is_early, rates, scenario.late_rate or 0)
    scores = rng.normal(size=len(items)) + scenario.separation * ~wrong
    dataset.signals.remove([AUDIT])
    dataset.signals.replace({"score": (SignalVersion("user"), map(Reading, items.ids, scores.tolist()))})

    draw_sample(dataset, scenario.size, seed, is_early, set())
    cast = _audited(dataset, scenario, wrong, rng, 1 if scenario.is_drawn_again else scenario.finished, set())
    if scenario.is_drawn_again:
        answered = {vote.item_id for vote in cast}
        draw_sample(dataset, scenario.size, seed, ~items.withdrawn, answered)
        cast += _audited(dataset, scenario, wrong, rng, scenario.finished, answered)
    outside = np.flatnonzero(~items.mask(read_audit(dataset)))
    for position in outside[np.argsort(scores[outside] * scenario.read)][: abs(scenario.read)].tolist():
        cast.append(vote(dataset, position, "first", "rejected" if wrong[position] else "chosen"))
    return _judge(Pool(fates_with(dataset, cast), scenario.where), scenario, wrong)


def _audited(
    dataset: Dataset, scenario: Scenario, wrong: Mask, rng: np.random.Generator, share: float, answered: set[str]
) -> list[Vote]:
    """Answers in the queue's order. A lone disagreement gets one more, though of a half-finished audit some wait."""
    draws, cast = read_audit(dataset), []
    queue = sorted(draws, key=draws.__getitem__)[: round(share * len(draws))]
    for position in dataset.items.positions(i for i in queue if i not in answered).tolist():
        dissents = (rng.random(scenario.overlap + 1) < scenario.slips) != wrong[position]
        is_asked_again = dissents[:-1].sum() == 1 and rng.random() < (1 + share) / 2
        for voter, dissent in enumerate(dissents[: scenario.overlap + is_asked_again]):
            cast.append(vote(dataset, position, str(voter), "rejected" if dissent else "chosen"))
    return cast


def _judge(pool: Pool, scenario: Scenario, wrong: Mask) -> Result:
    sample, covers = read_sample(pool.fates), []
    assert sample is not None
    selection = Selection(pool)
    for rows in (pool.size, int(pool.read.sum() + pool.unread.sum() // 2)):
        found, truth = tally_at(sample, selection, rows).estimate(), wrong[pool.unread & selection.kept(rows)].mean()
        covers.append(None if found is None else bool(found.low <= truth <= found.high))
    certificate = Certifier(sample, selection).certify(scenario.max_error)
    if certificate is None:
        return Result(covers[0], covers[1], None, 0)
    holds = bool(wrong[pool.unread & selection.kept(certificate.rows)].mean() <= scenario.max_error)
    return Result(covers[0], covers[1], holds, certificate.rows / pool.size)
