"""python -m benchmarks.look_alikes [--tuned]: different drawings from one template, and copies among them.

Every row of a template has the same texts, so only the pictures tell them apart. Half are PNG and half JPEG.
"""

import random
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import pyarrow.parquet as parquet
import yaml
from PIL import Image

from benchmarks.changes import cropped
from harness import drawings
from harness.inputs import Row, encoded, mix_row, write_mix
from workspace import api

SIDES = ("Yes.", "No.")
CHANGES: list[Callable[[Image.Image], bytes]] = [
    lambda drawing: encoded(drawing.resize((drawing.width * 3 // 4, drawing.height * 3 // 4)), "PNG"),
    lambda drawing: encoded(drawing.reduce(2)),
    lambda drawing: encoded(drawing, quality=40),
    lambda drawing: encoded(cropped(drawing), "PNG"),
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


def measure(template: drawings.Template) -> None:
    rng = random.Random(0)
    pictures = [template(number) for number in rng.sample(range(100), 100)]
    files = [encoded(picture, rng.choice(("PNG", "JPEG"))) for picture in pictures]
    copies = [CHANGES[number % len(CHANGES)](picture) for number, picture in enumerate(pictures[:20])]
    alike = [mix_row(file, "Is it so?", *SIDES) for file in files + copies]
    as_copies = dropped(alike)
    opposed = dropped(mix_row(file, "Is it so?", *rng.choice((SIDES, SIDES[::-1]))) for file in files)
    others = [mix_row(file, f"Question {number}?", *SIDES) for number, file in enumerate(files[20:] + copies)]
    as_leaks = dropped(others, benchmark=alike[:20])
    lost = [sum(row < 100 for row in as_copies), len(opposed), sum(row < 80 for row in as_leaks)]
    print(f"| {template.__name__} |", *(f"{n} |" for n in (*lost, len(as_copies) - lost[0], len(as_leaks) - lost[2])))


if __name__ == "__main__":
    print("| template | lost as copies, of 100 | as contradictions, of 100 | as leaks, of 80 ", end="")
    print("| copies dropped, of 20 | leaks dropped, of 20 |")
    for template in drawings.TUNED_ON if "--tuned" in sys.argv else drawings.HELD_OUT:
        measure(template)
