"""The signals that commands store as they go, where the others are computed from the items."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import xxhash
from numpy.typing import NDArray

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.ids import id_hashes
from workspace.model import Mask, Positions, Reading

# Inferred from an item's vector, where the source gives none.
CATEGORY = "instruction-category"
# The version of its source that an item came with, if that was not the first.
ARRIVAL = "workspace:arrival"
# An item's place in the audit sample.
AUDIT = "workspace:audit"
# What the preference model makes of each pair.
PREFERENCE_SCORES = "workspace:preference"
# Each item's topic; the topics' names and centres; and the prompts that those were found in.
TOPICS, TOPIC_CENTRES, TOPIC_SAMPLE = "workspace:topics", "workspace:topic-centres", "workspace:topic-sample"
# Followed by a model's name: what came of asking it about an item, and its reasoning.
REASONING = "workspace:reasoning:"
# The audit items that a model was asked about only because they are in the audit.
ASKED_FOR_AUDIT = "workspace:asked-for-audit"

INTERNAL = SignalVersion("internal")
ANSWERED_BEFORE = "answered before the draw"
TEACHING_ONE_IN = 3
FRAME = np.dtype([("item", "u8"), ("cohort", "i4")])
NOT_COVERED = -1


class Draw(NamedTuple):
    """An item in the audit sample."""

    position: int
    answered_before: bool


def read_audit(dataset: Dataset) -> dict[str, Draw]:
    readings = dataset.signals.readings(AUDIT)
    return {reading.item_id: Draw(int(reading.value), reading.detail == ANSWERED_BEFORE) for reading in readings}


def id_lots(seed: int, item_ids: Sequence[str]) -> NDArray[np.uint64]:
    """An audit draws the items of each origin whose lots are lowest."""
    return id_hashes(map(f"{seed} ".__add__, item_ids))


def held_out(sample: Mapping[str, Draw]) -> list[str]:
    """The blind draws whose answers the risk never learns from, so that they can test it. An item's part is fixed."""
    blind = (item_id for item_id, draw in sample.items() if not draw.answered_before)
    return [item_id for item_id in blind if xxhash.xxh3_64_intdigest(f"part {item_id}".encode()) % TEACHING_ONE_IN]


def read_cohorts(dataset: Dataset) -> Positions:
    """For each item, the number of the first draw that could have taken it, or NOT_COVERED if the last could not."""
    frame, hashes = dataset.signals.array(AUDIT), dataset.items.ids.hashes
    if frame is None or not len(frame):
        return np.full(len(hashes), NOT_COVERED)
    order, cohorts = np.argsort(hashes), np.empty(len(hashes), np.int64)  # a search in order is five times as fast
    found = frame[np.searchsorted(frame["item"], hashes[order]).clip(max=len(frame) - 1)]
    cohorts[order] = np.where(found["item"] == hashes[order], found["cohort"], NOT_COVERED)
    return cohorts


def save_audit(dataset: Dataset, sample: dict[str, Draw], drawn_from: Mask | None = None) -> None:
    """Store a sample with the items that it was drawn from, which release 0.1.0 did not note."""
    readings = [
        Reading(item_id, draw.position, ANSWERED_BEFORE if draw.answered_before else "")
        for item_id, draw in sample.items()
    ]
    if drawn_from is None:
        drawn_from = _there_at_the_draw(dataset, sample)
    cohorts = read_cohorts(dataset)
    cohorts[cohorts == NOT_COVERED] = cohorts.max(initial=NOT_COVERED) + 1
    frame = np.zeros(int(drawn_from.sum()), FRAME)
    frame["item"], frame["cohort"] = dataset.items.ids.hashes[drawn_from], cohorts[drawn_from]
    version = SignalVersion("internal", inputs=digest(readings))
    dataset.signals.replace({AUDIT: (version, readings)}, {AUDIT: frame[np.argsort(frame["item"])]})


def _there_at_the_draw(dataset: Dataset, sample: Mapping[str, Draw]) -> Mask:
    """If the default seed explains the sample, an item whose lot would have won came later, as did all after it."""
    items, origins = dataset.items, dataset.items.origins.to_list()
    drawn, highest = items.positions(sample).tolist(), dict.fromkeys(origins, -1)
    lots = id_lots(0, items.ids).tolist()
    for position in drawn:
        highest[origins[position]] = max(highest[origins[position]], lots[position])
    missed = (p for p, i in enumerate(items.ids) if i not in sample and lots[p] < highest[origins[p]])
    first_missed = next(missed, len(items))
    return np.arange(len(items)) < (first_missed if first_missed > max(drawn, default=0) else len(items))
