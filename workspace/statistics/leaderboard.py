"""Which of a dataset's models people prefer and, apart from them, each model that was asked to judge."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

import numpy as np

from workspace.judging.fates import Fates
from workspace.model import PREFERENCE, Json, Vote
from workspace.signals.stored import CATEGORY
from workspace.statistics.bradley_terry import Battle, bradley_terry
from workspace.statistics.intervals import FEWEST, NOT_ENOUGH, as_json, share

SCORES = {"a": 1.0, "b": 0.0, "tie": 0.5, "both-bad": 0.5}


def leaderboards(fates: Fates) -> Json:
    """People's figures, and under each of their keys with `_by_model` added, each judge model's."""
    by_judge = defaultdict(list)
    for vote in fates.votes.of("model"):
        by_judge[vote.name].append(vote)
    figures = _standings(fates, peoples_battles(fates))
    of_judges = {judge: _standings(fates, _battles(fates, by_judge[judge])) for judge in sorted(by_judge)}
    figures |= {f"{key}_by_model": {judge: found[key] for judge, found in of_judges.items()} for key in figures}
    return figures if figures["leaderboard"] else figures | {"leaderboard_note": NOT_ENOUGH}


def peoples_battles(fates: Fates) -> list[Battle]:
    """One for each vote that counts, of the source's judges, annotators and the lead."""
    items, votes = fates.dataset.items, fates.votes
    voted = np.sort(items.positions(votes.answered | votes.by_judges.keys())).tolist()
    return _battles(fates, (vote for position in voted for vote in votes.deciding(items.ids[position])))


def _battles(fates: Fates, votes: Iterable[Vote]) -> list[Battle]:
    dataset, items = fates.dataset, fates.dataset.items
    length_a, length_b = items.lengths
    leads = (length_a - length_b) / np.maximum(length_a + length_b, 1)
    is_live = ~items.withdrawn & ~items.mask(fates.votes.deleted)
    # A comparison's rows have their instruction's id.
    instructions = dataset.rows.column("source_id").take(items.first_rows) if dataset.settings.comparison else None
    battles = []
    for vote in votes:
        position, score = items.position.get(vote.item_id), SCORES.get(vote.values[PREFERENCE])
        if position is not None and is_live[position] and score is not None:
            first, second = items.models[position]
            instruction = instructions[position] if instructions else ""
            battles.append(Battle(vote.item_id, first, second, score, float(leads[position]), instruction))
    return battles


def _standings(fates: Fates, battles: Sequence[Battle]) -> Json:
    """All that one kind of voter's battles say."""
    items, comparison = fates.dataset.items, fates.dataset.settings.comparison
    unvoted = None
    if items.unvoted.any():  # so the queue chose the battles
        unvoted = 1 - len({battle.item_id for battle in battles}) / max(fates.dataset.manifest.items, 1)
    figures: Json = {}
    for key, control_length in (("leaderboard", False), ("leaderboard_length_controlled", True)):
        ratings = bradley_terry(battles, control_length, unvoted)
        figures[key] = [{"model": model} | as_json("rating", rating) for model, rating in ratings.items()]
    players = items.models.map(tuple).take(~items.withdrawn).counts()
    figures["unrated"] = sorted(
        {model for pair in players for model in pair} - {entry["model"] for entry in figures["leaderboard"]}
    )
    if comparison and comparison.reference:
        rates = _win_rates(battle for battle in battles if comparison.reference in (battle.first, battle.second))
        figures["win_rate_against_reference"] = {m: rate for m, rate in rates.items() if m != comparison.reference}
    if CATEGORY in fates.keys.of_metadata:
        categories, by_category = fates.keys.column(CATEGORY), defaultdict(list)
        for battle in battles:
            if category := categories[items.position[battle.item_id]]:
                by_category[str(category)].append(battle)
        figures["win_rate_by_category"] = {name: _win_rates(by_category[name]) for name in sorted(by_category)}
    return figures


def _win_rates(battles: Iterable[Battle]) -> Json:
    """For each model, with ties as half. A battle counts once, however many voted on it."""
    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for battle in battles:
        for model, score in _scores(battle):
            scores[model][battle.item_id].append(score)
    return {model: _win_rate([fmean(votes) for votes in scores[model].values()]) for model in sorted(scores)}


def _scores(battle: Battle) -> Iterator[tuple[str, float]]:
    if battle.first != battle.second:
        yield battle.first, battle.score
        yield battle.second, 1 - battle.score


def _win_rate(scores: Sequence[float]) -> Json:
    won, of = sum(scores), len(scores)
    return {"won": won, "of": of} | as_json("rate", share(won, of) if of >= FEWEST else None)
