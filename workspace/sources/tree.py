"""A folder or a Hub repository as a list of files, so that both are read by the same code."""

import os
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

# What marks a folder as a home, an export or a Python environment. Inside a source, its files are not the source's.
NOT_DATA = ("argilla.db", ".export-files.json", "dropped/train-00000.parquet", "pyvenv.cfg")


@dataclass
class Tree:
    """Files by their paths from the root, with `/` between the parts."""

    name: str
    files: Collection[str]
    # Where a file is on this machine, downloading it if need be.
    fetch: Callable[[str], Path]


def folder_tree(root: Path) -> Tree:
    files: set[str] = set()
    visited: set[Path] = set()
    for place, folders, names in os.walk(root, followlinks=True):
        here = Path(place)
        if here.resolve() in visited:  # a link can lead in a circle
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if _may_hold_data(here / name))
        prefix = "".join(f"{part}/" for part in here.relative_to(root).parts)
        files.update(prefix + name for name in names)
    return Tree(str(root), files, root.joinpath)


def _may_hold_data(folder: Path) -> bool:
    if folder.name.startswith(".") or not os.access(folder, os.X_OK):
        return False
    return not any((folder / marker).exists() for marker in NOT_DATA)
