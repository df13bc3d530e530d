"""Which files in a home are ours.

A home can be a folder that also holds the user's own work, even under `datasets/` and `images/`. So no folder of it is
ever removed whole: whatever deletes, saves or replaces goes by these names.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workspace.home.files import PARTIAL

_HEX = "[0-9a-f]"
PART_NAME = f"{'[0-9]' * 12}.parquet"
PARTS_FOLDER = _HEX * 16
FOUND_PICTURES = "pictures.json"
DATASET_DATABASE = "votes-and-signals.db"
LATEST_FIGURES = "latest-figures.json"


def _database(name: str) -> list[str]:
    return [name + suffix for suffix in ("", "-wal", "-shm", "-journal")]


TOP_FILES = ["credentials.json", "keys.json", *_database("argilla.db")]
SHARED_FILES = [
    *TOP_FILES,
    *_database("images/facts.db"),
    *_database("images/fingerprints.db"),
    f"images/{_HEX * 2}/{_HEX * 64}",
    f"images/{_HEX * 2}/.*{PARTIAL}",
    *_database("caches/vectors.db"),
    *_database("caches/replies.db"),
]
PARTS_FILES = [PART_NAME, FOUND_PICTURES, f".*{PARTIAL}"]
# The manifest comes first: without it, what is left of a dataset is only leftovers.
DATASET_FILES = [
    "manifest.json",
    *_database(DATASET_DATABASE),
    LATEST_FIGURES,
    f".*{PARTIAL}",
    *(f"{kind}/{PARTS_FOLDER}/{name}" for kind in ("rows", "items") for name in PARTS_FILES),
]


def matching(folder: Path, patterns: Iterable[str]) -> Iterator[Path]:
    for pattern in patterns:
        yield from folder.glob(pattern)


def everything_in(home: Path) -> list[Path]:
    """All of our files in a home, but its version and its locks."""
    files: list[Path] = []
    for folder in sorted(home.glob("datasets/*")):
        # A manifest.json with no database beside it is someone else's.
        is_dataset = (folder / DATASET_DATABASE).exists()
        files += matching(folder, DATASET_FILES if is_dataset else DATASET_FILES[1:])
    return files + list(matching(home, SHARED_FILES))


def is_reserved(path: Path, home: Path) -> bool:
    """Whether the home uses, or could come to use, this path."""
    if not path.is_relative_to(home):
        return False
    top = path.relative_to(home).parts[:1]
    return not top or top[0] in ("format-version", *TOP_FILES, "datasets", "images", "caches", "locks")
