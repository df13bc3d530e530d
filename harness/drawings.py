"""Pictures drawn from templates. Two numbers give two pictures that differ only in what a question would ask."""

import math
import random
from collections.abc import Callable

from PIL import Image, ImageDraw, ImageFont

from harness.inputs import WORDS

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


def line_chart(number: int) -> Image.Image:
    image, pen = _canvas(640, 480)
    for step in range(11):
        pen.line([60, 430 - 38 * step, 610, 430 - 38 * step], "gainsboro")
        _write(pen, 24, 430 - 38 * step, 10 * step, 12)
    _, third, fifth = _digits(number)
    values = [22, 35, 30 + 2 * third, 61, 50 + 2 * fifth, 74]
    pen.line([(80 + 100 * place, 430 - 3.8 * value) for place, value in enumerate(values)], "darkorange", 2)
    return image


def pie(number: int) -> Image.Image:
    image, pen = _canvas(420, 320)
    _, first, second = _digits(number)
    angles = [0, 60 + 4 * first, 170 + 4 * second, 280, 360]
    for place, colour in enumerate(("tomato", "skyblue", "khaki", "plum")):
        pen.pieslice([20, 20, 300, 300], angles[place], angles[place + 1], colour, "white")
        pen.rectangle([320, 100 + 30 * place, 334, 114 + 30 * place], colour)
        _write(pen, 342, 107 + 30 * place, ("North", "East", "South", "West")[place], 13)
    return image


def receipt(number: int) -> Image.Image:
    image, pen = _canvas(360, 640, "ivory")
    _write(pen, 110, 40, "CORNER SHOP", 20)
    for row, name in enumerate(("Bread", "Milk", "Apples", "Rice", "Tea", "Soap", "Eggs", "Butter") * 2):
        _write(pen, 30, 100 + 28 * row, name, 13, "dimgrey")
        _write(pen, 290, 100 + 28 * row, f"{row % 7 + 1}.{number if row == 9 else 6 * row:02}", 13, "dimgrey")
    return image


def dark_phone(number: int) -> Image.Image:
    image, pen = _canvas(540, 1080, "#121212")
    _write(pen, 470, 24, f"{number}%", 18, "white")
    for row, name in enumerate(("Network", "Display", "Sound", "Storage", "Privacy", "Accounts", "System")):
        pen.rounded_rectangle([24, 120 + 130 * row, 516, 230 + 130 * row], 18, "#2a2a2e")
        pen.ellipse([44, 150 + 130 * row, 94, 200 + 130 * row], COLOURS[row])
        _write(pen, 120, 175 + 130 * row, name, 26, "white")
    return image


def gauge(number: int) -> Image.Image:
    image, pen = _canvas(320, 320, "lightgrey")
    pen.ellipse([10, 10, 310, 310], "white", "black", 3)
    for step in range(11):
        x, y = _ray(152, 160, 0.075 * step - 0.375, 128)
        _write(pen, x, y, 10 * step, 14)
    pen.line([(160, 160), _ray(160, 160, 0.0075 * number - 0.375, 105)], "red", 3)
    return image


def triangle(number: int) -> Image.Image:
    image, pen = _canvas(300, 220)
    pen.polygon([30, 190, 270, 190, 110, 30], None, "black", 2)
    _write(pen, 52, 176, f"{number}°", 13)
    _write(pen, 222, 178, "x", 13)
    return image


def heat_map(number: int) -> Image.Image:
    image, pen = _canvas(400, 400)
    for cell in range(100):
        left, top, heat = 20 + 36 * (cell % 10), 20 + 36 * (cell // 10), cell * 37 % 120 + 40 * (cell == number)
        pen.rectangle([left, top, left + 35, top + 35], (250, 230 - heat, 200 - heat))
    return image


def counters(number: int) -> Image.Image:
    image, pen = _canvas(448, 448, "darkseagreen")
    _, reds, blues = _digits(number)
    for top, count, colour in ((120, reds, "red"), (280, blues, "blue")):
        for place in range(count + 1):
            pen.ellipse([20 + 41 * place, top, 50 + 41 * place, top + 30], colour, "black")
    return image


def any_bars(number: int) -> Image.Image:
    """One style, with its own size, title, colour and data each time."""
    rng = random.Random(number)
    width, height, count = rng.randrange(420, 600), rng.randrange(300, 400), rng.randint(4, 6)
    image, pen = _canvas(width, height)
    _write(pen, 50, 20, " ".join(rng.choices(WORDS, k=4)), 16)
    pen.line([40, 40, 40, height - 40, width - 20, height - 40], "black")
    step, colour = (width - 70) // count, rng.choice(COLOURS)
    for place in range(count):
        left, value = 50 + step * place, rng.randint(50, 80)
        top = height - 40 - value * (height - 80) // 90
        pen.rectangle([left, top, left + step - 20, height - 41], colour)
        _write(pen, left + 10, top - 10, value, 13)
        _write(pen, left, height - 25, rng.choice(WORDS), 12)
    return image


def ledger(number: int) -> Image.Image:
    """Each has its own cell that differs."""
    image, pen = _canvas(620, 340)
    for cell in range(100):
        left, top = 10 + 60 * (cell % 10), 20 + 30 * (cell // 10)
        pen.rectangle([left, top, left + 60, top + 30], None, "grey")
        _write(pen, left + 10, top + 15, 100 + cell * 53 % 800 + 41 * (cell == number), 16)
    return image


def page(number: int) -> Image.Image:
    rng = random.Random(number)
    image, pen = _canvas(500, 640)
    _write(pen, 40, 50, "Annual report", 24)
    for line in range(24):
        _write(pen, 40, 100 + 21 * line, " ".join(rng.choices(WORDS, k=9)), 14)
    return image


# The limits in workspace/signals/likeness.py were set on these. Each gives 100 different pictures, from 0 to 99.
TUNED_ON: list[Template] = [bars, table, inbox, clock, disc, any_bars, ledger, page]
# These were drawn afterwards.
HELD_OUT: list[Template] = [line_chart, pie, receipt, dark_phone, gauge, triangle, heat_map, counters]
