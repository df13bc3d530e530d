"""What a trainer makes of an image. `transformers` and `datasets` call Pillow's `convert("RGB")` and no more."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 512
EDGE = 8  # levels of 255 between neighbouring pixels
MOST_LOST = 0.05  # of the edges that a person sees
MOST_ADDED = 0.01  # of the pixels


def misreading(image: Image.Image, visible: Image.Image, is_deep: bool) -> str:
    """How the image, converted so, differs from what a person is shown, or "" where both show the same things."""
    if not is_deep and not image.has_transparency_data:
        return ""
    stored = image.convert("RGBA") if image.has_transparency_data else image
    if not is_deep and stored.getchannel("A").getextrema() == (255, 255):
        return ""
    shown, read = _edges(visible), _edges(stored.convert("RGB"))
    lost = np.count_nonzero((shown > EDGE) & (_nearby(read) < shown // 4))
    is_lost = lost > MOST_LOST * np.count_nonzero(shown > EDGE)
    if not image.has_transparency_data:
        return "has more than 8 bits a channel, and a trainer loads it too white or too dark" if is_lost else ""
    if np.mean((read > EDGE) & (_nearby(shown) == 0)) > MOST_ADDED:
        return "is transparent, and a trainer sees what that hides"
    return "is transparent, and a trainer loses what is drawn on it" if is_lost else ""


def _nearby(edges: NDArray[np.int16]) -> NDArray[np.int16]:
    """The strongest within a pixel. A smoothed outline moves by one when its transparency is dropped."""
    padded = np.pad(edges, 1)
    rows = np.maximum.reduce([padded[:-2], padded[1:-1], padded[2:]])
    return np.maximum.reduce([rows[:, :-2], rows[:, 1:-1], rows[:, 2:]])


def _edges(image: Image.Image) -> NDArray[np.int16]:
    levels = np.asarray(image.convert("L").reduce(-(-max(image.size) // SIDE)), np.int16)
    down, across = np.diff(levels, axis=0, prepend=levels[:1]), np.diff(levels, axis=1, prepend=levels[:, :1])
    return np.maximum(np.abs(down), np.abs(across))
