"""Everything that the risk is made from, each with the weight that it has before anyone has answered."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import eq, methodcaller
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workspace.home.dataset import Dataset
from workspace.home.parts import read_table
from workspace.judging import opinions, preference
from workspace.judging.conditions import as_number
from workspace.judging.findings import Findings
from workspace.judging.keys import Keys, distinct_codes
from workspace.judging.regression import Clue, Numbers
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Column
from workspace.model.votes import SIDES, comparable
from workspace.tasks import task_of

MODEL = "a model of the source's other labels doubts this one"
CONSENSUS = "the other answers to this prompt are more like the one that lost"
STANDS_ALONE = "the answer that won has little in common with the other answers to this prompt"
WIDEST_DOUBT = 0.7  # the most that the preference model spreads the log odds, as a standard deviation
PEERS_FOR_HALF_WEIGHT = 10
MOST_TERMS = 200  # a key with more values than this is free text, or an id
ROWS_TO_TELL_A_NUMBER = 20
# A column of such a name, if it is mostly positive, says how sure someone is of the source's label.
MARGIN = re.compile("margin", re.IGNORECASE)
JUDGE_WEIGHTS = {opinions.AGREES: -1.0, opinions.UNSURE: 0.3, opinions.DISAGREES: 1.5}


def clues(dataset: Dataset, votes: Votes, findings: Findings, can_learn: bool) -> Iterator[Clue]:
    """Unless there are answers to learn from, those that have no weight of their own are not worked out."""
    keys = findings.keys()
    yield from _of_findings(dataset, findings)
    if keys.is_derived(opinions.VERDICT):
        verdicts = opinions.verdicts_as_if_unaudited(dataset, teaching=True)
        for verdict, weight in JUDGE_WEIGHTS.items():
            cause = f"the model that was asked {'is unsure' if verdict == opinions.UNSURE else verdict}"
            yield Clue(cause, verdicts.numbers(partial(eq, verdict)), weight=weight, spread=0.8)
    if task_of(dataset).candidates == 2:
        yield from _of_pairs(dataset)
        yield from _of_models(dataset, votes)
    yield from _of_keys(dataset, keys, can_learn)
    if can_learn:
        yield from _of_groups(dataset)


def _of_findings(dataset: Dataset, findings: Findings) -> Iterator[Clue]:
    for found in findings.all:
        if found.readings:
            flagged = dataset.items.mask(reading.item_id for reading in found.readings)
            # The checks that an answer overrules are those that doubt the label. The others are about something else.
            weight = 0.5 if found.settled_by == "an answer" else 0
            yield Clue(f"it is flagged as {found.reason}", flagged.astype(float), weight=weight, spread=0.5)


def _of_pairs(dataset: Dataset) -> Iterator[Clue]:
    side, scores = preference.sides(dataset), preference.read_scores(dataset)
    yield from _of_labels(dataset, side, has_model=scores is not None)
    if scores is None:
        return
    yield from _of_leads(side, scores["a_leads"].astype(float))
    yield from _of_consensus(side, scores)
    # Within its origin, since some sources make every pair by a small edit.
    likeness = _standard(_within(dataset.items.origins, scores["likeness"].astype(float))) * (side != 0)
    yield Clue("the answers are much alike", likeness, weight=0.2, spread=0.08)
    answers = np.array([scores["a"], scores["b"]])
    yield Clue("people overruled the source on one of these answers", np.array([side, -side]), answers, spread=0.7)


def _of_labels(dataset: Dataset, side: Numbers, has_model: bool) -> Iterator[Clue]:
    no_side, (length_a, length_b) = 1.0 * (side == 0), dataset.items.lengths
    b_is_longer = np.log((length_b + 20) / (length_a + 20))
    inconsistent = dataset.items.evidence.numbers(lambda said: said.get("inconsistent", 0))
    yield Clue("the source prefers neither answer", no_side, weight=0.5, spread=0.5)
    yield Clue("the source's judge contradicted itself", no_side * inconsistent, weight=1.0, spread=0.5)
    yield Clue("the source calls unlike answers equal", no_side * np.abs(b_is_longer), spread=0.3)
    yield Clue("how often the source repeats it", np.log(_rows_that_agree(dataset)), weight=-0.5, spread=0.3)
    # The preference model knows what length is worth to this source.
    yield Clue("the shorter answer is preferred", side * b_is_longer, weight=0 if has_model else 0.3, spread=0.08)


def _of_leads(side: Numbers, lead: Numbers) -> Iterator[Clue]:
    doubt = (np.mean(lead * side, where=side != 0) - lead * side) * (side != 0)
    # Against random errors its log odds count in full. A very predictable source errs in predictable ways too.
    trust = 1 / max(1, float(np.std(doubt, where=side != 0)) / WIDEST_DOUBT)
    yield Clue(MODEL, doubt, weight=trust, spread=trust / 3)
    yield Clue(MODEL, (side == 0) * np.abs(lead), weight=0.2, spread=0.08)


def _of_consensus(side: Numbers, scores: NDArray[Any]) -> Iterator[Clue]:
    """A label is safe if the winner is better than the loser, and also good: of two poor answers people choose none."""
    a, b, is_known = scores["a_agrees"], scores["b_agrees"], (scores["peers"] > 0) & (side != 0)
    winner = np.where(is_known, np.where(side > 0, a, b), np.nan).astype(float)
    margin = winner - np.where(side > 0, b, a)
    sureness = scores["peers"] / (scores["peers"] + PEERS_FOR_HALF_WEIGHT)
    # A source that on the whole prefers the unusual answer is taken to mean it.
    weight = -1.0 if np.nansum(margin) > 0 else 0
    yield Clue(CONSENSUS, sureness * _standard(margin), weight=weight, spread=0.2)
    yield Clue(STANDS_ALONE, sureness * _standard(winner), weight=weight, spread=0.2)


def _rows_that_agree(dataset: Dataset) -> Numbers:
    """How many of each item's rows give it its label, less those that give another. At least 1."""
    rows, items = dataset.rows, dataset.items
    positions = rows.positions[rows.repeated]
    both = rows.labels.take(rows.repeated).beside(items.labels.take(positions))
    return np.maximum(np.bincount(positions, both.numbers(lambda pair: 1 if eq(*pair) else -1), len(items)), 1.0)


def _of_models(dataset: Dataset, votes: Votes) -> Iterator[Clue]:
    items, side = dataset.items, preference.sides(dataset)
    if not any(items.models.values):
        return
    for b_leads in _standings(dataset, votes):
        yield Clue("the weaker model is preferred", side * b_leads, weight=0.5, spread=0.3)
        yield Clue("the source calls unequal models equal", (side == 0) * np.abs(b_leads), weight=0.5, spread=0.3)
    names = sorted({model for models in items.models.values for model in models})
    numbers = items.models.map(lambda models: [names.index(m) for m in models] if len(models) == 2 else [0, 0])
    codes = np.array(numbers.values)[numbers.codes].T
    yield Clue("people often overrule the source on these models", np.array([side, -side]), codes, spread=0.3)


def _standings(dataset: Dataset, votes: Votes) -> Numbers:
    """The log odds by which B's model is ahead of A's in the source's votes on other items: on all, and this prompt."""
    items = dataset.items
    leads, prompts = np.zeros((2, len(items))), items.integers("prompt").tolist()
    own_wins = {}
    wins: Counter[tuple[str, int | None]] = Counter()
    losses: Counter[tuple[str, int | None]] = Counter()
    for item_id, cast in votes.by_judges.items():
        position, labels = items.position[item_id], [vote.values.get(PREFERENCE) for vote in cast]
        if len(items.models[position]) != 2:
            continue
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


def _of_groups(dataset: Dataset) -> Iterator[Clue]:
    items, task = dataset.items, task_of(dataset)
    ones = np.ones(len(items))
    if task.candidates:
        yield Clue("its length", _standard(np.log1p(np.add(*items.lengths))), spread=0.1)
        yield Clue("people often overrule the source on this prompt", ones, items.integers("prompt"), spread=0.5)
    if task.candidates != 2:
        for question in task.closed_questions:
            said = items.labels.map(methodcaller("get", question)).map(comparable).map(repr)
            yield Clue(
                f"people often overrule the source's answer to {question}", ones, distinct_codes(said), spread=0.5
            )


def _of_keys(dataset: Dataset, keys: Keys, can_learn: bool) -> Iterator[Clue]:
    """Metadata, the user's signals, and those of the source's columns that hold numbers."""
    names = [*keys.of_metadata, *keys.of_signals, *_numeric_columns(dataset, keys)]
    margins = {name: _numbers(keys.column(name)) for name in names if MARGIN.search(name)}
    for name in names:
        if "chosen" in name and (other := name.replace("chosen", "rejected")) in names:
            margins[f"{name} less {other}"] = _numbers(keys.column(name)) - _numbers(keys.column(other))
    for name, values in margins.items():
        is_for_the_label = (values > 0).sum() > 1.5 * (values < 0).sum()
        yield Clue(f"its {name}", _standard(values), weight=-0.7 if is_for_the_label else 0, spread=0.3)
    for name in dict.fromkeys(names) if can_learn else ():
        if name not in margins:
            yield from _of_key(dataset, name, keys.column(name), is_metadata=name in keys.of_metadata)


def _of_key(dataset: Dataset, name: str, column: Column[Any], is_metadata: bool) -> Iterator[Clue]:
    numbers = _numbers(Column(np.arange(len(column.values)), column.values))
    if np.count_nonzero(~np.isnan(numbers)) > sum(value not in (None, "") for value in column.values) / 2:
        values = _standard(numbers[column.codes])
        yield Clue(f"its {name}", values)
        # A score can be for a row's first answer, where the source sometimes prefers the second.
        prefers_first = preference.sides(dataset) * np.where(dataset.items.swapped, -1, 1)
        if (prefers_first < 0).any():
            yield Clue(f"its {name}", values * prefers_first)
        return
    codes = distinct_codes(column.map(repr))
    if 0 < codes.max(initial=0) < MOST_TERMS:
        cause = f"people often overrule the source on items of this {name}"
        yield Clue(cause, np.ones(len(column)), codes, spread=0.25 if is_metadata else 0)


def _numeric_columns(dataset: Dataset, keys: Keys) -> list[str]:
    """By their keys. A table's cells are all text, so its first rows have to tell."""
    numeric, texts = set(), []
    for field in dataset.value_types:
        if pa.types.is_integer(field.type) or pa.types.is_floating(field.type) or pa.types.is_decimal(field.type):
            numeric.add(field.name)
        elif pa.types.is_string(field.type) or pa.types.is_large_string(field.type):
            texts.append(field.name)
    first_parts = {part.source.rows_folder: part for part in reversed(dataset.rows.parts)}
    for part in first_parts.values():
        for name, cells in read_table(part.values, texts).slice(0, ROWS_TO_TELL_A_NUMBER).to_pydict().items():
            if sum(as_number(cell) is not None for cell in cells) > sum(map(bool, cells)) / 2:
                numeric.add(name)
    return [key for name, key in keys.source_keys.items() if name in numeric]


def _numbers(column: Column[Any]) -> Numbers:
    """NaN where an item has none."""
    if set(map(type, column.values)) == {int}:  # such as an id, with a value for each item
        return np.array(column.values, float)[column.codes]
    return column.numbers(lambda value: math.nan if (number := as_number(value)) is None else number)


def _standard(values: Numbers) -> Numbers:
    """With a mean of 0 and a deviation of 1, outliers drawn in, and 0 for what is missing."""
    present = values[~np.isnan(values)]
    if not len(present):
        return np.zeros(len(values))
    low, high = np.quantile(present, [0.01, 0.99])
    if low == high:  # a rare flag
        low, high = present.min(), present.max()
    if low == high:
        return np.zeros(len(values))
    present = (present.clip(low, high) - low) / (high - low)
    standard = np.zeros(len(values))
    standard[~np.isnan(values)] = (present - present.mean()) / present.std()
    return standard


def _within(groups: Column[str], values: Numbers) -> Numbers:
    codes = distinct_codes(groups)
    return values - (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]
