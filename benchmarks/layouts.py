"""python -m benchmarks.layouts [ROWS ...]: a push of the same dialogues in each layout, beside the mix's."""

import json
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import command, show
from harness.inputs import sentences
from harness.layouts import INSTRUCTION_LAYOUTS, PAIR_LAYOUTS, Dialogue, Row


def dialogues(count: int) -> Iterator[Dialogue]:
    """One in four has an earlier exchange."""
    rng = random.Random(0)
    for number in range(count):
        history = [] if number % 4 else [(sentences(rng, 1), sentences(rng, 2))]
        yield Dialogue("", history, f"{number}. {sentences(rng, 1)}", sentences(rng, 3), sentences(rng, 3))


def in_the_mix(dialogue: Dialogue) -> Row:
    answers = {"from": "gpt", "preference_values": [dialogue.chosen, dialogue.rejected]}
    return {"conversations": [*dialogue.sharegpt(), answers]}


def compare(count: int, folder: Path) -> None:
    some, pace_of_the_mix = list(dialogues(count)), None
    for name, write in ({"mix": in_the_mix} | PAIR_LAYOUTS | INSTRUCTION_LAYOUTS).items():
        file, home = folder / "rows.jsonl", folder / "home"
        with file.open("w") as lines:
            lines.writelines(json.dumps(write(dialogue)) + "\n" for dialogue in some)
        run = command(home, "push", file, "--no-vectors")
        pace = run.seconds / file.stat().st_size
        pace_of_the_mix = pace_of_the_mix or pace
        show(f"{name}, {count:,} rows", f"{run}, {pace / pace_of_the_mix:.2f}x the mix's time for a byte")
        shutil.rmtree(home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for rows in sys.argv[1:] or ["500", "100000"]:
            compare(int(rows), Path(scratch))
