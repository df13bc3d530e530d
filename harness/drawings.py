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


def scatter(number: int) -> Image.Image:
    image, pen = _canvas(500, 400)
    pen.rectangle([50, 30, 470, 350], None, "black")
    for step in range(6):
        _write(pen, 44 + 84 * step, 366, 20 * step, 13)
        _write(pen, 20, 350 - 64 * step, 5 * step, 13)
    _, across, up = _digits(number)
    points = [(70 + place * 131 % 380, 50 + place * 89 % 130) for place in range(25)]
    for x, y in [*points, (100 + 30 * across, 330 - 14 * up)]:
        pen.ellipse([x - 4, y - 4, x + 4, y + 4], "royalblue")
    return image


def calendar(number: int) -> Image.Image:
    image, pen = _canvas(560, 460)
    _write(pen, 220, 34, ("March", "May", "July", "August")[number // 25], 26)
    for day in range(31):
        left, top = 35 + 70 * ((day + 2) % 7), 75 + 70 * ((day + 2) // 7)
        pen.rectangle([left, top, left + 70, top + 70], None, "silver")
        _write(pen, left + 8, top + 16, day + 1, 16)
        if day == number % 25:
            pen.rounded_rectangle([left + 6, top + 42, left + 64, top + 60], 4, "seagreen")
    return image


def ticket(number: int) -> Image.Image:
    image, pen = _canvas(720, 300, "aliceblue")
    pen.rectangle([0, 0, 720, 56], "firebrick")
    _write(pen, 80, 30, "BOARDING PASS", 24, "white")
    fields = {"From": "Oslo", "To": "Lima", "Gate": "B7", "Seat": f"{number}C"}
    for place, (name, value) in enumerate(fields.items()):
        _write(pen, 80 + 150 * place, 96, name, 13, "grey")
        _write(pen, 80 + 150 * place, 122, value, 20)
    for stripe in range(70):
        pen.rectangle([80 + 8 * stripe, 190, 81 + 8 * stripe + stripe * stripe % 5, 260], "black")
    return image


def board(number: int) -> Image.Image:
    image, pen = _canvas(440, 440, "saddlebrown")
    pieces = {3: "white", 6: "white", 58: "black", 61: "black", 8 + number // 2: ("white", "black")[number % 2]}
    for square in range(64):
        row, column = divmod(square, 8)
        left, top = 28 + 48 * column, 28 + 48 * row
        pen.rectangle([left, top, left + 47, top + 47], ("wheat", "peru")[(row + column) % 2])
        if square in pieces:
            pen.ellipse([left + 9, top + 9, left + 38, top + 38], pieces[square], "dimgrey")
    return image


def terminal(number: int) -> Image.Image:
    image, pen = _canvas(800, 500, "#1e1e2e")
    pen.rectangle([0, 0, 800, 28], "#45475a")
    for line in range(16):
        took = number if line == 6 else line * 29 % 90
        _write(pen, 90, 66 + 25 * line, f"test_{WORDS[line]}_{WORDS[line + 16]} passed in {took} ms", 16, "#a6e3a1")
    return image


def flow_chart(number: int) -> Image.Image:
    image, pen = _canvas(380, 520)
    steps = ("Start", "Read the count", f"Is it over {number}?", "Print the count", "Stop")
    for place, step in enumerate(steps):
        top = 30 + 98 * place
        pen.line([190, max(30, top - 42), 190, top], "black", 2)
        pen.rounded_rectangle([90, top, 290, top + 56], 10, "lightyellow", "black", 2)
        _write(pen, 110, top + 28, step, 17)
    return image


def any_lines(number: int) -> Image.Image:
    """One style, with its own title and data each time."""
    rng = random.Random(number)
    image, pen = _canvas(600, 400)
    pen.rectangle([60, 50, 570, 350], "#eaeaf2")
    _write(pen, 200, 28, " ".join(rng.choices(WORDS, k=3)).title(), 17)
    for step in range(6):
        pen.line([60, 340 - 56 * step, 570, 340 - 56 * step], "white")
        _write(pen, 28, 340 - 56 * step, 20 * step, 13)
        _write(pen, 66 + 92 * step, 366, 2015 + step, 13)
    for colour in ("steelblue", "chocolate"):
        pen.line([(80 + 92 * step, rng.randrange(70, 330)) for step in range(6)], colour, 2)
    return image


# Each gives 100 different pictures, from 0 to 99. The search for copies and its limits were set on these.
TUNED_ON: list[Template] = [
    *(bars, table, inbox, clock, disc, line_chart, pie, receipt),
    *(dark_phone, gauge, triangle, heat_map, counters, any_bars, ledger, page),
]
# These were drawn afterwards.
HELD_OUT: list[Template] = [scatter, calendar, ticket, board, terminal, flow_chart, any_lines]
