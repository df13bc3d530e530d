"""python -m benchmarks.comparing VISIT_BENCH_FOLDER: the benchmark, and battles between its public predictions."""

import sys
import tempfile
from pathlib import Path

from benchmarks.measure import command, seconds, show
from workspace import api


def main(data: Path, home: Path) -> None:
    table, files = data / "single_image_full_dataset.csv", sorted((data / "predictions").iterdir())
    show("push", command(home, "push", "visit-bench", table, "--images", data / "images", "--no-vectors"))
    run = command(home, "compare", "visit-bench", *files)
    elapsed = seconds(lambda: api.compare("visit-bench", *files, name="again", home=home))
    battles = api.status("again", home=home)[0].records
    show(f"compare, {battles} battles", f"{run}; from Python {elapsed:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(folder))
