"""python -m benchmarks.scaling: the time of `check` at 5,000 and 50,000 rows, on inputs that invite all-pairs work."""

import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from benchmarks.measure import seconds, show
from harness.inputs import Row, encoded, mix_row, scene, write_mix
from workspace import api
from workspace.commands.opening import open_dataset
from workspace.model import silent
from workspace.signals.run import update_signals


@cache
def picture(seed: int) -> bytes:
    return encoded(scene(seed, 48))


INPUTS: dict[str, Callable[[int], Row]] = {
    "all different": lambda n: mix_row(picture(n), f"Question {n}?", f"Answer {n}.", "No."),
    "one picture": lambda n: mix_row(picture(0), f"Question {n}?", f"Answer {n}.", "No."),
    "one prompt": lambda n: mix_row(picture(n), "Question?", f"Answer {n}.", "No."),
    "one prompt and pair of answers": lambda n: mix_row(picture(n), "Question?", "Yes.", "No."),
    "all near copies of one row": lambda n: mix_row(picture(0) + str(n).encode(), "Question?", "Yes.", "No."),
}

if __name__ == "__main__":
    for name, row in INPUTS.items():
        times = []
        for count in (5_000, 50_000):
            with tempfile.TemporaryDirectory() as home:
                api.push_sample(vectors=False, home=home)
                api.push(
                    "vision-mix", write_mix(Path(home, "a.parquet"), map(row, range(count))), vectors=False, home=home
                )
                dataset = open_dataset("vision-mix", home, silent)
                times.append(seconds(partial(update_signals, dataset, {}, silent, force=True)))
        show(name, f"{times[0]:.2f} s, then {times[1]:.2f} s: {times[1] / times[0]:.1f}x")
