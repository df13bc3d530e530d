"""Ranking the look-alikes of a picture, so that it is compared in full with only the likeliest.

Compression leaves small errors along every edge, which together outweigh a digit. So a sketch holds only the tiles
in which a picture, or many of its family, differ from one model by more than such errors.
"""

import math
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from workspace.model import Mask
from workspace.signals.alignment import WHOLE, Frame, Levels, Start, aligned, difference_map, sized
from workspace.signals.likeness import SHADE_LIMIT, TILE, Pixels, crop_starts, tile_peaks, tolerance
from workspace.signals.neighbours import Indices, Vectors, shortlists

SAMPLE = 24
# A tile counts in full for every picture if this share of the sample differs from the model there.
COMMON = 0.25
# Sharp enough for a digit to show, and soft enough for a halved copy to look like its original.
SCALE = 0.6
BLUR = 0.6
SHRUNK = 0.7  # of the model's area
COLOUR_SIDE = 48
COLOUR_NOISE = 16
# Primes, so that no column of pixels folds onto one place.
SHADE_DIMENSIONS, COLOUR_DIMENSIONS = 1021, 127
SHORTLIST = 8
SAME_PLACE = 0.002  # as a share of the side
ALIGNED_AT = 256
IN_PLACE = 0.3  # a picture whose misfit is less than this is no crop


class Sketch(NamedTuple):
    """How one placing of a picture differs from the model. Copies have nearly one sketch, cropped or mirrored."""

    picture: int
    shades: Vectors
    colours: Vectors | None  # a grey picture can be a copy of any


class Sketcher:
    """Sketches for one family of look-alikes."""

    def __init__(self, model: Pixels, sample: Iterable[Pixels]) -> None:
        self._model = model
        self._side = max(round(SCALE * max(model.image.size)), 96)
        self._size = sized(model.image.size, self._side)
        self._signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), self._side**2 + 2 * COLOUR_SIDE**2)
        differing = [min((self._difference(*each)[1] for each in self._placings(one)), key=np.sum) for one in sample]
        common = np.minimum(np.mean(differing, axis=0, dtype=np.float32) / COMMON, 1)
        self._weights = _widened(common)

    def sketches(self, pictures: Iterable[Pixels]) -> list[Sketch]:
        return [
            Sketch(index, self._shades(*placing), self._colours(*placing))
            for index, picture in enumerate(pictures)
            for placing in self._placings(picture)
        ]

    def _placings(self, picture: Pixels) -> list[tuple[Pixels, Frame]]:
        """The ways in which it may lie on the model. Another shape or line can look like a crop, so each is kept."""
        model = self._model
        turns = [picture, picture.mirror] if model.may_be_mirrored else [picture]
        misfit, whole = min(((self._misfit(turn), turn) for turn in turns), key=itemgetter(0))
        placings = [(whole, WHOLE)]
        if misfit < IN_PLACE or (model.is_drawing and picture.image.size == model.image.size):
            return placings
        for turn in turns:
            for start in crop_starts(model, turn):
                frame = self._aligned(turn, start)
                if frame and all(np.abs(np.subtract(frame, other)).max() > SAME_PLACE for _, other in placings):
                    placings.append((turn, frame))
        return placings

    def _aligned(self, picture: Pixels, start: Start) -> Frame | None:
        side = min(ALIGNED_AT, self._side)
        return aligned(self._model.shades(side), picture.shades(side), start, sized(self._size, side), 1)

    def _misfit(self, picture: Pixels) -> float:
        """The difference from the model, over the difference that moving the model by a hundredth would make."""
        model, difference = difference_map(self._model.shades(96), picture.shades(96), WHOLE, (96, 96), 1)
        return np.abs(difference).mean() / (np.abs(np.gradient(model)).mean() + 1e-3)

    def _difference(self, picture: Pixels, frame: Frame) -> tuple[Levels, Mask]:
        """The picture less the model, and the tiles where that is more than compression explains."""
        first, second = self._model.shades(self._side), picture.shades(self._side)
        # The model is shrunk as the picture was, so that the two are as sharp as each other.
        shrunk = round(second.width / (frame.right - frame.left)), round(second.height / (frame.bottom - frame.top))
        if math.prod(shrunk) < SHRUNK * math.prod(first.size):
            first = first.resize(shrunk, Image.Resampling.HAMMING)
        model, difference = difference_map(first, second, frame, self._size, BLUR)
        errors = tile_peaks(np.abs(difference))
        return difference, errors > tolerance(errors, model, SHADE_LIMIT)

    def _shades(self, picture: Pixels, frame: Frame) -> Vectors:
        difference, differing = self._difference(picture, frame)
        weights = np.maximum(self._weights, differing).repeat(TILE, axis=0).repeat(TILE, axis=1)
        return self._folded(difference * weights[: len(difference), : difference.shape[1]], SHADE_DIMENSIONS)

    def _colours(self, picture: Pixels, frame: Frame) -> Vectors | None:
        if picture.is_grey:
            return None
        planes = zip(self._model.colours, picture.colours, strict=True)
        size = (COLOUR_SIDE, COLOUR_SIDE)
        difference = np.array([difference_map(*pair, frame, size, 0)[1] for pair in planes])
        # Compression smears colours by a few levels.
        return self._folded(np.where(np.abs(difference) > COLOUR_NOISE, difference, 0), COLOUR_DIMENSIONS)

    def _folded(self, difference: Levels, dimensions: int) -> Vectors:
        """A random projection (the count sketch), which keeps distances."""
        signed = difference.ravel() * self._signs[: difference.size]
        return np.pad(signed, (0, -len(signed) % dimensions)).reshape(-1, dimensions).sum(axis=0)


def _widened(weights: Levels) -> Levels:
    """With the tiles around, where the rest of a figure may differ too faintly to be told from noise."""
    return sliding_window_view(np.pad(weights, 1), (3, 3)).max(axis=(2, 3))


def closest(probes: list[Sketch], targets: list[Sketch], before: Indices) -> list[list[int]]:
    """For each picture of the probes, the likeliest of the targets' pictures whose index is under its `before`."""
    owners = np.array([target.picture for target in targets])
    limits = np.searchsorted(owners, before[[probe.picture for probe in probes]])
    asking, held = (np.array([sketch.shades for sketch in sketches]) for sketches in (probes, targets))
    ranked: list[list[tuple[float, int]]] = [[] for _ in before]
    for probe, shortlist in zip(probes, shortlists(asking, held, SHORTLIST, limits), strict=True):
        ranked[probe.picture] += [(_distance(probe, targets[index]), targets[index].picture) for index in shortlist]
    return [list(dict.fromkeys(picture for _, picture in sorted(each))) for each in ranked]


def _distance(one: Sketch, other: Sketch) -> float:
    distance = np.square(one.shades - other.shades).sum()
    if one.colours is not None and other.colours is not None:
        distance += np.square(one.colours - other.colours).sum()
    return float(distance)
