"""Which of a home's pictures are copies of which: thumbnails propose, and the pictures themselves confirm."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from workspace.enrich.images import decoded
from workspace.home.images import Images
from workspace.model.basics import batched
from workspace.signals import copies
from workspace.signals.alignment import Size
from workspace.signals.likeness import SIDES, Likeness, Pixels, likeness
from workspace.signals.neighbours import Indices
from workspace.signals.sketches import SAMPLE, Sketcher, closest

BLANK_CONTRAST = 4  # grey levels between the lightest and darkest part of the fingerprint
PICTURES_AT_ONCE = 8192
# However many look-alikes a picture has, it is compared in full with this many, and with its thumbnail's match.
TRIES = 3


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
        self._likeness = lru_cache(1024)(lambda original, sha: likeness(self._pixels(original), self._pixels(sha)))
        self._is_drawing = cache(lambda sha: self._pixels(sha).is_drawing)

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
        sizes = self._sizes(look_alikes)
        # A small picture can pass for two that differ, so the largest are the originals.
        first, *rest = _largest_first(sizes)
        # A shrunken drawing can pass for several of its look-alikes, so it waits to be tried against the closest.
        plain = [sha for sha in rest if sizes[sha] == sizes[first] or not self._is_drawing(first)]
        found = self._copies_of_first(first, plain)
        rest = [first, *(sha for sha in rest if sha not in found)]
        likeliest, wholes = self._closest(first, rest, rest, np.arange(len(rest))), self._wholes(rest)
        for sha, closest_first in zip(rest, likeliest, strict=True):
            tried = _originals(closest_first, found)[:TRIES] + _originals(wholes.get(sha, []), found)
            if copy := self._copy_of(tried, sha):
                found[sha] = copy
        return found

    def taken_from(self, theirs: Sequence[str], ours: Sequence[str], threshold: float) -> dict[str, Taken]:
        """For each of our pictures that is, or may be, one of theirs: which."""
        known, originals = self.fingerprints(theirs)
        if not known:
            return {}
        found = {sha: Taken(sha, 1.0, True) for sha in set(known).intersection(ours)}
        suspects: dict[str, copies.Match] = {}
        for some in batched((sha for sha in ours if sha not in found), PICTURES_AT_ONCE):
            shas, fingerprints = self.fingerprints(some)
            matches = sorted(copies.copies_of(originals, fingerprints, threshold))
            suspects |= {shas[match.second]: match for match in matches}
        matched = {sha: known[match.first] for sha, match in suspects.items()}
        confirmed = dict(self._copies_of_look_alikes(matched, known, threshold))
        for sha, match in suspects.items():
            if sha in confirmed:
                found[sha] = Taken(confirmed[sha].original, match.similarity, True)
            # Drawings that differ in a detail are as a rule just drawn from one template.
            elif not match.is_rough and not self._is_drawing(matched[sha]):
                found[sha] = Taken(matched[sha], match.similarity, False)
        return found

    def _copies_of_first(self, first: str, rest: list[str]) -> dict[str, Copy]:
        """A family is often just copies of one picture, which need no ranking. This stops once that is not so."""
        found: dict[str, Copy] = {}
        for tried, sha in enumerate(rest):
            if tried > TRIES + 2 * len(found):
                break
            if copy := self._copy_of([first], sha):
                found[sha] = copy
        return found

    def _wholes(self, family: list[str]) -> dict[str, list[str]]:
        """For each picture, an earlier one that it may be cropped from.

        A sketch does not show that, where a family is too varied for a crop to be placed on its model.
        """
        if len(family) <= TRIES + 1:
            return {}
        sizes = self._sizes(family)
        if len(set(sizes.values())) == 1:
            return {}
        shas, fingerprints = self.fingerprints(family)
        pairs = ((shas[crop], shas[whole]) for crop, whole in copies.likeliest_wholes(fingerprints).items())
        return {crop: [whole] for crop, whole in pairs if sizes[crop] != sizes[whole]}

    def _copies_of_look_alikes(
        self, matched: dict[str, str], theirs: Sequence[str], threshold: float
    ) -> Iterator[tuple[str, Copy]]:
        """A thumbnail can match the wrong one of their look-alikes, so the closest are tried."""
        if not matched:
            return
        family, _ = self.similar(theirs, threshold)
        members, suspects = defaultdict(list), defaultdict(list)
        for original in theirs:
            members[family.get(original, original)].append(original)
        for sha, original in matched.items():
            suspects[family.get(original, original)].append(sha)
        for first, ours in suspects.items():
            model = _largest_first(self._sizes(members[first]))[0]
            likeliest = self._closest(model, members[first], ours, np.full(len(ours), len(members[first])))
            for sha, originals in zip(ours, likeliest, strict=True):
                if copy := self._copy_of([*originals[:TRIES], matched[sha]], sha):
                    yield sha, copy

    def _sizes(self, shas: Sequence[str]) -> dict[str, Size]:
        facts = self._images.facts(shas)
        return {sha: (facts[sha].width, facts[sha].height) for sha in shas}

    def _copy_of(self, originals: list[str], sha: str) -> Copy | None:
        for original in originals:
            if found := self._likeness(original, sha):
                return Copy(original, found)
        return None

    def _closest(self, model: str, originals: list[str], pictures: list[str], before: Indices) -> list[list[str]]:
        """For each picture, the likeliest few of the originals whose index is under its `before`."""
        if before.max(initial=0) <= TRIES:
            return [originals[:count] for count in before]
        everyone = originals if pictures is originals else originals + pictures
        sample = everyone[:: -(-len(everyone) // SAMPLE)]
        sketcher = Sketcher(self._pixels(model), map(self._pixels, sample))
        targets = sketcher.sketches(map(self._pixels, originals))
        probes = targets if pictures is originals else sketcher.sketches(map(self._pixels, pictures))
        return [[originals[index] for index in indices] for indices in closest(probes, targets, before)]


def _largest_first(sizes: dict[str, Size]) -> list[str]:
    return sorted(sizes, key=lambda sha: -math.prod(sizes[sha]))


def _originals(pictures: list[str], found: dict[str, Copy]) -> list[str]:
    """With each copy's original in its place, since a picture's other copies can be closer than that is."""
    return list(dict.fromkeys(found[sha].original if sha in found else sha for sha in pictures))
