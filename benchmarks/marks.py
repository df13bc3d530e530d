"""python -m benchmarks.marks [RUNS [FIRST_SEED]]: how often each kind of annotator is marked, in simulated teams."""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from harness.simulated_teams import CAREFUL, HABITS, Result, Scenario, push, simulate

ROWS = 2000
SCENARIOS = {
    "an audit of 100": Scenario(audit=100),
    "the lead answers 60": Scenario(by_lead=60),
    "overlap 2": Scenario(overlap=2),
    "an audit of 100, and the source is 35% wrong": Scenario(audit=100, source_errors=0.35),
    "an audit of 100, and only two careful people": Scenario(audit=100, careful=2),
    "the lead answers 60, and careful people slip 20%": Scenario(by_lead=60, slips=0.2),
    "nothing is settled": Scenario(),
}


def line(name: str, results: list[Result]) -> str:
    cells = []
    for habit in HABITS:
        theirs = [result for result in results if result.habit == habit]
        cells.append(f"{mean(r.is_marked for r in theirs):.1%} ({mean(r.by_checks_alone for r in theirs):.1%})")
    checks = mean(result.checks for result in results if result.habit == CAREFUL)
    return f"| {name} | {' | '.join(cells)} | {checks:.0f} |"


def main(runs: int = 500, first_seed: int = 10_000) -> None:
    print("The share that is marked after 200 answers, and in brackets by the hidden checks alone.\n")
    print(f"| Start | {' | '.join(HABITS)} | A careful person's checks |\n|---|{'--:|' * (len(HABITS) + 1)}")
    with tempfile.TemporaryDirectory() as folder:
        dataset = push(Path(folder, "home"), ROWS)
        for name, scenario in SCENARIOS.items():
            seeds = range(first_seed, first_seed + runs)
            print(line(name, [result for seed in seeds for result in simulate(dataset, scenario, seed)]), flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
