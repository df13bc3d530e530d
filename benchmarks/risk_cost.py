"""python -m benchmarks.risk_cost HOME NAME: what fitting the risk costs, on pairs that were pushed to that home."""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from harness.plain_pairs import fates_with, vote
from workspace.commands.opening import open_dataset
from workspace.judging import preference
from workspace.judging.selection import Pool, Selection
from workspace.model import silent

ANSWERS = 2000


@contextmanager
def timed(work: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {work} | {time.perf_counter() - wall:.1f} s | {time.process_time() - processor:.1f} s | {peak:.0f} MB |")


def main(home: str, name: str) -> None:
    dataset, rng = open_dataset(name, home, silent), np.random.default_rng(0)
    print(f"| {len(dataset.items):,} items | wall | CPU | peak so far |")
    with timed("the preference model, once for each version of the rows"):
        preference.fit(dataset, silent)
    read = rng.permutation(len(dataset.items))[:ANSWERS].tolist()
    cast = [vote(dataset, position, "person", "rejected" if rng.random() < 0.2 else "chosen") for position in read]
    for votes in ([], cast):
        fates = fates_with(dataset, votes)
        with timed(f"the risk, with {len(votes):,} answers"):
            assert len(fates.risks)
    with timed("selecting 70%"):
        pool = Pool(fates)
        Selection(pool).kept(pool.rows_for(0.7))


if __name__ == "__main__":
    main(*sys.argv[1:])
