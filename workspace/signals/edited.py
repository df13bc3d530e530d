"""Rows that were edited after people rejected or overruled them. An edit alone must not bring those back."""

from collections.abc import Hashable, Iterator
from itertools import permutations

import numpy as np
from rapidfuzz import fuzz

from workspace.home.dataset import Dataset
from workspace.home.manifest import StoredSource
from workspace.model import Item, Reading
from workspace.signals.signal import Signal, Survey
from workspace.signals.stored import ARRIVAL

WORDS = {"rejected": "rejected", "corrected": "overruled"}
# A text that this many new rows share, such as "Describe the image", does not point to any of them.
COMMON = 500


def _find(survey: Survey) -> Iterator[Reading]:
    if not survey.withdrawn_reviews:
        return
    dataset = survey.dataset
    earlier_item: dict[str, str] = {}
    # Oldest first, so that the last version that people judged has the last word.
    for earlier in sorted((s for s in dataset.manifest.sources if s.withdrawn), key=lambda source: source.version):
        earlier_item.update(_successors(survey, earlier))
    for item_id, earlier_id in earlier_item.items():
        if verb := WORDS.get(survey.withdrawn_reviews[earlier_id]):
            yield Reading(item_id, detail=f"an edit of item {earlier_id}, which people {verb}", other=earlier_id)


def _successors(survey: Survey, earlier: StoredSource) -> Iterator[tuple[str, str]]:
    """Pairs of a new item and the judged item of this earlier version that it is an edit of."""
    dataset = survey.dataset
    judged = _items_of(dataset, [earlier]) & dataset.items.mask(survey.withdrawn_reviews)
    if not judged.any():
        return
    live = [source for source in dataset.manifest.sources if source.key == earlier.key and not source.withdrawn]
    arrivals = dataset.signals.values(ARRIVAL)
    is_newer = np.array([float(arrivals.get(item_id, 1)) > earlier.version for item_id in dataset.items.ids])
    old_items = list(dataset.read_items(judged))
    by_clue: dict[Hashable, list[Item]] = {clue: [] for item in old_items for clue in _clues(item)}
    for item in dataset.read_items(_items_of(dataset, live) & is_newer):
        for clue in by_clue.keys() & _clues(item):
            if len(by_clue[clue]) < COMMON:
                by_clue[clue].append(item)
    threshold = SIGNAL.threshold(dataset.settings)
    for old in old_items:
        if new := _successor(old, by_clue, threshold):
            yield new.id, old.id


def _successor(old: Item, by_clue: dict[Hashable, list[Item]], threshold: float) -> Item | None:
    same_id = by_clue.get(_id_clue(old), [])
    if len(same_id) == 1:
        return same_id[0]
    candidates = {item.id: item for clue in _clues(old) for item in by_clue[clue] if _has_same_pictures(old, item)}
    scores = {item_id: _similarity(old, item) for item_id, item in candidates.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    return candidates[best] if best and scores[best] >= threshold else None


def _clues(item: Item) -> list[Hashable]:
    """What an edit is likely to have left as it was: the source's id, a picture, or either end of a text."""
    context = _context(item)
    clues: list[Hashable] = [(context, picture.sha or picture.name) for picture in item.pictures]
    for text in item.texts():
        clues += [(context, text[:40]), (context, text[-40:])]
    if item.source_id:
        clues.append(_id_clue(item))
    return clues


def _id_clue(item: Item) -> Hashable:
    return _context(item), "id", item.source_id


def _context(item: Item) -> Hashable:
    """An arena question's id and texts are shared by all its battles."""
    return tuple(sorted(item.models)), str(item.metadata.get("turns"))


def _has_same_pictures(old: Item, new: Item) -> bool:
    """A file that was replaced under its name counts: that is an edit of the row too."""
    if len(old.pictures) != len(new.pictures):
        return False
    pairs = zip(old.pictures, new.pictures, strict=True)
    return all((a.sha and a.sha == b.sha) or (a.name and a.name == b.name) for a, b in pairs)


def _similarity(old: Item, new: Item) -> float:
    """The share of their characters in common. An edit can put the answers in another order on screen."""
    before = "\n".join([old.prompt, *old.answers, *old.captions])
    orders = ("\n".join([new.prompt, *answers, *new.captions]) for answers in permutations(new.answers))
    return max(fuzz.ratio(before, after) for after in orders) / 100


def _items_of(dataset: Dataset, sources: list[StoredSource]) -> np.ndarray:
    places = [place for place, source in enumerate(dataset.rows.sources) if source in sources]
    return np.isin(dataset.rows.source[dataset.items.first_rows], places)


SIGNAL = Signal(
    "edited",
    "it is an edit of a row that people rejected or overruled",
    of_dataset=_find,
    needs=("withdrawn reviews",),
    default_threshold=0.8,
    default_action="drop",
    settled_by="an answer",
)
