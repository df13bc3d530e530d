"""Whether two pictures that look alike as thumbnails are one picture, judged at a size where a digit shows.

Resizing and compression leave small errors along every edge. Another digit, bar or hand leaves a large one in one
place. So the worst tile of the difference is held to a limit that grows with the error of a typical edge.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageOps

from workspace.signals.alignment import (
    INSIDE,
    WHOLE,
    Frame,
    Levels,
    Size,
    Start,
    aligned,
    evenly_sharp_difference,
    overlaid,
    rough_starts,
    sized,
)

# Pictures are compared with each of these as their longer side, so that most that differ cost only the first.
SIDES = (64, 256, 1600)
ALIGNED_UP_TO = 384
TILE = 8
BLUR = 1.0
# The rest are in levels of 255.
EDGE = 24
GREY = 6
SPREAD = 12  # where many edges differ by this much more than a typical one, a line has moved
PLAINLY_DIFFERENT = 64  # over three pixels each way, which no compression does


class Limit(NamedTuple):
    """How far the worst tile may differ: at its peak, in the cleanest and the noisiest copy, and over its area."""

    least: float
    most: float
    on_average: float


SHADE_LIMIT = Limit(6, 36, 12)
COLOUR_LIMIT = Limit(12, 36, 14)


class Likeness(NamedTuple):
    """How a copy differs from its original, besides size, compression and a crop."""

    mirrored: bool = False
    recoloured: bool = False  # turned grey or, if it is a photograph, made lighter or darker


class Pixels:
    """A decoded picture, with what comparing it takes."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._shades: dict[int, Image.Image] = {}

    def shades(self, side: int) -> Image.Image:
        """In grey, and just large enough to be resampled to `side` without loss."""
        if side not in self._shades:
            larger = self.shades(256) if side < 256 else self.grey
            self._shades[side] = larger if max(larger.size) <= 3 * side else _fitted(larger, 2 * side)
        return self._shades[side]

    @cached_property
    def grey(self) -> Image.Image:
        return self.image.convert("L")

    @cached_property
    def colours(self) -> tuple[Image.Image, ...]:
        return _fitted(self.image, 512).convert("YCbCr").split()[1:]

    @cached_property
    def is_grey(self) -> bool:
        return all(np.abs(np.asarray(plane, np.int16) - 128).max() <= GREY for plane in self.colours)

    @cached_property
    def mirror(self) -> "Pixels":
        mirror = Pixels(ImageOps.mirror(self.image))
        mirror._shades = {side: ImageOps.mirror(self.shades(side)) for side in (96, 256)}
        return mirror

    @cached_property
    def is_drawing(self) -> bool:
        """Whether a few flat shades fill most of it, as in a chart, a page or a screen."""
        # Sampled and not averaged, which would blend the lines of a dense table into its ground.
        counts = sorted(self.grey.resize((127, 127), Image.Resampling.NEAREST).histogram())
        return sum(counts[-6:]) > 0.6 * sum(counts)

    @cached_property
    def may_be_mirrored(self) -> bool:
        """Not a nearly symmetric drawing: three o'clock is the mirror image of nine, and no copy of it."""
        levels = np.asarray(self.shades(96), np.int16)
        return not self.is_drawing or bool(np.mean(np.abs(levels - levels[:, ::-1]) > 8) >= 0.08)


def crop_starts(original: Pixels, copy: Pixels) -> Iterator[Start]:
    """About where the copy may lie on the original, if either is a crop."""
    scale = copy.image.width / original.image.width, copy.image.height / original.image.height
    return rough_starts(original.shades(96), copy.shades(96), scale)


def likeness(original: Pixels, copy: Pixels) -> Likeness | None:
    """None if a person could point to a difference between the two."""
    if original.image.size == copy.image.size and not ImageChops.difference(original.image, copy.image).getbbox():
        return Likeness()
    if found := _unmirrored(original, copy):
        return found
    if not original.may_be_mirrored:
        return None
    found = _unmirrored(original.mirror, copy)
    return found and found._replace(mirrored=True)


def _unmirrored(original: Pixels, copy: Pixels) -> Likeness | None:
    # On one canvas, a shape that is larger or stands elsewhere is another drawing, though a crop would give it too.
    is_one_canvas = original.is_drawing and original.image.size == copy.image.size
    if is_one_canvas and _peak(ImageChops.difference(original.grey, copy.grey), 3) > PLAINLY_DIFFERENT:
        return None
    found = _overlaid_likeness(original, copy, None)
    if found or is_one_canvas:
        return found
    cropped = (_overlaid_likeness(original, copy, start) for start in crop_starts(original, copy))
    return next(filter(None, cropped), None)


def _overlaid_likeness(original: Pixels, copy: Pixels, crop: Start | None) -> Likeness | None:
    frame: Frame | None = crop.frame if crop else WHOLE
    smaller = min(original.image.size, copy.image.size, key=max)
    is_relit = False
    for side in sorted({min(side, max(smaller)) for side in SIDES}):
        first, second = original.shades(side), copy.shades(side)
        if frame and crop:
            frame = aligned(first, second, crop._replace(frame=frame), sized(smaller, min(side, ALIGNED_UP_TO)), BLUR)
        if frame is None:
            return None
        one, other = overlaid(first, second, frame, sized(smaller, side), BLUR)
        if not _agree(one, other, SHADE_LIMIT):
            if original.is_drawing or not _agree(one, _lit_like(one, other), SHADE_LIMIT):
                return None
            is_relit = True
    assert frame is not None
    if _have_same_colours(original, copy, frame, sized(smaller, min(256, max(smaller) // 3))):
        return Likeness(recoloured=is_relit or original.is_grey != copy.is_grey)
    return Likeness(recoloured=True) if original.is_grey != copy.is_grey else None


def _have_same_colours(original: Pixels, copy: Pixels, frame: Frame, size: Size) -> bool:
    planes = zip(original.colours, copy.colours, strict=True)
    return all(_agree(*overlaid(first, second, frame, size, BLUR), COLOUR_LIMIT) for first, second in planes)


def _agree(one: Levels, other: Levels, limit: Limit) -> bool:
    # At the rim of a crop, only one of the two was resampled with what lies beyond it.
    difference = evenly_sharp_difference(one, other)[INSIDE]
    errors = tile_peaks(np.abs(difference))
    worst = errors.max()
    if not limit.least < worst <= limit.most:
        return worst <= limit.least
    # The errors along an edge cancel out. Those of another shade do not.
    if _peak(Image.fromarray(difference), TILE) > limit.on_average:
        return False
    return worst <= tolerance(errors, one[INSIDE], limit)


def tolerance(errors: Levels, levels: Levels, limit: Limit) -> float:
    """How far a tile may differ, given how far those with an edge do."""
    at_edges = errors[tile_peaks(levels) + tile_peaks(-levels) > EDGE]
    typical, high = np.quantile(at_edges if len(at_edges) else errors, [0.5, 0.95])
    high = min(high, typical + SPREAD)
    return min(limit.least + min(5 * typical, 1.4 * high), limit.most)


def _peak(difference: Image.Image, side: int) -> float:
    """The largest average over a square with this side."""
    return np.abs(np.asarray(difference.reduce(side))).max()


def tile_peaks(levels: Levels) -> Levels:
    rows = np.maximum.reduceat(levels, np.arange(0, levels.shape[0], TILE), axis=0)
    return np.maximum.reduceat(rows, np.arange(0, levels.shape[1], TILE), axis=1)


def _lit_like(model: Levels, levels: Levels) -> Levels:
    return (levels - levels.mean()) * (model.std() / (levels.std() + 1e-3)) + model.mean()


def _fitted(image: Image.Image, side: int) -> Image.Image:
    return image if max(image.size) <= side else image.resize(sized(image.size, side), Image.Resampling.BILINEAR)
