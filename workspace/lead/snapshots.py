"""A dataset's fates, kept between the lead's requests.

Whatever the lead changes shows at once. In a large dataset, annotators' answers are worked in by a thread, while the
previous snapshot goes on serving.
"""

import gc
import threading
import time
from collections import Counter
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from workspace.embedded import exclusions
from workspace.embedded.store import LocalStore
from workspace.errors import InputError, WorkspaceError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.own_files import DATASET_DATABASE
from workspace.judging.fates import Fates, assess
from workspace.judging.row_filter import RowFinder
from workspace.judging.selection import Pool, Selection
from workspace.lead.stored_figures import LARGE_ITEMS, store_figures, stored_figures
from workspace.model import Json, Positions, silent
from workspace.statistics.audit import read_sample
from workspace.statistics.error_rates import curve

REST_AFTER_REBUILDING = 5  # times as long as it took
DATASETS_KEPT = 3


class State(NamedTuple):
    """Digests that change when the lead does something, and when anyone else does."""

    decisions: str
    answers: str


class Snapshot:
    """One dataset at one moment."""

    def __init__(self, fates: Fates, store: LocalStore, state: State, earlier: "Snapshot | None") -> None:
        fates.refuse_if_incomplete()
        self.fates, self.dataset, self.store, self.state = fates, fates.dataset, store, state
        self.is_behind = self.has_stored_figures = False
        self.finder = RowFinder(fates, store)
        if earlier and earlier.dataset.manifest == self.dataset.manifest:
            _carry_over(earlier.finder, self.finder, "positions_by_key")
        self.selection = cache(self._selection)
        self.curve = cache(self._curve)

    @property
    def is_large(self) -> bool:
        return self.dataset.manifest.items >= LARGE_ITEMS

    def can_stand_for(self, state: State) -> bool:
        return self.state.decisions == state.decisions and (self.is_large or self.state.answers == state.answers)

    @cached_property
    def rows_by_risk(self) -> Positions:
        """The riskiest first, and invalid rows last."""
        risks = np.append(self.fates.risks.numbers(float), -1)[self.finder.positions]
        return np.argsort(-risks, kind="stable")

    @cached_property
    def reasons(self) -> Counter[str]:
        return self.finder.reasons.reasons.counts()

    def store_figures(self) -> None:
        store_figures(self.fates, self.store)
        self.has_stored_figures = True

    def prepare(self) -> None:
        """Work out what the views take long over."""
        self.store_figures()
        self.selection(())
        _ = self.rows_by_risk, self.reasons, self.finder.positions_by_key, self.fates.findings.by_item

    def _selection(self, balance: tuple[str, ...]) -> Selection:
        return Selection(Pool(self.fates), balance)

    def _curve(self, balance: tuple[str, ...]) -> list[Json]:
        sample = read_sample(self.fates)
        return curve(sample, self.selection(balance)) if sample and sample.blind.any() else []


class Snapshots:
    """The snapshots of the datasets that were looked at last."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._latest: dict[str, Snapshot] = {}
        self._rebuilding = threading.Lock()
        self._rested_at = 0.0

    def current(self, name: str) -> Snapshot:
        dataset, store = self._open(name)
        state, snapshot = state_of(dataset, store), self._latest.get(name)
        if snapshot is None or not snapshot.can_stand_for(state):
            snapshot = self.keep(_build(dataset, store, state, snapshot))
        snapshot.is_behind = snapshot.state != state
        if snapshot.is_behind and time.monotonic() >= self._rested_at:
            self._rebuild_soon(snapshot)
        return snapshot

    def store_figures(self, name: str) -> bool:
        """See that the dataset has figures on disk, and return whether they are up to date."""
        snapshot = self.current(name)
        if not snapshot.has_stored_figures or not stored_figures(snapshot.dataset):
            if snapshot.is_large and stored_figures(snapshot.dataset):
                self._rebuild_soon(snapshot)
            else:
                snapshot.store_figures()
        return snapshot.has_stored_figures and not snapshot.is_behind

    def keep(self, snapshot: Snapshot) -> Snapshot:
        others = [entry for entry in list(self._latest.items()) if entry[0] != snapshot.dataset.name]
        self._latest = dict([*others, (snapshot.dataset.name, snapshot)][-DATASETS_KEPT:])
        return snapshot

    def _open(self, name: str) -> tuple[Dataset, LocalStore]:
        dataset = Dataset.open(self.home, name)
        store = LocalStore(self.home, name, dataset.manifest.location)
        if not store.locate():
            raise InputError(f"{name} is not in Argilla: it was deleted there, or its push did not finish.")
        return dataset, store

    def _rebuild_soon(self, snapshot: Snapshot) -> None:
        if self._rebuilding.acquire(blocking=False):
            threading.Thread(target=self._rebuild, args=[snapshot], daemon=True).start()

    def _rebuild(self, earlier: Snapshot) -> None:
        began, name = time.monotonic(), earlier.dataset.name
        try:
            dataset, store = self._open(name)
            snapshot = _build(dataset, store, state_of(dataset, store), earlier)
            snapshot.prepare()
            if self._latest.get(name) is earlier:
                self.keep(snapshot)
        except WorkspaceError:
            self._latest.pop(name, None)  # the next request then meets it too, and says it
        finally:
            gc.collect()  # snapshots refer to themselves, and each holds tens of megabytes
            self._rested_at = time.monotonic() + REST_AFTER_REBUILDING * (time.monotonic() - began)
            self._rebuilding.release()


def state_of(dataset: Dataset, store: LocalStore) -> State:
    """From a few small queries. It is taken before the votes are read, so that it never vouches for more than they."""
    by_the_lead = dataset.signals.versions(), dataset.overrides.numbers(), exclusions.read(dataset.home)
    decisions = digest(dataset.content, dataset.settings, by_the_lead)
    review = dataset.manifest.review and LocalStore(dataset.home, "", dataset.manifest.review)
    files = [path.stat() for path in dataset.path.glob(f"{DATASET_DATABASE}*") if not path.name.endswith("-shm")]
    written = max(file.st_mtime_ns for file in files if file.st_size)
    return State(decisions, digest(dataset.manifest, written, store.activity(), review and review.activity()))


def _build(dataset: Dataset, store: LocalStore, state: State, earlier: Snapshot | None) -> Snapshot:
    if earlier and earlier.dataset.content == dataset.content:
        _carry_over(earlier.dataset, dataset, "rows", "items", "value_types")
    return Snapshot(assess(dataset, store, silent), store, state, earlier)


def _carry_over(earlier: object, later: object, *names: str) -> None:
    """Cached properties that would come out the same."""
    vars(later).update({name: vars(earlier)[name] for name in names if name in vars(earlier)})
