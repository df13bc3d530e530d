"""python -m benchmarks.scaling [ROWS]: the time of `check` on inputs that invite all-pairs work.

Each is timed at ROWS, by default 5,000, and at ten times as many.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks.measure import seconds, show
from harness.drawings import triangle
from harness.inputs import Row, encoded, mix_row, scene, write_mix
from workspace import api
from workspace.commands.opening import open_dataset
from workspace.model import silent
from workspace.signals.run import update_signals


@cache
def picture(seed: int) -> bytes:
    return encoded(scene(seed, 48))


# Each of these is decoded several times, so a tenth as many are used.
LOOK_ALIKES = "one text, and drawings from one template, at a tenth of the rows"
INPUTS: dict[str, Callable[[int], Row]] = {
    "all different": lambda n: mix_row(picture(n), f"Question {n}?", f"Answer {n}.", "No."),
    "one picture": lambda n: mix_row(picture(0), f"Question {n}?", f"Answer {n}.", "No."),
    "one prompt": lambda n: mix_row(picture(n), "Question?", f"Answer {n}.", "No."),
    "one prompt and pair of answers": lambda n: mix_row(picture(n), "Question?", "Yes.", "No."),
    "all near copies of one row": lambda n: mix_row(picture(0) + str(n).encode(), "Question?", "Yes.", "No."),
    LOOK_ALIKES: lambda n: mix_row(encoded(triangle(n), "PNG"), "Angle?", "Yes.", "No."),
}

if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 5_000
    for name, row in INPUTS.items():
        times = []
        fewest = rows // 10 if name == LOOK_ALIKES else rows
        for count in (fewest, 10 * fewest):
            with tempfile.TemporaryDirectory() as home:
                api.push_sample(vectors=False, home=home)
                api.push(
                    "vision-mix", write_mix(Path(home, "a.parquet"), map(row, range(count))), vectors=False, home=home
                )
                dataset = open_dataset("vision-mix", home, silent)
                times.append(seconds(partial(update_signals, dataset, {}, silent, force=True)))
        show(name, f"{times[0]:.2f} s, then {times[1]:.2f} s: {times[1] / times[0]:.1f}x")
