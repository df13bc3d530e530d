"""Laying one picture over another that may be a crop of it, to a fraction of a pixel (Lucas-Kanade)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Levels = NDArray[np.float32]
Size = tuple[int, int]

MOST_CROPPED = 0.2
SETTLED_PIXELS = 0.02
STEPS = 8
PROFILE = 96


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


def difference_map(first: Image.Image, second: Image.Image, frame: Frame, side: int) -> Levels:
    """The second less the first, on a square grid over the first. It is 0 where the second was cropped."""
    left, top = (math.ceil(edge * side) for edge in frame.shared[:2])
    right, bottom = (math.floor(edge * side) for edge in frame.shared[2:])
    size, own = (right - left, bottom - top), Frame(left / side, top / side, right / side, bottom / side)
    # In floating point, since a digit can come to less than one level.
    one, other = _part(first.convert("F"), own, size), _part(second.convert("F"), own.within(frame).shared, size)
    difference = np.zeros((side, side), np.float32)
    difference[top:bottom, left:right] = evenly_sharp_difference(other, one)
    return difference


def rough_frame(first: Image.Image, second: Image.Image) -> Frame:
    """A start for `aligned`, which alone would settle on the nearest line of a table and not on the right one."""
    one, other = (_part(image, WHOLE, (PROFILE, PROFILE), 1) for image in (first, second))
    (left, right), (top, bottom) = (_best_span(one.mean(axis), other.mean(axis)) for axis in (0, 1))
    return Frame(left, top, right, bottom)


def aligned(first: Image.Image, second: Image.Image, frame: Frame, size: Size, blur: float) -> Frame | None:
    """A better frame for two greyscale pictures, or None if no crop brings them together."""
    across = np.linspace(0, 1, size[0], dtype=np.float32)
    down = np.linspace(0, 1, size[1], dtype=np.float32)[:, None]
    for _ in range(STEPS):
        one, other = overlaid(first, second, frame, size, blur)
        dy, dx = np.gradient((one + other) / 2)
        # How the difference changes with each of the four edges, with contrast and with brightness.
        slopes = np.stack([dx * (1 - across), dy * (1 - down), dx * across, dy * down, one, np.ones_like(one)])
        flat = slopes.reshape(6, -1).astype(np.float64)
        pixels = np.linalg.solve(flat @ flat.T + np.eye(6), flat @ (other - one).ravel())[:4]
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


def _best_span(one: Levels, other: Levels) -> tuple[float, float]:
    """Where the ends of the other profile lie on the one, by trying every pair of places."""
    places = (np.arange(PROFILE) + 0.5) / PROFILE
    moves = np.linspace(-0.12, 0.12, 25)
    starts, ends = (grid.reshape(-1, 1) for grid in np.meshgrid(moves, 1 + moves))
    tried = np.interp(starts + places * (ends - starts), places, one)
    # Slopes, because cropping the other axis changes a profile's level.
    slopes, wanted = np.diff(tried), np.diff(other)
    scores = slopes @ wanted / (np.linalg.norm(slopes, axis=1) + 1e-3)
    best = scores.argmax()
    return float(starts[best, 0]), float(ends[best, 0])
