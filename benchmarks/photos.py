"""python -m benchmarks.photos FOLDER OUT.parquet ROWS: a mix in which every row has its own full-size real photo."""

import sys
from pathlib import Path

from harness.inputs import mix_rows, write_mix

if __name__ == "__main__":
    folder, out, count = sys.argv[1:]
    photos = [path.read_bytes() for path in sorted(Path(folder).iterdir())]
    # Decoders ignore what follows an image's end, so a counter there makes each a different file.
    images = ({"bytes": photos[n % len(photos)] + str(n).encode(), "path": f"{n}.jpg"} for n in range(int(count)))
    write_mix(
        Path(out), (row | {"image": image} for row, image in zip(mix_rows(int(count), side=8), images, strict=True))
    )
