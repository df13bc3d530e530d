"""A blind random sample, and the error rates that it gives."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import xxhash

from workspace.curate import statistics
from workspace.errors import InputError
from workspace.home.dataset import Draw
from workspace.model import Json, Progress, silent
from workspace.pipeline.judge import Answers, Judgement, Tally, apply_findings
from workspace.pipeline.refresh import refresh
from workspace.pipeline.work import HomePath, Work, changing

OVERALL = "overall"


@dataclass(frozen=True)
class AuditResult:
    by_origin: dict[str, int]
    already_answered: int


def audit(name: str, size: int, *, seed: int = 0, home: HomePath = None, progress: Progress = silent) -> AuditResult:
    """Draw `size` items from each origin, and serve them first and without label suggestions.

    With the same seed, a larger size keeps the earlier sample and adds to it.
    """
    if size < 1:
        raise InputError("--size must be at least 1.")
    with changing(name, home, progress) as work:
        by_origin = defaultdict(list)
        for item in work.dataset.items():
            by_origin[item.origin].append((xxhash.xxh3_64_intdigest(f"{seed} {item.id}".encode()), item.id))
        drawn = {origin: [item_id for _, item_id in sorted(items)[:size]] for origin, items in by_origin.items()}
        # The origins take turns, so that a half-finished audit has covered all of them.
        order = sorted((turn, origin, item_id) for origin, ids in drawn.items() for turn, item_id in enumerate(ids))
        answers, earlier = Answers.read(work), work.dataset.audit.value
        sample = {
            item_id: Draw(position, earlier[item_id].answered_before if item_id in earlier else answers.has(item_id))
            for position, (*_, item_id) in enumerate(order)
        }
        work.dataset.audit.save(sample)
        refresh(work)
    return AuditResult({o: len(ids) for o, ids in drawn.items()}, sum(d.answered_before for d in sample.values()))


def error_rates(work: Work, judgement: Judgement) -> Json | None:
    """The share of wrong rows by origin: among all rows, and among the unread ones that cleaning keeps.

    A row is wrong if annotators did not confirm it as it stood. Only the random sample enters the estimate.
    """
    sample, answers = work.dataset.audit.value, judgement.answers
    if not sample:
        return None
    people, findings = Tally(work, answers), work.findings()
    unaided = Tally(work, Answers([], {}), [vote for vote in judgement.tally.votes if vote.from_source])
    blind = [draw for item_id, draw in sample.items() if not draw.answered_before]
    # Items answered before the draw were mostly picked for looking wrong. They count only as far as the audit has got.
    reached = sum(answers.has(i) for i, draw in sample.items() if not draw.answered_before) / len(blind) if blind else 1
    population: Counter[tuple[str, str]] = Counter()
    checked: Counter[tuple[str, str]] = Counter()
    wrong: Counter[tuple[str, str]] = Counter()
    for item in work.dataset.items():
        draw, outcome = sample.get(item.id), judgement.outcomes[item.id]
        population["before", item.origin] += 1
        population["after", item.origin] += not outcome.reason and (outcome.review == "unreviewed" or draw is not None)
        if not draw or not answers.has(item.id) or (draw.answered_before and draw.position >= reached * len(sample)):
            continue
        by_rules = apply_findings(work, unaided.outcome(item), findings.get(item.id, ()))
        for stage in ("before", "after") if not by_rules.reason and not draw.answered_before else ("before",):
            checked[stage, item.origin] += 1
            wrong[stage, item.origin] += people.outcome(item).review != "confirmed"

    def rate(stage: str, origins: list[str]) -> Json:
        keys = [(stage, origin) for origin in origins if population[stage, origin] or checked[stage, origin]]
        counts = {"checked": sum(checked[key] for key in keys), "wrong": sum(wrong[key] for key in keys)}
        if counts["checked"] < statistics.FEWEST or not all(checked[key] for key in keys):
            return counts | statistics.as_json("rate", None)
        estimate = statistics.stratified_share([(wrong[k], checked[k], max(population[k], 1)) for k in keys])
        return counts | statistics.as_json("rate", estimate)

    origins = sorted({origin for _, origin in population})
    groups = {OVERALL: origins} | ({origin: [origin] for origin in origins} if len(origins) > 1 else {})
    return {name: {stage: rate(stage, members) for stage in ("before", "after")} for name, members in groups.items()}
