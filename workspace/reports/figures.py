"""A report's figures, as JSON."""

from collections import Counter, defaultdict
from dataclasses import asdict

from workspace.home.ids import NO_ITEM
from workspace.judging.fates import Fates
from workspace.judging.row_fates import KEPT, RowFates
from workspace.judging.selection import LONGER, NEITHER, Pool, Selection, longer_wins
from workspace.model import Column, Json, Store
from workspace.model.items import origin_of
from workspace.reports.missing import missing_figures, why_no_error_rate
from workspace.reports.next_steps import next_steps
from workspace.signals.leaks import leak_note
from workspace.signals.stored import CATEGORY
from workspace.statistics import agreement
from workspace.statistics.audit import read_sample
from workspace.statistics.error_rates import OVERALL, about_audit, curve, error_rates
from workspace.statistics.intervals import NOT_ENOUGH, rate
from workspace.statistics.leaderboard import leaderboards
from workspace.statistics.pace import answers_an_hour
from workspace.statistics.people import judges, people
from workspace.statistics.topics import topics
from workspace.tasks import task_of


def figures(fates: Fates, store: Store) -> Json:
    dataset, findings = fates.dataset, fates.findings
    row_fates = RowFates(fates, "cleaned", fates.select(None))
    dropped = row_fates.reasons.counts()
    kept = dropped.pop(KEPT, 0)
    reviews = fates.outcomes.map(lambda outcome: outcome.review).take(row_fates.kept_items).counts()
    origins, categories = _slices(fates, row_fates)
    terms = {name: dataset.settings.origin(name) for name in origins}
    found: Json = {
        "name": dataset.name,
        "task": dataset.settings.task,
        "rows": {"read": kept + dropped.total(), "kept": kept, "dropped": dropped.total()},
        "items": {"all": int((~dataset.items.withdrawn).sum()), "kept": kept},
        "overrides": vars(fates.overrides.counts(fates.outcomes, fates.before_overrides, row_fates.kept_items)),
        "reasons": dict(dropped.most_common()),
        "reviews": dict(reviews.most_common()),
        "findings": {r: {"items": count, "action": findings.actions[r]} for r, count in findings.counts.items()},
        "leaks": leak_note(dataset).text,
        "origins": origins,
        "categories": categories,
        "topics": topics(fates),
        "longer_answer_wins": _longer_answer_wins(fates),
        "licences": {name: {"licence": of.licence, "non_commercial": of.non_commercial} for name, of in terms.items()},
        **_from_the_audit(fates),
        "people": people(fates),
        "judges": judges(fates),
        "suggestions_accepted": agreement.suggestions_accepted(fates),
        "models_agree_with_people": agreement.models_agree_with_people(fates),
        **(leaderboards(fates) if task_of(dataset).has_judges else {}),
        "agreement": agreement.agreement(fates),
        "answers_an_hour": answers_an_hour(fates.votes),
    }
    steps = next_steps(fates, store, found["people"])
    return found | {"next_steps": list(map(asdict, steps)), "missing": _missing(fates, store, found)}


def _missing(fates: Fates, store: Store, found: Json) -> dict[str, str]:
    missing = missing_figures(fates, store)
    after = found["error_rates"] and found["error_rates"][OVERALL]["after"]
    if after and after["rate"] is None:
        missing["error rate"] = why_no_error_rate(fates) if after["note"] == NOT_ENOUGH else f"{after['note']}."
    return missing


def _from_the_audit(fates: Fates) -> Json:
    sample = read_sample(fates)
    if sample is None:
        return {"error_rates": None, "audit": None, "selection": []}
    pool = Pool(fates)
    points = curve(sample, Selection(pool)) if sample.blind.any() else []
    return {"error_rates": error_rates(sample, pool), "audit": about_audit(sample), "selection": points}


def _slices(fates: Fates, row_fates: RowFates) -> tuple[Json, Json]:
    """What became of the valid rows, by origin and by category."""
    rows = fates.dataset.rows
    valid = rows.positions != NO_ITEM
    reasons = row_fates.reasons.take(valid)
    origins = _by_size(rows.decoded("metadata").map(origin_of).take(valid), reasons)
    if CATEGORY not in fates.keys.of_metadata:
        return origins, {}
    categories = fates.keys.column(CATEGORY).map(lambda category: str(category or ""))
    return origins, _by_size(categories.take(rows.positions[valid]), reasons)


def _by_size(names: Column[str], reasons: Column[str]) -> Json:
    by_name: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, reason), count in names.beside(reasons).counts().items():
        if name:
            by_name[name][reason] = count
    slices = {}
    for name, counts in sorted(by_name.items(), key=lambda entry: -entry[1].total()):
        read, kept = counts.total(), counts.pop(KEPT, 0)
        slices[name] = {"read": read, "kept": kept, "reasons": dict(counts.most_common())}
    return slices


def _longer_answer_wins(fates: Fates) -> Json:
    """By origin, in the source's own preferences."""
    items = fates.dataset.items
    lengths = longer_wins(fates, items.labels)
    pairs = items.origins.take((lengths != NEITHER) & ~items.withdrawn).counts()
    wins = items.origins.take((lengths == LONGER) & ~items.withdrawn).counts()
    return {origin: rate(wins[origin], count) for origin, count in pairs.items()}
