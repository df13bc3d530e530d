"""python -m benchmarks.look_alikes [--tuned] [--seed N]: different drawings from one template, and copies among them.

Every row of a template has the same texts, so only the pictures tell them apart. Half are PNG and half JPEG.
"""

import argparse
import random
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow.parquet as parquet
import yaml
from PIL import Image

from benchmarks import changes
from harness import drawings
from harness.inputs import Row, encoded, mix_row, write_mix
from workspace import api

SIDES = ("Yes.", "No.")
COLUMNS = {
    "lost as copies": 100,
    "as contradictions": 100,
    "as leaks": 80,
    "copies dropped": 20,
    "leaks dropped": 20,
    "changed look-alikes lost as leaks": 20,
}
CHANGES: list[Callable[[Image.Image], bytes]] = [
    lambda drawing: encoded(drawing.resize((drawing.width * 3 // 4, drawing.height * 3 // 4)), "PNG"),
    lambda drawing: encoded(drawing.reduce(2)),
    lambda drawing: encoded(drawing, quality=40),
    lambda drawing: encoded(changes.cropped(drawing), "PNG"),
]


def dropped(rows: Iterable[Row], benchmark: Iterable[Row] = ()) -> set[int]:
    with tempfile.TemporaryDirectory() as home:
        if held_out := list(benchmark):
            settings = api.init("vision-mix", Path(home, "test.yaml"))[0]
            settings.write_text(yaml.safe_dump(yaml.safe_load(settings.read_text()) | {"benchmark": True}))
            api.push(str(settings), write_mix(Path(home, "test.parquet"), held_out), vectors=False, home=home)
        api.push("vision-mix", write_mix(Path(home, "train.parquet"), rows), vectors=False, home=home)
        out = api.export("vision-mix", Path(home, "out"), home=home).path
        return {row for path in out.glob("dropped/*") for row in parquet.read_table(path)["row"].to_pylist()}


def measure(template: drawings.Template, seed: int) -> list[int]:
    """A count for each of the columns."""
    rng = random.Random(f"{template.__name__} {seed}")
    changes.rng.seed(rng.random())
    pictures = [template(number) for number in rng.sample(range(100), 100)]
    files = [encoded(picture, rng.choice(("PNG", "JPEG"))) for picture in pictures]
    changed = [CHANGES[number % len(CHANGES)](picture) for number, picture in enumerate(pictures[:40])]
    alike = [mix_row(file, "Is it so?", *SIDES) for file in files + changed[:20]]
    as_copies = dropped(alike)
    opposed = dropped(mix_row(file, "Is it so?", *rng.choice((SIDES, SIDES[::-1]))) for file in files)
    others = [mix_row(file, f"Question {number}?", *SIDES) for number, file in enumerate(files[20:] + changed)]
    as_leaks = dropped(others, benchmark=alike[:20])
    lost = [len(as_copies & {*range(100)}), len(opposed), len(as_leaks & {*range(80)})]
    found = [len(as_copies) - lost[0], len(as_leaks & {*range(80, 100)})]
    return [*lost, *found, len(as_leaks & {*range(100, 120)})]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuned", action="store_true", help="the templates that the limits were set on")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    templates = drawings.TUNED_ON if options.tuned else drawings.HELD_OUT
    print("| template |", *(f"{name}, of {total} |" for name, total in COLUMNS.items()))
    counts = []
    for template in templates:
        counts.append(measure(template, options.seed))
        print(f"| {template.__name__} |", *(f"{count} |" for count in counts[-1]), flush=True)
    sums = zip(map(sum, zip(*counts, strict=True)), COLUMNS.values(), strict=True)
    print("| all |", *(f"{count / (total * len(templates)):.1%} |" for count, total in sums))
