"""Laying one picture over another that may be a crop of it, to a fraction of a pixel (Lucas-Kanade)."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from workspace.signals.crop_search import FURTHEST, Search, Shares, best_crops

Levels = NDArray[np.float32]
Size = tuple[int, int]

MOST_CROPPED = 0.2
SETTLED_PIXELS = 0.02
STEPS = 8
ROUGH_SIDE = 96
ROUGH_SEARCH = Search(moves=25, blur=0.6, strong=0.3)
ROUGHLY_ALIKE = 0.4  # the correlation of their edges
OUTLIER = 20  # levels of 255
INSIDE = np.s_[2:-2, 2:-2]
SHORTEST = 8


class Frame(NamedTuple):
    """Where the second picture's edges lie on the first, whose own are at 0 and 1."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    @property
    def cropped(self) -> float:
        """The furthest that an edge is from the first picture's."""
        return max(abs(edge - own) for edge, own in zip(self, WHOLE, strict=True))

    @property
    def shared(self) -> "Frame":
        """The part of the first picture that both show."""
        return Frame(*(min(max(edge, 0.0), 1.0) for edge in self))

    def within(self, other: "Frame") -> "Frame":
        """The same part, in coordinates that put the other's edges at 0 and 1."""
        width, height = other.right - other.left, other.bottom - other.top
        left, right = (self.left - other.left) / width, (self.right - other.left) / width
        return Frame(left, (self.top - other.top) / height, right, (self.bottom - other.top) / height)


WHOLE = Frame()


class Start(NamedTuple):
    """About where a crop lies. One that was not resized can only move."""

    frame: Frame
    is_resized: bool = True


# The ways in which the four edges, the contrast and the brightness can change.
_ANY_WAY = np.eye(6)
_ONLY_MOVING = np.array([[1, 0, 1, 0, 0, 0], [0, 1, 0, 1, 0, 0], *_ANY_WAY[4:]])


def overlaid(first: Image.Image, second: Image.Image, frame: Frame, size: Size, blur: float) -> tuple[Levels, Levels]:
    """The part that both show, from each, at one size."""
    return _part(first, frame.shared, size, blur), _part(second, WHOLE.within(frame).shared, size, blur)


def evenly_sharp_difference(one: Levels, other: Levels) -> Levels:
    """One less the other, without the part that comes of being sharper throughout."""
    difference, both = one - other, np.pad(one + other, 1, mode="edge")
    for curve in (np.diff(both[1:-1], 2, axis=1), np.diff(both[:, 1:-1], 2, axis=0)):
        sharpening = np.vdot(difference, curve) / (np.vdot(curve, curve) + 1)
        difference -= np.clip(sharpening, -0.25, 0.25) * curve
    return difference


def difference_map(
    first: Image.Image, second: Image.Image, frame: Frame, size: Size, blur: float
) -> tuple[Levels, Levels]:
    """The first, and the second less the first, on a grid over the first. Both are 0 where the second was cropped."""
    width, height = size
    part = frame.shared
    left, right = math.ceil(part.left * width), math.floor(part.right * width)
    top, bottom = math.ceil(part.top * height), math.floor(part.bottom * height)
    inner, own = (right - left, bottom - top), Frame(left / width, top / height, right / width, bottom / height)
    one, other = _part(first, own, inner, blur), _part(second, own.within(frame).shared, inner, blur)
    margins = (top, height - bottom), (left, width - right)
    return np.pad(one, margins), np.pad(evenly_sharp_difference(other, one), margins)


def sized(shape: Size, side: int) -> Size:
    """The same shape with this longer side."""
    width, height = (max(SHORTEST, round(length * side / max(shape))) for length in shape)
    return width, height


def has_same_shape(one: Size, other: Size) -> bool:
    """Whether resizing alone, with its rounding, can turn one size into the other."""
    return abs(one[0] * other[1] - one[1] * other[0]) <= max(*one, *other) * 1.5


def rough_starts(first: Image.Image, second: Image.Image, scale: tuple[float, float]) -> Iterator[Start]:
    """Starts for `aligned`, which finds only what is near. `scale` is the second's full size over the first's."""
    one, other = (_part(image, WHOLE, (ROUGH_SIDE, ROUGH_SIDE))[None] for image in (first, second))
    tried: list[Shares] = [(None, None)]
    # A crop is seldom resized as well, and then its size says how much of the picture it shows.
    if scale != (1, 1) and all(1 - FURTHEST <= share <= 1 for share in scale):
        tried.insert(0, scale)
    for shares in tried:
        frames, scores = best_crops(one, other, ROUGH_SEARCH, shares)
        if scores[0] > ROUGHLY_ALIKE:
            yield Start(Frame(*frames[0].tolist()), is_resized=shares != scale)


def aligned(first: Image.Image, second: Image.Image, start: Start, size: Size, blur: float) -> Frame | None:
    """A better frame for two greyscale pictures, or None if no crop brings them together."""
    frame, ways = start.frame, _ANY_WAY if start.is_resized else _ONLY_MOVING
    across = np.linspace(0, 1, size[0], dtype=np.float32)
    down = np.linspace(0, 1, size[1], dtype=np.float32)[:, None]
    lighting = np.zeros(2, np.float32)
    for _ in range(STEPS):
        one, other = overlaid(first, second, frame, size, blur)
        dy, dx = np.gradient((one + other) / 2)
        # How the difference changes with each of the four edges, with contrast and with brightness.
        slopes = np.stack(
            [dx * (1 - across), dy * (1 - down), dx * across, dy * down, one - one.mean(), np.ones_like(one)]
        )
        flat, error = slopes[:, *INSIDE].reshape(6, -1), (other - one)[INSIDE].ravel()
        # Where the two show different things, as a taller bar, must not pull the rest out of line.
        weighted = flat / (1 + np.square((error - lighting @ flat[4:]) / OUTLIER))
        curvature = ways @ (weighted @ flat.T) @ ways.T + np.eye(len(ways))
        solution = np.linalg.solve(curvature, ways @ (weighted @ error)) @ ways
        pixels, lighting = solution[:4], solution[4:].astype(np.float32)
        frame = Frame(*(frame + pixels / (size * 2)).tolist())
        if frame.cropped > MOST_CROPPED:
            return None
        if np.abs(pixels).max() < SETTLED_PIXELS:
            break
    return frame


def _part(image: Image.Image, part: Frame, size: Size, blur: float = 0) -> Levels:
    box = part.left * image.width, part.top * image.height, part.right * image.width, part.bottom * image.height
    # Sharper filters overshoot at an edge, and the overshoot is clipped at white in one picture and not the other.
    resized = image.resize(size, Image.Resampling.BILINEAR, box)
    return np.asarray(resized.filter(ImageFilter.GaussianBlur(blur)) if blur else resized, np.float32)
