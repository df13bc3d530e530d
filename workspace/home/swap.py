"""Putting a restored backup in the place of a home's own files, in steps that a later command can finish."""

import shutil
from pathlib import Path

from workspace.home import Home, own_files
from workspace.home.files import PARTIAL, remove_files

# The backup is unpacked and checked under the first name. Renaming it to the second is what commits the restore.
UNPACKING = f".restoring{PARTIAL}"
READY = f".restored{PARTIAL}"


def swap_in(home: Home) -> None:
    (home.path / UNPACKING).rename(home.path / READY)
    finish_swap(home)


def finish_swap(home: Home) -> None:
    ready = home.path / READY
    if not ready.exists():
        return
    with home.lock("swap"):
        version = ready / home.version_file.name
        # It moves once the old files are gone, and so says whether the files in the home are old or new.
        if version.exists():
            remove_files(own_files.everything_in(home.path), home.path)
            version.replace(home.version_file)
        _move_into(ready, home.path)
        shutil.rmtree(ready, ignore_errors=True)


def _move_into(source: Path, target: Path) -> None:
    """Whatever is still in the way is the user's own, and stays."""
    for path in sorted(source.glob("*")):
        if not (target / path.name).exists():
            shutil.move(path, target / path.name)
        elif path.is_dir():
            _move_into(path, target / path.name)
