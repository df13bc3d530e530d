"""How many rows are wrong, from the blind audit. A row is wrong if people did not confirm it as it stood."""

from collections import Counter
from dataclasses import dataclass

from workspace.judging.fates import Fates, after_findings
from workspace.judging.verdicts import Verdicts
from workspace.model import Column, Json, Mask
from workspace.signals.stored import Draw, read_audit
from workspace.statistics.intervals import FEWEST, as_json, stratified_share

OVERALL = "overall"


@dataclass(frozen=True)
class _Counts:
    """Items by origin: those that a rate speaks of, the sampled ones that were answered, and the wrong ones."""

    population: Counter[str]
    checked: Counter[str]
    wrong: Counter[str]

    @classmethod
    def of(cls, origins: Column[str], population: Mask, checked: Mask, wrong: Mask) -> "_Counts":
        return cls(*(origins.take(mask).counts() for mask in (population, checked, checked & wrong)))

    def rate(self, origins: list[str]) -> Json:
        strata = [
            (self.wrong[origin], self.checked[origin], max(self.population[origin], 1))
            for origin in origins
            if self.population[origin] or self.checked[origin]
        ]
        checked, wrong = (sum(counts[origin] for origin in origins) for counts in (self.checked, self.wrong))
        is_enough = checked >= FEWEST and all(sampled for _, sampled, _ in strata)
        return {"checked": checked, "wrong": wrong} | as_json("rate", stratified_share(strata) if is_enough else None)


def error_rates(fates: Fates) -> Json | None:
    """By origin: "before" among all rows, and "after" among the unread ones that cleaning keeps."""
    dataset, items = fates.dataset, fates.dataset.items
    sample = read_audit(dataset)
    if not sample:
        return None
    live = ~items.withdrawn
    checked = live & items.mask(_usable_draws(sample, fates.votes.answered))
    blind = items.mask(item_id for item_id, draw in sample.items() if not draw.answered_before)
    by_people = Verdicts(dataset, fates.votes.only("annotator", "lead", "model")).outcomes
    wrong = by_people.where(lambda outcome: outcome.review != "confirmed")
    unaided = after_findings(dataset, Verdicts(dataset, fates.votes.only("source")).outcomes, fates.findings)
    kept_unaided = unaided.where(lambda outcome: not outcome.reason)
    kept = fates.outcomes.where(lambda outcome: not outcome.reason)
    unread = fates.outcomes.where(lambda outcome: outcome.review == "unreviewed") | items.mask(sample)
    stages = {
        "before": _Counts.of(items.origins, live, checked, wrong),
        "after": _Counts.of(items.origins, kept & unread, checked & blind & kept_unaided, wrong),
    }
    origins = sorted(stages["before"].population)
    groups = {OVERALL: origins}
    if len(origins) > 1:
        groups |= {origin: [origin] for origin in origins}
    return {name: {stage: counts.rate(members) for stage, counts in stages.items()} for name, members in groups.items()}


def _usable_draws(sample: dict[str, Draw], answered: set[str]) -> list[str]:
    """Items answered before the draw were mostly picked for looking wrong. They count as far as the audit has got."""
    blind = [item_id for item_id, draw in sample.items() if not draw.answered_before]
    reached = len(answered.intersection(blind)) / len(blind) if blind else 1
    return [
        item_id
        for item_id, draw in sample.items()
        if item_id in answered and (not draw.answered_before or draw.position < reached * len(sample))
    ]
