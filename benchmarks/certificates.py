"""python -m benchmarks.certificates [RUNS]: how often intervals cover and certificates hold, in simulated audits."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from harness.simulated_audits import SCENARIOS, Result, Scenario, push, simulate

ROWS = 4000
# One origin, 20% flipped, a score that separates them by 2.5 standard deviations, and 500 answers.
POWER = Scenario(size=500, max_error=0.06)


def line(name: str, results: list[Result]) -> str:
    """A refusal breaks no promise, so a certificate counts as holding unless it was given and is false."""
    cells = []
    for given in ([r.covers for r in results], [r.half_covers for r in results]):
        printed = [covers for covers in given if covers is not None]
        cells.append(f"{np.mean(printed):.1%} of {len(printed)}" if printed else "no figure")
    cells.append(f"{np.mean([r.holds is not False for r in results]):.1%}")
    cells += [str(sum(r.holds is not None for r in results)), f"{np.median([r.kept for r in results]):.0%}"]
    return f"| {name} | {' | '.join(cells)} |"


def main(runs: int) -> None:
    print("| scenario | covers, all rows | covers, best half | certificate holds | given | median kept |")
    with tempfile.TemporaryDirectory() as home:
        dataset = push(Path(home), ROWS, {"large": 1})
        results = [simulate(dataset, POWER, seed) for seed in range(runs)]
        print(line("--max-error 0.06", results), f"60% or more in {np.mean([r.kept >= 0.6 for r in results]):.1%}")
        dataset = push(Path(home), ROWS)
        for number, (name, scenario) in enumerate(SCENARIOS.items(), 1):
            print(line(name, [simulate(dataset, scenario, number * runs + seed) for seed in range(runs)]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
