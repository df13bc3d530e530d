"""The demo's rows: pairs of answers about pictures that are drawn in code. The right answer is known, and the source's
label and its reward model's margin are simulated."""

import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from workspace.model import Row
from workspace.sample.drawing import draw
from workspace.sources.source import Batch, Source

ROWS, BATCH_ROWS, VERSION = 900, 100, "1"
SIMULATED_MARGIN, TRUE_ANSWER = "simulated_margin", "true_answer"
# One row in so many has each fault that a check finds.
NEAR_COPY_EVERY, IDENTICAL_EVERY = 29, 140
COLOURS = {"red": "crimson", "blue": "steelblue", "green": "seagreen", "orange": "darkorange", "purple": "slateblue"}
GROUNDS = ("white", "linen", "aliceblue", "honeydew", "lavender", "seashell")
FRUITS = ("apples", "pears", "plums", "figs", "limes", "melons", "dates", "kiwis")
PLACES = ("harbour", "market", "station", "library", "bridge", "museum", "castle", "school", "park", "mill")
OPENINGS = ("", "Looking at the picture: ", "From what I can see: ", "As drawn here: ")


class Puzzle(NamedTuple):
    scene: list[Any]
    question: str
    right: str
    wrong: str


def source() -> Source:
    def batches() -> Iterator[Batch]:
        for start in range(0, ROWS, BATCH_ROWS):
            yield Batch([_row(number) for number in range(start, start + BATCH_ROWS)])

    return Source("sample", "sample", f"demo {VERSION}", batches, ROWS)


def _row(number: int) -> Row:
    is_copy = number % NEAR_COPY_EVERY == NEAR_COPY_EVERY - 1
    rng = random.Random(number - 3 * is_copy)
    origin = list(ORIGINS)[number % len(ORIGINS)]
    make, share_wrong = ORIGINS[origin]
    puzzle, is_wrong = make(rng), rng.random() < share_wrong
    right, wrong = (rng.choice(OPENINGS) + answer for answer in (puzzle.right, puzzle.wrong))
    if number % IDENTICAL_EVERY == 7:
        wrong = right
    return {
        "id": number,
        "origin": origin,
        "image": {"bytes": draw(puzzle.scene, "JPEG", 60 if is_copy else 85), "path": f"{number}.jpg"},
        "prompt": puzzle.question.lower() if is_copy else puzzle.question,
        "chosen": wrong if is_wrong else right,
        "rejected": right if is_wrong else wrong,
        SIMULATED_MARGIN: round(rng.gauss(-1 if is_wrong else 1, 1.2), 2),
        TRUE_ANSWER: right,
    }


def _shapes(rng: random.Random) -> Puzzle:
    cells = rng.sample([(40 + 145 * column, 30 + 145 * line) for column in range(4) for line in range(3)], 8)
    shapes = [(rng.choice(("oval", "box")), rng.choice(list(COLOURS)), x, y) for x, y in cells]
    kind, colour = shapes[0][:2]
    count, noun = sum(shape[:2] == (kind, colour) for shape in shapes), {"oval": "circle", "box": "square"}[kind]
    scene = [rng.choice(GROUNDS), *([k, COLOURS[c], x, y, x + 115, y + 115] for k, c, x, y in shapes)]
    answer = f"The number of {colour} {noun}s is {{}}.".format
    question = f"How many {colour} {noun}s are in this picture?"
    return Puzzle(scene, question, answer(count), answer(count + rng.choice((1, 2))))


def _chart(rng: random.Random) -> Puzzle:
    names, values, colour = rng.sample(FRUITS, 4), rng.sample(range(15, 95, 5), 4), rng.choice(list(COLOURS.values()))
    scene: list[Any] = [rng.choice(GROUNDS)]
    for left, name, value in zip(range(70, 640, 135), names, values, strict=False):
        top = 410 - 4 * value
        scene += [["box", colour, left, top, left + 95, 410], ["text", "dimgray", left + 48, 440, 28, name]]
        scene.append(["text", "dimgray", left + 48, top - 22, 28, str(value)])
    word, place = rng.choice((("most", -1), ("least", 0)))
    ranked = [
        f"The {name} sold {word}, with {value} crates." for value, name in sorted(zip(values, names, strict=True))
    ]
    question = f"Of {', '.join(names[:3])} and {names[3]}, which sold {word} in the bar chart?"
    return Puzzle(scene, question, ranked[place], rng.choice(ranked[1:3]))


def _signpost(rng: random.Random) -> Puzzle:
    places, distances = rng.sample(PLACES, 3), rng.sample(range(2, 40), 3)
    scene = [
        rng.choice(("skyblue", "lightcyan", "peachpuff")),
        ["box", "yellowgreen", 0, rng.randint(370, 430), 640, 480],
    ]
    scene.append(["box", "saddlebrown", 308, 50, 332, 450])
    for top, place, distance in zip((70, 165, 260), places, distances, strict=True):
        tip, end = rng.choice(((560, 150), (80, 490)))
        neck = tip + (45 if tip < end else -45)
        arrow = [end, top, neck, top, tip, top + 37, neck, top + 74, end, top + 74]
        scene.append(["polygon", rng.choice(list(COLOURS.values())), *arrow])
        scene.append(["text", "white", 320, top + 37, 38, f"{place.title()} {distance} km"])
    asked, other = rng.sample(range(3), 2)
    answer = f"The {places[asked]} is {{}} km away.".format
    question = f"By the signpost, how far is it to the {places[asked]}?"
    return Puzzle(scene, question, answer(distances[asked]), answer(distances[other]))


# What each origin asks about, and the share of its labels that are wrong.
ORIGINS: dict[str, tuple[Callable[[random.Random], Puzzle], float]] = {
    "shapes": (_shapes, 0.1),
    "charts": (_chart, 0.2),
    "signposts": (_signpost, 0.3),
}
