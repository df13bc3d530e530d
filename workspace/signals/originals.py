"""Which of a home's pictures are copies of which: thumbnails propose, and the pictures themselves confirm."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from workspace.enrich.images import decoded
from workspace.home.images import Images
from workspace.model.basics import batched
from workspace.signals import copies
from workspace.signals.likeness import SIDES, Likeness, Pixels, likeness, sketch
from workspace.signals.neighbours import Indices, Vectors, shortlists

BLANK_CONTRAST = 4  # grey levels between the lightest and darkest part of the fingerprint
PICTURES_AT_ONCE = 8192
# However many look-alikes a picture has, it is compared in full with the first and with this many more.
TRIES = 2
SHORTLIST = 8
SKETCH_DIMENSIONS = 128


class Copy(NamedTuple):
    original: str
    likeness: Likeness = Likeness()


class Taken(NamedTuple):
    """A picture's match in another set. One that is no copy is a photo that differs in some detail."""

    original: str
    similarity: float
    is_copy: bool


class Gallery:
    """A home's images, for comparing. Only the last few stay decoded."""

    def __init__(self, images: Images) -> None:
        self._images = images
        self._pixels = lru_cache(4)(lambda sha: Pixels(decoded(images.path(sha), max(SIDES))))

    def fingerprints(self, shas: Sequence[str]) -> tuple[list[str], copies.Fingerprints]:
        """Of the given images, those that have detail to compare, and their fingerprints."""
        comparable, joined = [], bytearray()
        for some in batched(shas, 4096):
            facts = self._images.facts(some)
            fingerprints = self._images.fingerprints(sha for sha in facts if facts[sha].contrast > BLANK_CONTRAST)
            comparable += [sha for sha in some if sha in fingerprints]
            joined += b"".join(fingerprints[sha] for sha in some if sha in fingerprints)
        return comparable, np.frombuffer(joined, np.uint8).reshape(-1, copies.SIDE, copies.SIDE)

    def similar(self, pictures: Sequence[str], threshold: float) -> tuple[dict[str, str], dict[str, float]]:
        """For each picture, the first of those whose thumbnails are like its own, and how like the closest is."""
        if len(pictures) < 2:
            return {}, {}
        shas, fingerprints = self.fingerprints(pictures)
        first, similarity = copies.group_copies(fingerprints, threshold)
        firsts = {sha: shas[index] for sha, index in zip(shas, first, strict=True)}
        return firsts, dict(zip(shas, similarity.tolist(), strict=True))

    def copies_within(self, look_alikes: Sequence[str]) -> dict[str, Copy]:
        """Those that are copies. Each is confirmed against its original, so that no chain links two that differ."""
        facts = self._images.facts(look_alikes)
        # A small picture can pass for two that differ, so the largest are the originals.
        first, *rest = sorted(look_alikes, key=lambda sha: -facts[sha].width * facts[sha].height)
        found = {sha: copy for sha in rest if (copy := self._copy_of([first], sha))}
        rest = [sha for sha in rest if sha not in found]
        for sha, closest in zip(rest, self._closest(first, rest, rest, np.arange(len(rest))), strict=True):
            if copy := self._copy_of([other for other in closest if other not in found], sha):
                found[sha] = copy
        return found

    def taken_from(self, theirs: Sequence[str], ours: Sequence[str], threshold: float) -> dict[str, Taken]:
        """For each of our pictures that is, or may be, one of theirs: which."""
        known, originals = self.fingerprints(theirs)
        if not known:
            return {}
        found = {sha: Taken(sha, 1.0, True) for sha in set(known).intersection(ours)}
        for some in batched((sha for sha in ours if sha not in found), PICTURES_AT_ONCE):
            shas, fingerprints = self.fingerprints(some)
            for match in sorted(copies.copies_of(originals, fingerprints, threshold)):
                original, sha = known[match.first], shas[match.second]
                found[sha] = Taken(original, match.similarity, bool(self._copy_of([original], sha)))
        doubtful = {sha: taken.original for sha, taken in found.items() if not taken.is_copy}
        for sha, copy in self._copies_of_look_alikes(doubtful, known, threshold):
            found[sha] = Taken(copy.original, found[sha].similarity, True)
        # Drawings that differ in a detail are as a rule just drawn from one template.
        drawings = {original for original in set(doubtful.values()) if self._pixels(original).is_drawing}
        return {sha: taken for sha, taken in found.items() if taken.is_copy or taken.original not in drawings}

    def _copies_of_look_alikes(
        self, matched: dict[str, str], theirs: Sequence[str], threshold: float
    ) -> Iterator[tuple[str, Copy]]:
        """A thumbnail can match the wrong one of their look-alikes, so the others are tried."""
        if not matched:
            return
        family, _ = self.similar(theirs, threshold)
        members, suspects = defaultdict(list), defaultdict(list)
        for original, first in family.items():
            members[first].append(original)
        for sha, original in matched.items():
            suspects[family.get(original, original)].append(sha)
        for first, ours in suspects.items():
            closest = self._closest(first, members[first], ours, np.full(len(ours), len(members[first])))
            for sha, originals in zip(ours, closest, strict=True):
                if copy := self._copy_of([original for original in originals if original != matched[sha]], sha):
                    yield sha, copy

    def _copy_of(self, originals: list[str], sha: str) -> Copy | None:
        for original in originals[:TRIES]:
            if found := likeness(self._pixels(original), self._pixels(sha)):
                return Copy(original, found)
        return None

    def _closest(self, model: str, originals: list[str], pictures: list[str], before: Indices) -> list[list[str]]:
        """For each picture, the likeliest few of the originals whose index is under its `before`."""
        if before.max(initial=0) <= TRIES:
            return [originals[:count] for count in before]
        sketched = partial(self._sketches, self._pixels(model))
        # Look-alikes differ in few ways, so the first ones' sketches span most of what tells any apart.
        sample = np.array(list(sketched(originals[:SKETCH_DIMENSIONS])))
        basis = np.linalg.qr(sample.T).Q
        targets = np.array([each @ basis for each in chain(sample, sketched(originals[SKETCH_DIMENSIONS:]))])
        probes = targets if pictures is originals else np.array([each @ basis for each in sketched(pictures)])
        return [[originals[index] for index in closest] for closest in shortlists(probes, targets, SHORTLIST, before)]

    def _sketches(self, model: Pixels, shas: Sequence[str]) -> Iterator[Vectors]:
        return (sketch(model, self._pixels(sha)) for sha in shas)
