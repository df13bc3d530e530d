"""python -m benchmarks.ten_times MIX.parquet FOLDER: the mix's texts as plain pairs, and ten times as many."""

import json
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.measure import CROWD_SECONDS, TEAM, command, crowd, peak_megabytes, show, team
from benchmarks.pages import measure_pages
from harness import servers

PAIRS = pa.schema(dict.fromkeys(("prompt", "chosen", "rejected", "origin"), pa.string()))


def write_pairs(mix: Path, path: Path, times: int) -> None:
    """In each round a row takes its prompt from another, so that no two are copies."""
    with pq.ParquetWriter(path, PAIRS) as writer:
        for turn in range(times):
            for batch in pq.ParquetFile(mix).iter_batches(5000, columns=["conversations", "origin_pre_dataset"]):
                dialogues = [json.loads(cell) for cell in batch["conversations"].to_pylist()]
                prompts = [human["value"].replace("<image>", "").strip() for human, _ in dialogues]
                chosen, rejected = zip(*(gpt["preference_values"] for _, gpt in dialogues), strict=True)
                origins = [f"origin-{len(origin)}" for origin in batch["origin_pre_dataset"].to_pylist()]
                writer.write_table(pa.table([prompts[turn:] + prompts[:turn], chosen, rejected, origins], PAIRS))


def serve(home: Path, file: Path) -> None:
    answers = next(pq.ParquetFile(file).iter_batches(50))["chosen"].to_pylist()
    with servers.ours(home) as server:
        people = team(server, home, "pairs")
        measure_pages(people[0], [word for answer in answers for word in answer.split() if word.isalpha()])
        show(f"{TEAM} annotators, submit", crowd(people, CROWD_SECONDS, checks_in=True))
        show("server's peak memory", f"{peak_megabytes(server.process.pid):.0f} MB")


def main(mix: Path, folder: Path) -> None:
    for times in (1, 10):
        file, home = folder / "pairs.parquet", folder / "home"
        write_pairs(mix, file, times)
        rows = f"{pq.read_metadata(file).num_rows:,} rows"
        show(f"{rows}: push", command(home, "push", "pairs", file, "--no-vectors"))
        size = sum(path.stat().st_size for path in home.rglob("*"))
        show(f"{rows}: the home; the source", f"{size / 1e9:.1f}; {file.stat().st_size / 1e9:.1f} GB")
        show(f"{rows}: export", command(home, "export", "pairs", folder / "out"))
        show(f"{rows}: report", command(home, "report", "pairs", "--json"))
        show(f"{rows}: audit", command(home, "audit", "pairs", "--size", 100))
        serve(home, file)
        show(f"{rows}: the first report after answers, which fits the risk", command(home, "report", "pairs", "--json"))
        selecting = "export", "pairs", folder / "out", "--overwrite", "--keep", 0.7, "--test-size", 0.02
        show(f"{rows}: export with --keep and --test-size", command(home, *selecting))
        for made in (home, folder / "out"):
            shutil.rmtree(made)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
