"""The signals that commands store as they go, where the others are computed from the items."""

from typing import NamedTuple

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.model import Reading

# Inferred from an item's vector, where the source gives none.
CATEGORY = "instruction-category"
# The version of its source that an item came with, if that was not the first.
ARRIVAL = "workspace:arrival"
# An item's place in the audit sample.
AUDIT = "workspace:audit"

INTERNAL = SignalVersion("internal")
ANSWERED_BEFORE = "answered before the draw"


class Draw(NamedTuple):
    """An item in the audit sample."""

    position: int
    answered_before: bool


def read_audit(dataset: Dataset) -> dict[str, Draw]:
    readings = dataset.signals.readings(AUDIT)
    return {reading.item_id: Draw(int(reading.value), reading.detail == ANSWERED_BEFORE) for reading in readings}


def save_audit(dataset: Dataset, sample: dict[str, Draw]) -> None:
    readings = [
        Reading(item_id, draw.position, ANSWERED_BEFORE if draw.answered_before else "")
        for item_id, draw in sample.items()
    ]
    dataset.signals.replace({AUDIT: (SignalVersion("internal", inputs=digest(readings)), readings)})
