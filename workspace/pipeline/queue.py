"""The order of the queue: the audit sample, flagged items, the likeliest source errors, the rest, then lost causes.

Run as a program, it ranks one dataset again. The server does that as answers come in.
"""

import os
import sys

import numpy as np

from workspace.curate import risk
from workspace.curate.checks import SETTLED_BY_AN_ANSWER
from workspace.model import Outcome
from workspace.pipeline.judge import DISCARDED, Answers, Tally
from workspace.pipeline.work import Work

# Lower comes first. Likely errors lie between -1 and 0, and everything else is 0.
AUDIT, FLAGGED, MODEL_DISAGREES, DROPPED_ANYWAY = -4.0, -2.0, -1.5, 1.0
RANKED_BY_RISK = 5000  # ranking more would only add writes: the queue is ranked again long before it gets there


def rank_queue(work: Work) -> None:
    if work.manifest.location.api_url:
        return
    dataset, task = work.dataset, work.task
    answers, findings = Answers.read(work), work.findings()
    tally = Tally(work, answers)
    standings = risk.Standings(dataset.items() if task.has_source_votes else ())
    ids, wrong, ranks = [], [], {}
    for item in dataset.items():
        ids.append(item.id)
        wrong.append(_overruled(tally.outcome(item), task.source_labels(item)) if answers.has(item.id) else None)
        opinion, reasons = dataset.opinions.value.get(item.id), [f.reason for f in findings.get(item.id, ())]
        if any(work.settings.action(reason) == "drop" and reason not in SETTLED_BY_AN_ANSWER for reason in reasons):
            ranks[item.id] = DROPPED_ANYWAY
        elif reasons:
            ranks[item.id] = FLAGGED
        elif opinion and any(opinion.labels.get(q, label) != label for q, label in task.source_labels(item).items()):
            ranks[item.id] = MODEL_DISAGREES
    features = (
        risk.features(item, task.source_labels(item), work.metadata(item), standings) for item in dataset.items()
    )
    risks = risk.risks(features, wrong).round(3)
    overlap = work.manifest.schema.overlap if work.manifest.schema else 1
    open_items = (i for i in np.argsort(-risks, kind="stable") if len(answers.by_item.get(ids[i], ())) < overlap)
    for _, index in zip(range(RANKED_BY_RISK), (i for i in open_items if ids[i] not in ranks), strict=False):
        # Finishing an item that has some of its answers comes before starting another.
        ranks[ids[index]] = -1.0 if wrong[index] is not None else -float(risks[index])
    sample = dataset.audit.value
    work.store.rank(ranks | {item_id: AUDIT + draw.position / len(sample) for item_id, draw in sample.items()})


def _overruled(outcome: Outcome, source: dict[str, str]) -> bool:
    """Rejecting a row that the source's own raters failed agrees with the source."""
    return outcome.detail == DISCARDED or outcome.labels != source


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    rank_queue(Work.open(sys.argv[2], sys.argv[1]))
