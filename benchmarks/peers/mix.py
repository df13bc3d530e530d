"""The mix as the peers take it: an image file for each picture, and a row that names it."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow.parquet as pq


def rows_with_files(file: str, count: int, folder: Path) -> Iterator[dict[str, str]]:
    folder.mkdir()
    rows = (row for batch in pq.ParquetFile(file).iter_batches(1000) for row in batch.to_pylist())
    written = set()
    for row in islice(rows, count):
        path = folder / Path(row["image"]["path"]).name
        if path not in written:
            written.add(path)
            path.write_bytes(row["image"]["bytes"])
        human, gpt = json.loads(row["conversations"])
        chosen, rejected = gpt["preference_values"]
        texts = {"prompt": human["value"], "chosen": chosen, "rejected": rejected}
        yield {"filepath": str(path), "origin": row["origin_pre_dataset"], **texts}
