"""Giving items their topics: cluster a sample of the distinct prompts, then put each prompt with its nearest centre."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from workspace.enrich.clusters import find_centres, nearest_centres
from workspace.enrich.vectors import embed
from workspace.home.dataset import Dataset
from workspace.home.vectors import VectorCache, Vectors, has_all_vectors, text_of
from workspace.judging import conditions
from workspace.judging.findings import Findings
from workspace.judging.topics import NO_TOPIC, Topics, clustered_text, has_topics, read_topics, save_topics
from workspace.model import Mask, Positions, Progress
from workspace.model.basics import batched
from workspace.settings import Embedding
from workspace.signals.topic_names import Prompt, name_groups
from workspace.workers import Workers

MOST_TOPICS = 30
SAMPLE_PROMPTS = 10_000
BATCH_PROMPTS = 1000
# Topics stay as they are until more prompts than this have come or gone since they were found.
FEW_PROMPTS, FEW_IN_SHARE = 5, 0.2
STAGE = "Finding topics"


class _Prompts:
    """A dataset's distinct prompts, in the order of their hashes, so that the order of its rows does not matter."""

    def __init__(self, dataset: Dataset, embedding: Embedding, kind: str, workers: Workers) -> None:
        self._dataset, self._kind, self._workers = dataset, kind, workers
        self._cache = VectorCache(dataset.home, embedding)
        items = dataset.items
        self.live = np.flatnonzero(~items.withdrawn)
        hashes = items.integers("prompt") if kind == "prompt" else items.ids.hashes
        self.hashes, first, self.of_items, self.items = np.unique(
            hashes[self.live], return_index=True, return_inverse=True, return_counts=True
        )
        self._positions = self.live[first]

    def sample(self) -> Positions:
        """A prompt's hash is its lot, so a few more rows change few of the draws. Repeats improve its chances."""
        return np.sort(np.argsort(self.hashes / np.sqrt(self.items), kind="stable")[:SAMPLE_PROMPTS])

    def read(self, wanted: Positions) -> Iterator[tuple[list[int], list[str], Vectors]]:
        """Batches of the wanted prompts' places, texts and vectors."""
        mask = np.zeros(len(self._dataset.items), bool)
        mask[self._positions[wanted]] = True
        in_order = wanted[np.argsort(self._positions[wanted])]
        texts = (text_of(item, self._kind) for item in self._dataset.read_items(mask))
        for batch in batched(zip(map(int, in_order), texts, strict=True), BATCH_PROMPTS):
            some = [text for _, text in batch]
            yield [place for place, _ in batch], some, self._vectors(some)

    def _vectors(self, texts: list[str]) -> Vectors:
        keys = [self._cache.key(text) for text in texts]
        known = self._cache.get(keys)
        # A deleted record never got its vectors, and the cache can have been cleared.
        if lacking := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            job = (list(lacking), list(lacking.values()))
            for new, computed in self._workers.map(partial(embed, self._cache.embedding.model), [job]):
                self._cache.put(new, computed)
                known |= zip(new, computed, strict=True)
        return np.array([known[key] for key in keys])


def update_topics(dataset: Dataset, workers: Workers, progress: Progress) -> bool:
    """Returns whether there was anything to do."""
    embedding, kind = dataset.settings.embedding, clustered_text(dataset)
    if not (embedding and kind and dataset.manifest.items and has_all_vectors(dataset)) or has_topics(dataset):
        return False
    prompts, topics = _Prompts(dataset, embedding, kind, workers), read_topics(dataset)
    sample = prompts.sample()
    if topics is None or not (_is_much_the_same(topics.sample, prompts.hashes[sample]) or _has_rule(dataset)):
        topics = _find(prompts, sample, topics)
    of_prompts = np.empty(len(prompts.hashes), np.int16)
    done = 0
    for places, _, vectors in prompts.read(np.arange(len(of_prompts))):
        of_prompts[places] = nearest_centres(vectors, topics.centres)
        done += len(places)
        progress(STAGE, done, len(of_prompts))
    codes = np.full(len(dataset.items), NO_TOPIC, np.int16)
    codes[prompts.live] = of_prompts[prompts.of_items]
    save_topics(dataset, topics, codes)
    return True


def _is_much_the_same(before: NDArray[np.uint64], now: NDArray[np.uint64]) -> bool:
    shared = len(np.intersect1d(before, now))
    changed = max(len(before), len(now)) - shared
    return 2 * shared >= len(before) and changed <= max(FEW_PROMPTS, FEW_IN_SHARE * len(before))


def _has_rule(dataset: Dataset) -> bool:
    """A rule would go on naming a topic that was gone, and drop nothing."""
    parsed = (conditions.parse(rule.conditions) for rule in dataset.settings.rules.values())
    key = Findings(dataset).keys().topic_key
    return any(condition.key == key for rule in parsed for condition in rule)


def _find(prompts: _Prompts, sample: Positions, earlier: Topics | None) -> Topics:
    worded: dict[int, Prompt] = {}
    known: dict[int, Vectors] = {}
    for places, texts, batch in prompts.read(sample):
        worded.update(zip(places, map(Prompt.of, texts, prompts.items[places].tolist()), strict=True))
        known.update(zip(places, batch, strict=True))
    vectors, items = np.array([known.pop(place) for place in sample.tolist()]), prompts.items[sample]
    most = min(round(math.sqrt(len(prompts.live))), MOST_TOPICS)
    centres = find_centres(vectors, np.sqrt(items, dtype=np.float32), most)
    members = nearest_centres(vectors, centres)
    groups: list[list[Prompt]] = [[] for _ in centres]
    for place, member in zip(sample.tolist(), members.tolist(), strict=True):
        groups[member].append(worded[place])
    settled = [""] * len(centres)
    if earlier is not None:
        were_there = np.isin(prompts.hashes[sample], earlier.sample)
        before = np.where(were_there, nearest_centres(vectors, earlier.centres), NO_TOPIC)
        settled = [_inherited(members == code, before, earlier.names) for code in range(len(centres))]
    return Topics(name_groups(groups, settled), centres, prompts.hashes[sample])


def _inherited(members: Mask, before: Positions, names: list[str]) -> str:
    """An earlier topic's name, if most of its prompts are in this one and make up most of it."""
    for code, name in enumerate(names):
        was = before == code
        if 2 * (members & was).sum() > max(members.sum(), was.sum()):
            return name
    return ""
