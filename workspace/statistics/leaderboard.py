"""Which of a dataset's models people prefer."""

from collections.abc import Iterator

import numpy as np

from workspace.judging.fates import Fates
from workspace.model import PREFERENCE, Json
from workspace.statistics.bradley_terry import Battle, bradley_terry
from workspace.statistics.intervals import NOT_ENOUGH, as_json

SCORES = {"a": 1.0, "b": 0.0, "tie": 0.5, "both-bad": 0.5}


def leaderboards(fates: Fates) -> Json:
    battles, boards = list(_battles(fates)), {}
    for key, control_length in (("leaderboard", False), ("leaderboard_length_controlled", True)):
        ratings = bradley_terry(battles, control_length)
        boards[key] = [{"model": model} | as_json("rating", rating) for model, rating in ratings.items()]
    return boards if boards["leaderboard"] else {**boards, "leaderboard_note": NOT_ENOUGH}


def _battles(fates: Fates) -> Iterator[Battle]:
    items = fates.dataset.items
    length_a, length_b = items.lengths
    leads = (length_a - length_b) / np.maximum(length_a + length_b, 1)
    for position in np.flatnonzero(~items.withdrawn & ~items.mask(fates.votes.deleted)).tolist():
        item_id, (first, second) = items.ids[position], items.models[position]
        for vote in fates.votes.deciding(item_id):
            if (score := SCORES.get(vote.values[PREFERENCE])) is not None:
                yield Battle(item_id, first, second, score, float(leads[position]))
