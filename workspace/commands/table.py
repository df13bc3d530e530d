"""`api.table`: everything that is known of each item, as pandas."""

from typing import TYPE_CHECKING

from workspace.commands.opening import open_fates
from workspace.home import HomePath
from workspace.judging import opinions
from workspace.model import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

FATE_COLUMNS = ("item_id", "review", "kept", "reason", "detail", "risk")


def table(name: str, *, home: HomePath = None, progress: Progress = silent) -> "pd.DataFrame":
    """A row for each item: its fate in the cleaned export, and every key that a condition can name."""
    import pandas as pd

    fates, _ = open_fates(name, home, progress)
    fates.refuse_if_incomplete()
    outcomes = fates.outcomes
    columns = {
        "item_id": list(fates.dataset.items.ids),
        "review": outcomes.map(lambda outcome: outcome.review).to_list(),
        "kept": outcomes.map(lambda outcome: not outcome.reason).to_list(),
        "reason": outcomes.map(lambda outcome: outcome.reason or None).to_list(),
        "detail": outcomes.map(lambda outcome: outcome.detail or None).to_list(),
        "risk": fates.risks.to_list(),
    }
    for key, lookup in fates.keys.lookups.items():
        if key != "risk":
            columns[f"source.{key}" if key in FATE_COLUMNS else key] = lookup().to_list()
    if reasonings := opinions.reasonings(fates.dataset):
        texts = {item_id: reasoning.text for item_id, reasoning in reasonings.items()}
        columns[opinions.REASONS_GIVEN] = list(map(texts.get, fates.dataset.items.ids))
    if notes := fates.votes.notes:
        columns["annotator_notes"] = [notes.get(item_id, []) for item_id in fates.dataset.items.ids]
    return pd.DataFrame(columns)
