"""Pictures drawn from templates. Two numbers give two pictures that differ only in what a question would ask."""

import math
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

Template = Callable[[int], Image.Image]
COLOURS = ("red", "green", "blue", "orange", "purple", "teal", "brown", "grey", "gold", "black")


def _canvas(width: int, height: int, ground: str = "white") -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", (width, height), ground)
    return image, ImageDraw.Draw(image)


def _write(pen: ImageDraw.ImageDraw, x: float, y: float, text: object, size: int, ink: str = "black") -> None:
    pen.text((x, y), str(text), ink, ImageFont.load_default(size), anchor="lm")


def _digits(number: int) -> list[int]:
    return [int(digit) for digit in f"{number:03}"]


def _ray(x: float, y: float, turns: float, length: float) -> tuple[float, float]:
    return x + length * math.sin(turns * math.tau), y - length * math.cos(turns * math.tau)


def bars(number: int) -> Image.Image:
    image, pen = _canvas(400, 300)
    _write(pen, 140, 18, "Sales by shop", 18)
    pen.line([40, 40, 40, 260, 380, 260], "black", 2)
    for place, value in enumerate([7, *_digits(number)]):
        pen.rectangle([60 + 80 * place, 180 - 8 * value, 115 + 80 * place, 259], "steelblue")
        _write(pen, 82 + 80 * place, 276, "ABCD"[place], 14)
    return image


def table(number: int) -> Image.Image:
    image, pen = _canvas(480, 320)
    for row in range(7):
        for column in range(4):
            left, top = 20 + 110 * column, 20 + 40 * row
            pen.rectangle([left, top, left + 110, top + 40], "white" if row else "lightgrey", "black")
            _write(pen, left + 12, top + 20, number if (row, column) == (3, 2) else 137 * row + 59 * column, 15)
    return image


def inbox(number: int) -> Image.Image:
    image, pen = _canvas(1280, 720, "whitesmoke")
    pen.rectangle([0, 0, 1280, 60], "navy")
    pen.rectangle([0, 60, 220, 720], "gainsboro")
    _write(pen, 24, 30, "Mail", 24, "white")
    _write(pen, 24, 130, f"Unread ({number})", 14)
    for row in range(12):
        pen.rectangle([240, 80 + 52 * row, 1260, 124 + 52 * row], "white", "silver")
        _write(pen, 260, 102 + 52 * row, f"Notes from the meeting of week {row + 3}, and what comes next", 14)
    return image


def clock(number: int) -> Image.Image:
    """Without numerals, so that one time is the mirror image of another."""
    image, pen = _canvas(300, 300)
    pen.ellipse([15, 15, 285, 285], None, "black", 5)
    for hour in range(12):
        pen.line([_ray(150, 150, hour / 12, 118), _ray(150, 150, hour / 12, 130)], "black", 3)
    minutes = number * 5
    pen.line([(150, 150), _ray(150, 150, minutes / 720, 70)], "black", 7)
    pen.line([(150, 150), _ray(150, 150, minutes / 60, 108)], "black", 3)
    return image


def disc(number: int) -> Image.Image:
    image, pen = _canvas(224, 224)
    _, size, colour = _digits(number)
    radius = 50 + 4 * size
    pen.ellipse([112 - radius, 112 - radius, 112 + radius, 112 + radius], COLOURS[colour])
    return image


# The limits in workspace/signals/likeness.py were set on these. Each gives 100 different pictures, from 0 to 99.
TUNED_ON: list[Template] = [bars, table, inbox, clock, disc]
