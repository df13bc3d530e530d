"""The little that comparing items takes. Comparisons group by hash or search an index; none tries all pairs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import xxhash
from msgspec import Struct

from workspace.home.images import Images
from workspace.model import Item
from workspace.model.basics import batched
from workspace.model.items import IMAGE_TAG
from workspace.model.votes import preferred_side
from workspace.signals import copies
from workspace.signals.text_faults import squeezed

BLANK_CONTRAST = 4  # grey levels between the lightest and darkest part of the fingerprint

LoadFingerprints = Callable[[Sequence[str]], tuple[list[str], copies.Fingerprints]]
"""Of the given images, those that have detail to compare, and their fingerprints."""


class Summary(Struct, gc=False):
    """An item as hashes, so that all of a dataset's fit in memory."""

    id: str
    pictures: tuple[str, ...]  # hashes, or names where the image is missing
    prompt: int
    opening: int
    text: int
    preferred: int
    context: int

    @classmethod
    def of(cls, item: Item) -> "Summary":
        questions, answers = item.questions, [loose_hash(answer) for answer in item.answers]
        prompt = loose_hash("".join(questions))
        opening = loose_hash(questions[0]) if len(questions) > 1 else prompt
        # Two models can give the same answer, and a vote on either is a vote of its own.
        context = hash((*sorted(item.models), item.metadata.get("turns"))) if item.models else 0
        pictures = tuple([picture.sha or f"{picture.name or item.id}?" for picture in item.pictures])
        side = preferred_side(item.labels) if len(answers) == 2 and not item.models else None
        preferred = 0 if side is None else answers[side]
        return cls(item.id, pictures, prompt, opening, hash((prompt, *sorted(answers), context)), preferred, context)


class NearCopy(NamedTuple):
    summary: Summary
    similarity: float  # of its pictures to those of the first in its group


def near_copies(summaries: Sequence[Summary], load: LoadFingerprints, threshold: float) -> Iterator[list[NearCopy]]:
    """Groups of items that have the same text and copies of the same pictures."""
    for same_text in groups(summaries, lambda summary: summary.text):
        original, similarity = picture_groups(same_text, load, threshold)
        for group in groups(same_text, partial(_original_pictures, original)):
            first = group[0].pictures
            yield [NearCopy(s, min([1, *(similarity[p] for p in s.pictures if p not in first)])) for s in group]


def picture_groups(
    summaries: Iterable[Summary], load: LoadFingerprints, threshold: float
) -> tuple[dict[str, str], dict[str, float]]:
    """For each picture, the first of its copies, and how similar it is to that one."""
    pictures = list(dict.fromkeys(picture for summary in summaries for picture in summary.pictures))
    if len(pictures) < 2:
        return {}, {}
    shas, fingerprints = load(pictures)
    first, similarity = copies.group_copies(fingerprints, threshold)
    originals = {sha: shas[index] for sha, index in zip(shas, first, strict=True)}
    return originals, dict(zip(shas, similarity.tolist(), strict=True))


def groups(summaries: Iterable[Summary], key: Callable[[Summary], Hashable]) -> Iterator[list[Summary]]:
    """The sets of two or more that share a key."""
    by_key = defaultdict(list)
    for summary in summaries:
        by_key[key(summary)].append(summary)
    return (group for group in by_key.values() if len(group) > 1)


def load_fingerprints(images: Images, shas: Sequence[str]) -> tuple[list[str], copies.Fingerprints]:
    comparable, joined = [], bytearray()
    for some in batched(shas, 4096):
        facts = images.facts(some)
        fingerprints = images.fingerprints(sha for sha in facts if facts[sha].contrast > BLANK_CONTRAST)
        comparable += [sha for sha in some if sha in fingerprints]
        joined += b"".join(fingerprints[sha] for sha in some if sha in fingerprints)
    return comparable, np.frombuffer(joined, np.uint8).reshape(-1, copies.SIDE, copies.SIDE)


def loose_hash(text: str) -> int:
    """The same for texts that differ only in case, spacing and image tags."""
    return xxhash.xxh3_64_intdigest(squeezed(text.replace(IMAGE_TAG, "")).casefold().encode())


def _original_pictures(original: dict[str, str], summary: Summary) -> tuple[str, ...]:
    return tuple(original.get(picture, picture) for picture in summary.pictures)
