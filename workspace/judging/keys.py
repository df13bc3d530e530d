"""Everything about items that a condition can name: their metadata, their signals and the source's scalar columns."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from workspace.errors import InputError
from workspace.home.dataset import Dataset
from workspace.judging import topics
from workspace.model import Column, Json, Positions
from workspace.signals.stored import CATEGORY

Lookup = Callable[[], Column[Any]]


class UnknownKeyError(InputError):
    """A condition names something that no item has."""


class Keys:
    """A column for each name, made when it is first asked for. `derived` adds those that depend on checks or votes."""

    def __init__(self, dataset: Dataset, derived: Mapping[str, Lookup]) -> None:
        self._dataset = dataset
        self.dataset_name = dataset.name
        self.size = len(dataset.items)
        self.of_metadata = _entries(dataset.items.metadata)
        self.of_signals = _entries(dataset.items.evidence)
        for name, version in dataset.signals.versions().items():
            if version.kind == "user":
                self.of_signals[name] = partial(self._signal, name)
            elif name == CATEGORY:
                self.of_metadata[name] = self._categories
        self._derived = dict(derived)
        self._made: dict[str, Column[Any]] = {}

    @property
    def of_source(self) -> dict[str, Lookup]:
        scalars = [field.name for field in self._dataset.value_types if _is_scalar(field.type)]
        return {name: partial(self._dataset.source_column, name) for name in scalars}

    @property
    def lookups(self) -> dict[str, Lookup]:
        """Where names clash, ours win, but for the topic. The source's column then goes by `source.NAME`."""
        ours: dict[str, Lookup] = {**self.of_metadata, **self.of_signals, **self._derived}
        theirs = self.of_source
        lookups = ours | {key: theirs[name] for name, key in self.source_keys.items()}
        if topics.has_topics(self._dataset):
            lookups[self.topic_key] = partial(topics.read_topic_column, self._dataset)
        return lookups

    @cached_property
    def topic_key(self) -> str:
        """Topics come after a dataset's own keys are in use, so they give way to one of the same name."""
        taken = {*self.of_metadata, *self.of_signals, *self._derived, *self.of_source}
        key = topics.KEY
        while key in taken:
            key = f"prompt-{key}"
        return key

    @property
    def source_keys(self) -> dict[str, str]:
        """The key of each of the source's columns, but for those that are metadata."""
        ours = self.of_signals.keys() | self._derived.keys()
        names = (name for name in self.of_source if name not in self.of_metadata)
        return {name: f"source.{name}" if name in ours else name for name in names}

    def is_derived(self, name: str) -> bool:
        return name in self._derived

    def column(self, name: str) -> Column[Any]:
        if name not in self._made:
            # The source's columns take a look at every part, which most conditions can do without.
            lookup = self._derived.get(name) or self.of_signals.get(name) or self.of_metadata.get(name)
            lookup = lookup or self.lookups.get(name)
            if lookup is None and name == self.topic_key:
                raise UnknownKeyError(topics.why_no_topics(self._dataset))
            if lookup is None:
                known = ", ".join(sorted(self.lookups))
                raise UnknownKeyError(f"No item of {self.dataset_name} has the key {name!r}. Use one of: {known}.")
            self._made[name] = lookup()
        return self._made[name]

    def _signal(self, name: str) -> Column[Any]:
        return Column.of(map(self._dataset.signals.values(name).get, self._dataset.items.ids))

    def _categories(self) -> Column[Any]:
        """The source's own, or else the inferred one."""
        own = _entry(self._dataset.items.metadata, CATEGORY)
        return own.beside(self._signal(CATEGORY)).map(lambda pair: pair[0] or pair[1])


def distinct_codes(column: Column[str]) -> Positions:
    """A column's codes, with one code for each value."""
    return Column.of(column.values).codes.astype(np.int64)[column.codes]


def _entries(column: Column[Json]) -> dict[str, Lookup]:
    names = dict.fromkeys(name for entries in column.values for name in entries)
    return {name: partial(_entry, column, name) for name in names}


def _entry(column: Column[Json], name: str) -> Column[Any]:
    return column.map(lambda entries: entries.get(name))


def _is_scalar(kind: pa.DataType) -> bool:
    return not (pa.types.is_nested(kind) or pa.types.is_binary(kind) or pa.types.is_large_binary(kind))
