"""Who stands out, and why. A mark can cost someone their work, so it takes evidence that chance would rarely give."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from workspace.judging.settled import Evidence, contradicts
from workspace.model import Labels

# A careful person's slips, with the errors among the settled answers themselves.
USUAL_MISSES = 0.15
# Colleagues who miss fewer than this show how hard the checks are.
CAREFUL_MISSES = 0.375
PRIOR_CHECKS = 30
DOUBT = 0.01
# These tests are made of everyone, with or without checks, so they ask for more.
STRICT_DOUBT = 0.001
USUAL_LEAN = 0.65
# Someone is proven once a guesser would do as well this rarely, and they miss no more than this share.
GUESSERS_CHANCE = 0.001
PROVEN_MISSES = 0.2
ENOUGH_CHECKS = 60


@dataclass
class Score:
    """One person's answers to hidden checks."""

    checks: int = 0
    missed: int = 0
    # The checks on which the wrong label was suggested, and how many of those suggestions they accepted.
    misleading: int = 0
    misled: int = 0

    @property
    def is_proven(self) -> bool:
        is_no_guesser = at_least(self.checks - self.missed, self.checks, 0.5) < GUESSERS_CHANCE
        return is_no_guesser and self.missed <= PROVEN_MISSES * self.checks


@dataclass
class Standing:
    """What the hidden checks show. People are named by their ids."""

    settled: dict[str, Labels] = field(default_factory=dict)
    scores: dict[str, Score] = field(default_factory=dict)
    marks: dict[str, list[str]] = field(default_factory=dict)

    @property
    def proven(self) -> set[str]:
        return {voter for voter, score in self.scores.items() if score.is_proven}

    @property
    def known(self) -> set[str]:
        """Those about whom extra checks would tell little more."""
        return self.proven | {voter for voter, score in self.scores.items() if score.checks >= ENOUGH_CHECKS}


def standing(evidence: Evidence) -> Standing:
    """Scored twice: the first time shows whose answers can settle an item, and whose cannot."""
    first = _scored(evidence, evidence.settled())
    if not first.proven and not first.marks:
        return first
    return _scored(evidence, evidence.settled(first.proven, doubted=first.marks))


def at_least(hits: int, tries: int, chance: float) -> float:
    """The binomial tail. SciPy has it, and takes longer to import than a small report does."""
    tail, log_odds = 0.0, math.log(chance / (1 - chance))
    log_first = math.lgamma(tries + 1) + tries * math.log1p(-chance)
    for count in range(hits, tries + 1):
        term = math.exp(log_first - math.lgamma(count + 1) - math.lgamma(tries - count + 1) + count * log_odds)
        tail += term
        if count > tries * chance and term <= tail * 1e-12:
            break
    return min(tail, 1.0)


def exceeds(hits: int, tries: int, usual: float, doubt: float) -> bool:
    """Whether so many hits are beyond someone whose true rate is the usual one."""
    return hits > usual * tries and at_least(hits, tries, usual) < doubt


def side_marks(sides: Counter[str], by_source: Counter[str] | None = None) -> Iterator[str]:
    """A queue that is ranked by risk can itself lean, which the source's sides on the same items show."""
    total, by_source = sides["a"] + sides["b"], by_source or Counter()
    for side in "ab":
        usual = max(USUAL_LEAN, by_source[side] / (by_source["a"] + by_source["b"] + 1))
        if exceeds(sides[side], total, usual, STRICT_DOUBT):
            yield f"Chose {side.upper()} in {sides[side]:,} of {total:,} answers that named a side."


def _scored(evidence: Evidence, settled: dict[str, Labels]) -> Standing:
    scores: dict[str, Score] = defaultdict(Score)
    for answer in evidence.votes.checks:
        right = settled.get(answer.vote.item_id)
        if right is None or answer.vote.status == "draft":
            continue
        # A discard carries the suggestion as its values, and throws out an item that has a clear answer.
        given = evidence.labels(answer.vote.values) if answer.vote.status == "submitted" else {}
        suggested, score = evidence.labels(answer.suggested), scores[answer.vote.voter]
        score.checks += 1
        score.missed += not right.items() <= given.items()
        if contradicts(suggested, right):
            score.misleading += 1
            score.misled += suggested.items() <= given.items()
    marks = {voter: list(_check_marks(score, _usual_misses(scores, voter))) for voter, score in scores.items()}
    return Standing(settled, dict(scores), {voter: found for voter, found in marks.items() if found})


def _usual_misses(scores: Mapping[str, Score], voter: str) -> float:
    """Where the task is hard, everyone misses more. A few checks' worth of the usual rate steadies a small team's."""
    careful = [
        score for other, score in scores.items() if other != voter and score.missed < CAREFUL_MISSES * score.checks
    ]
    missed, checks = sum(score.missed for score in careful), sum(score.checks for score in careful)
    return max(USUAL_MISSES, (missed + USUAL_MISSES * PRIOR_CHECKS) / (checks + PRIOR_CHECKS))


def _check_marks(score: Score, usual: float) -> Iterator[str]:
    if exceeds(score.missed, score.checks, usual, DOUBT):
        yield f"Wrong on {score.missed:,} of {score.checks:,} hidden checks."
    if exceeds(score.misled, score.misleading, 2 * usual, DOUBT):
        yield f"Accepted {score.misled:,} of {score.misleading:,} suggestions that were wrong."
