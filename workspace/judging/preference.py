"""The preference model's scores, as a signal that is stored once for each version of a dataset's rows."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.ids import id_hashes
from workspace.home.parts import read_table
from workspace.memory import release_unused
from workspace.model import Mask, Positions, Progress
from workspace.model.basics import counting
from workspace.model.votes import preferred_side
from workspace.signals.stored import PREFERENCE_SCORES
from workspace.tasks import task_of

VERSION = 2
FEWEST_PAIRS = 50
BATCH_CHARACTERS = 1_000_000
PASS_CHARACTERS = 3_000_000
STAGE = "Learning the source's preferences"


def sides(dataset: Dataset) -> NDArray[np.float64]:
    """1 where the source prefers A, -1 where it prefers B, and 0 where it prefers neither or the item is no pair."""
    if task_of(dataset).candidates != 2:
        return np.zeros(len(dataset.items))
    return dataset.items.labels.numbers(lambda labels: {0: 1, 1: -1, None: 0}[preferred_side(labels)])


def is_due(dataset: Dataset) -> bool:
    return not _is_stored(dataset) and int(np.count_nonzero(_teaching_sides(dataset))) >= FEWEST_PAIRS


def read_scores(dataset: Dataset) -> NDArray[Any] | None:
    """A line of `preference_model.SCORES` for each item, if the model was fitted on these rows."""
    scores = dataset.signals.array(PREFERENCE_SCORES)
    # Checked after the reading, since another process can store a newer version at any moment.
    return scores if _is_stored(dataset) and scores is not None and len(scores) == len(dataset.items) else None


def fit_if_due(dataset: Dataset, progress: Progress) -> bool:
    if not is_due(dataset):
        return False
    fit(dataset, progress)
    release_unused()
    return True


def fit(dataset: Dataset, progress: Progress, groups: NDArray[np.uint64] | None = None) -> None:
    """Fit the model and store its scores. Items of one of the `groups` never learn from each other."""
    from workspace.judging.preference_model import PreferenceModel  # SciPy is slow to import

    release_unused()
    labels = _teaching_sides(dataset)
    model = PreferenceModel(labels, np.add(*dataset.items.lengths))
    model.learn(_answers(dataset, model.training, progress, STAGE), groups)
    release_unused()
    others = ~model.training & ~dataset.items.withdrawn
    model.score(_answers(dataset, others, progress, "Scoring the other pairs"), np.flatnonzero(others))
    # The consensus learns from the labels on the same prompt, which may be of the same group.
    _add_consensus(dataset, labels if groups is None else np.zeros_like(labels), model.scores, progress)
    release_unused()
    dataset.signals.replace({PREFERENCE_SCORES: (_version(dataset), [])}, {PREFERENCE_SCORES: model.scores})


def _add_consensus(dataset: Dataset, labels: NDArray[np.float64], scores: NDArray[Any], progress: Progress) -> None:
    """Whole prompts at a time, a bounded amount of text in each pass. A prompt is its text and its pictures."""
    from workspace.judging.consensus import agreement

    items = dataset.items
    live = np.flatnonzero(~items.withdrawn)
    _, first, asked = np.unique(
        (items.integers("prompt") ^ _pictures(dataset))[live], return_index=True, return_inverse=True
    )
    prompts = first[asked]
    has_peers = np.bincount(prompts)[prompts] > 1
    live, prompts = live[has_peers], prompts[has_peers]
    order = np.argsort(prompts, kind="stable")
    ends = np.cumsum(np.add(*items.lengths)[live[order]] + 100)
    # A prompt goes in the pass in which it starts, unless it alone has more text than a pass takes.
    starts = np.concatenate([[0], ends])[np.searchsorted(prompts[order], prompts[order])]
    passes = np.empty(len(live), np.int64)
    passes[order] = starts // PASS_CHARACTERS + (ends - starts) // PASS_CHARACTERS
    done = 0
    for pairs, here in _by_pass(dataset, live, passes):
        positions = live[here]
        found = agreement(pairs, prompts[here].tolist(), labels[positions])
        scores["a_agrees"][positions], scores["b_agrees"][positions], scores["peers"][positions] = found
        done += len(here)
        progress("Comparing the answers to each prompt", done, len(live))


def _by_pass(dataset: Dataset, positions: Positions, passes: Positions) -> Iterator[tuple[list[list[str]], Positions]]:
    """The answers of each pass, and their places in `positions`. Passes are scattered, so they are sorted on disk."""
    wanted = np.zeros(len(dataset.items), bool)
    wanted[positions] = True
    encoded = (msgspec.msgpack.encode(item.answers) for item in dataset.read_items(wanted))
    with closing(sqlite3.connect("")) as scratch:
        scratch.executescript("CREATE TABLE pairs (pass, place, answers); CREATE INDEX by_pass ON pairs (pass)")
        scratch.executemany("INSERT INTO pairs VALUES (?, ?, ?)", zip(map(int, passes), count(), encoded))
        for number in np.unique(passes).tolist():
            lines = scratch.execute(
                "SELECT place, answers FROM pairs WHERE pass = ? ORDER BY rowid", [number]
            ).fetchall()
            yield [msgspec.msgpack.decode(answers) for _, answers in lines], np.array([place for place, _ in lines])


def _pictures(dataset: Dataset) -> NDArray[np.uint64]:
    """A hash of each item's pictures."""
    cells = (cell for part in dataset.rows.parts for cell in read_table(part.items, ["pictures"])[0].to_pylist())
    return id_hashes(map(" ".join, cells))[dataset.items.first_rows]


def _teaching_sides(dataset: Dataset) -> NDArray[np.float64]:
    return sides(dataset) * ~dataset.items.withdrawn


def _version(dataset: Dataset) -> SignalVersion:
    return SignalVersion("internal", VERSION, dataset.content)


def _is_stored(dataset: Dataset) -> bool:
    return dataset.signals.versions().get(PREFERENCE_SCORES) == _version(dataset)


def _answers(dataset: Dataset, wanted: Mask, progress: Progress, stage: str) -> Iterator[list[list[str]]]:
    if not wanted.any():
        return
    batch, characters = [], 0
    for item in counting(progress, stage, dataset.read_items(wanted), int(wanted.sum())):
        batch.append(item.answers)
        characters += sum(map(len, batch[-1])) + 100
        if characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
