"""How likely the source is to be wrong about an item: a prior from its shape, then what answers so far have shown."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workspace.home.dataset import Dataset
from workspace.judging.keys import Keys
from workspace.judging.verdicts import DISCARDED, Verdicts
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Column, Json, Labels, Outcome
from workspace.model.votes import SIDES, disagree, preferred_side
from workspace.signals.stored import CATEGORY
from workspace.tasks import task_of

FEWEST_OF_EACH = 5
PRIOR_ANSWERS = 50  # with this many answers, what was learned counts as much as the prior
BASE_LOG_ODDS = -1.5
PRIOR_WEIGHTS = {
    "no side": 0.5,
    "judge contradicted itself": 1.0,
    "gap without a side": 0.5,
    "gap on this prompt without a side": 0.5,
    "upset": 0.5,
    "upset on this prompt": 0.5,
    "shorter preferred": 0.3,
    "margin": -0.5,
}

Numbers = NDArray[np.float64]


def risks(dataset: Dataset, votes: Votes, keys: Keys) -> Column[float]:
    """A probability for each item."""
    measures = _measures(dataset, votes)
    log_odds = np.full(len(dataset.items), BASE_LOG_ODDS)
    for name in measures.keys() & PRIOR_WEIGHTS.keys():
        log_odds += PRIOR_WEIGHTS[name] * measures[name]
    known, wrong = _what_people_found(dataset, votes)
    if min(wrong.sum(), (~wrong).sum()) >= FEWEST_OF_EACH:
        trust = len(known) / (len(known) + PRIOR_ANSWERS)
        log_odds = trust * _learned(measures, _traits(dataset, keys), known, wrong) + (1 - trust) * log_odds
    values, codes = np.unique((1 / (1 + np.exp(-log_odds))).round(3), return_inverse=True)
    return Column(codes, values.tolist())


def _what_people_found(dataset: Dataset, votes: Votes) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The positions of the items that people here judged, and whether they found the source wrong."""
    items = dataset.items
    known = np.sort(items.positions(votes.answered))
    outcomes = Verdicts(dataset, votes.only("annotator", "lead", "model")).outcomes
    return known, np.array([_is_overruled(outcomes[position], items.labels[position]) for position in known], bool)


def _is_overruled(outcome: Outcome, source: Labels) -> bool:
    """Rejecting a row that the source's own raters failed agrees with the source."""
    if outcome.detail == DISCARDED or not source:
        return True
    return disagree(outcome.labels, source)


def _measures(dataset: Dataset, votes: Votes) -> dict[str, Numbers]:
    items = dataset.items
    length_a, length_b = items.lengths
    measures: dict[str, Numbers] = {"length": np.log1p(length_a + length_b) / 4}
    if task_of(dataset).candidates != 2:
        return measures
    # 1 where the source prefers A, -1 where it prefers B, and 0 where it prefers neither.
    side = items.labels.numbers(lambda labels: {0: 1, 1: -1, None: 0}[preferred_side(labels)])
    no_side = 1.0 * (side == 0)
    b_is_longer = np.log((length_b + 20) / (length_a + 20))
    b_leads, b_leads_here = _standings(dataset, votes)
    return measures | {
        "no side": no_side,
        "judge contradicted itself": no_side * items.evidence.numbers(lambda said: said.get("inconsistent", 0)),
        "length gap without a side": no_side * np.abs(b_is_longer),
        "gap without a side": no_side * np.abs(b_leads),
        "gap on this prompt without a side": no_side * np.abs(b_leads_here),
        "upset": side * b_leads,
        "upset on this prompt": side * b_leads_here,
        "shorter preferred": side * b_is_longer,
        "margin": items.evidence.numbers(lambda said: said.get("margin", 0)),
    }


def _standings(dataset: Dataset, votes: Votes) -> Numbers:
    """The log odds by which B's model is ahead of A's in the source's votes on other items: on all, and this prompt."""
    items = dataset.items
    leads, prompts = np.zeros((2, len(items))), items.integers("prompt").tolist()
    own_wins = {}
    wins: Counter[tuple[str, int | None]] = Counter()
    losses: Counter[tuple[str, int | None]] = Counter()
    for item_id, cast in votes.by_judges.items():
        position, labels = items.position[item_id], [vote.values[PREFERENCE] for vote in cast]
        won = own_wins[position] = [labels.count(label) for label in SIDES]
        for prompt in (None, prompts[position]):
            for side, model in enumerate(items.models[position]):
                wins[model, prompt] += won[side]
                losses[model, prompt] += won[1 - side]
    for position, won in own_wins.items():
        for line, prompt in enumerate((None, prompts[position])):
            a, b = (
                (wins[model, prompt] - won[side] + 1) / (losses[model, prompt] - won[1 - side] + 1)
                for side, model in enumerate(items.models[position])
            )
            leads[line, position] = math.log(b / a)
    return leads


def _traits(dataset: Dataset, keys: Keys) -> list[Column[list[str]]]:
    """What is simply true or not of an item, such as its origin or which model won."""
    items = dataset.items
    traits = [items.metadata.map(_as_traits)]
    if CATEGORY in keys.of_metadata:
        traits.append(keys.column(CATEGORY).map(lambda category: _as_traits({CATEGORY: category})))
    if task_of(dataset).candidates == 2:
        traits.append(items.labels.beside(items.models).map(lambda pair: _model_traits(*pair)))
    else:
        traits.append(items.labels.map(_as_traits))
    return traits


def _as_traits(entries: Json) -> list[str]:
    return [f"{name}={value}" for name, value in entries.items() if isinstance(value, str | int)]


def _model_traits(labels: Labels, models: list[str]) -> list[str]:
    side = preferred_side(labels)
    if side is None or not models:
        return [f"no side with {model}" for model in models]
    return [f"won {models[side]}", f"lost {models[1 - side]}"]


def _learned(
    measures: dict[str, Numbers], traits: list[Column[list[str]]], known: NDArray[np.int64], wrong: NDArray[np.bool_]
) -> Numbers:
    """Log odds from a logistic regression on the known items."""
    from scipy import sparse
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import LogisticRegression

    blocks: list[Any] = [sparse.csr_array(np.column_stack(list(measures.values())))]
    for column in traits:
        if any(column.values):
            distinct = DictVectorizer().fit_transform(dict.fromkeys(names, 1) for names in column.values)
            blocks.append(distinct[column.codes])
    matrix = sparse.hstack(blocks, format="csr")
    return LogisticRegression(C=0.3, max_iter=300).fit(matrix[known], wrong).decision_function(matrix)
