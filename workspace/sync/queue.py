"""The order of the queue: the audit sample, edited and flagged items, likely errors, the rest, then lost causes."""

import numpy as np

from workspace.embedded.schedule import lot
from workspace.embedded.store import LocalStore
from workspace.home.dataset import Dataset
from workspace.judging.fates import Fates
from workspace.judging.findings import Found
from workspace.judging.regression import Numbers
from workspace.model import Labels, Store
from workspace.model.votes import disagree
from workspace.signals import edited
from workspace.signals.stored import Draw, read_audit
from workspace.sync.battle_order import battle_ranks
from workspace.sync.checks import offer_checks
from workspace.tasks import task_of

# Lower comes first. Likely errors lie between HALF_ANSWERED and 0, and everything else is 0.
AUDIT, EDITED, FLAGGED, MODEL_DISAGREES, HALF_ANSWERED, DROPPED_ANYWAY = -4.0, -2.5, -2.0, -1.5, -1.0, 1.0
RANKED_BY_RISK = 5000  # ranking more would only add writes: the queue is ranked again long before it gets there


def rank_queue(fates: Fates, store: Store) -> None:
    items, ranks = fates.dataset.items, {}
    for item_id, opinion in fates.votes.opinions.items():
        if item_id in items.position and disagree(opinion.values, items.labels[items.position[item_id]]):
            ranks[item_id] = MODEL_DISAGREES
    for item_id, hits in fates.findings.by_item.items():
        ranks[item_id] = _rank_of_findings([found for found, _ in hits])
    ranks |= dict.fromkeys(items.ids_of(fates.overrides.of("drop")), DROPPED_ANYWAY)

    overlap = store.schema().overlap
    finished = [item_id for item_id, votes in fates.votes.by_annotators.items() if len(votes) >= overlap]
    is_open = ~(items.mask([*finished, *ranks]) | items.withdrawn)
    risks = fates.risks.numbers(float)
    lots = _lots(fates.dataset)
    by_risk = np.argsort(lots - risks, kind="stable")
    riskiest = by_risk[is_open[by_risk]][:RANKED_BY_RISK]
    for item_id, risk in zip(items.ids.take(riskiest), risks[riskiest].tolist(), strict=True):
        # Finishing an item that has some of its answers comes before starting another.
        ranks[item_id] = HALF_ANSWERED if item_id in fates.votes.answered else -risk

    ranks |= battle_ranks(fates)
    if fates.dataset.settings.hidden_checks and isinstance(store, LocalStore):
        ranks = {key: rank + float(lots[items.position[key]]) for key, rank in ranks.items() if key in items.position}
        offer_checks(fates, store)
    sample = read_audit(fates.dataset)
    if isinstance(store, LocalStore):
        store.expect(_labels_to_compare(fates, sample))
    store.rank(ranks | {item_id: AUDIT + draw.position / len(sample) for item_id, draw in sample.items()})


def _lots(dataset: Dataset) -> Numbers:
    """Too small to change any order but that of ties. In the file's order, a hidden check would be out of place."""
    if not dataset.settings.hidden_checks:
        return np.zeros(len(dataset.items))
    seed = int(lot(dataset.home.keys.pseudonyms, "order") * 2**53)
    return np.random.default_rng(seed).random(len(dataset.items)) * 1e-7


def _labels_to_compare(fates: Fates, sample: dict[str, Draw]) -> dict[str, Labels]:
    """The source's single labels and ratings, for the blind draws that the lead has not decided."""
    items, closed = fates.dataset.items, task_of(fates.dataset).closed_questions
    labels = {}
    for item_id, draw in sample.items():
        if item_id in items.position and not draw.answered_before and item_id not in fates.votes.finals:
            source = items.labels[items.position[item_id]]
            labels[item_id] = {q: source[q] for q in closed if isinstance(source.get(q), str | int)}
    return labels


def _rank_of_findings(findings: list[Found]) -> float:
    if any(found.action == "drop" and found.settled_by != "an answer" for found in findings):
        return DROPPED_ANYWAY
    return EDITED if any(found.reason == edited.SIGNAL.name for found in findings) else FLAGGED
