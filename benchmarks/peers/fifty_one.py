"""FiftyOne: load the mix, and export it with its images. `mongod` must be on PATH."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from mix import rows_with_files

PORT = "27099"


def main(file: str, count: int, folder: Path) -> dict[str, float]:
    os.environ["FIFTYONE_DATABASE_URI"] = f"mongodb://127.0.0.1:{PORT}"
    import fiftyone as fo

    fo.config.show_progress_bars = False
    dataset, began = fo.Dataset("mix"), time.perf_counter()
    dataset.add_samples(fo.Sample(**row) for row in rows_with_files(file, count, folder / "images"))
    loaded = time.perf_counter()
    dataset.export(str(folder / "out"), fo.types.FiftyOneDataset)
    return {"load": loaded - began, "export": time.perf_counter() - loaded}


if __name__ == "__main__":
    server = ["mongod", "--bind_ip", "127.0.0.1", "--port", PORT, "--nounixsocket", "--dbpath", sys.argv[3]]
    with subprocess.Popen(server, stdout=subprocess.DEVNULL) as mongod:
        try:
            print(json.dumps(main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))))
        finally:
            mongod.terminate()
