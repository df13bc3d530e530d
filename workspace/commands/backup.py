"""`backup`: a whole home in one zip file."""

import shutil
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from workspace.commands.opening import open_home
from workspace.embedded.connection import create_if_missing
from workspace.embedded.database import scalar
from workspace.errors import InputError
from workspace.home import Home, HomePath, own_files
from workspace.home.dataset import Dataset
from workspace.home.files import PARTIAL, replacing
from workspace.model import Progress, silent

REQUIRED_FILES = ("format-version", "argilla.db", "credentials.json", "keys.json")


@dataclass(frozen=True)
class Contents:
    datasets: list[str]
    answers: int
    # After a restore: sentences on the accounts that differ from the backup's.
    notes: list[str] = field(default_factory=list, compare=False)


def backup(
    file: str | Path, *, overwrite: bool = False, home: HomePath = None, progress: Progress = silent
) -> Contents:
    """Save the home, with its secrets, as it is at one moment. People can go on answering meanwhile."""
    opened, target = open_home(home, progress), Path(file).expanduser().resolve()
    _refuse_to_clobber(target, opened, overwrite)
    create_if_missing(opened)
    with ExitStack() as stack:
        scratch = stack.enter_context(_scratch_folder(opened, target))
        datasets = Dataset.all(opened)
        for dataset in datasets:  # a push would change files that the snapshot of the database has to match
            stack.enter_context(opened.changing(dataset.name, progress))
        output = stack.enter_context(replacing(target, partial=_partial(target)))
        archive = stack.enter_context(zipfile.ZipFile(output, "w", strict_timestamps=False))
        files, answers = _files(opened, datasets), 0
        for done, path in enumerate(files, 1):
            stored = _snapshot(path, scratch / "snapshot.db") if path.suffix == ".db" else path
            if path == opened.database:
                answers = count_answers(stored)
            archive.write(stored, path.relative_to(opened.path).as_posix())
            progress("Saving", done, len(files))
    return Contents([dataset.name for dataset in datasets], answers)


def count_answers(database: Path) -> int:
    with closing(sqlite3.connect(database)) as db:
        return scalar(db, "SELECT count(*) FROM responses")


def _refuse_to_clobber(target: Path, home: Home, overwrite: bool) -> None:
    if own_files.is_reserved(target, home.path):
        raise InputError(f"{target} is a part of the home. Choose a file outside it, best on another disk.")
    if not target.exists():
        return
    if not _is_backup(target):
        raise InputError(f"{target} exists and is not a backup, so it is never replaced. Choose a new file name.")
    if not overwrite:
        raise InputError(f"{target} is an earlier backup. Choose a new file name, or pass --overwrite.")


def _is_backup(path: Path) -> bool:
    """An empty file counts, since scripts make one to reserve a name."""
    if not path.is_file() or not zipfile.is_zipfile(path):
        return path.is_file() and not path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return set(REQUIRED_FILES) <= set(archive.namelist())


def _partial(target: Path) -> Path:
    return target.with_name(f".{target.name}{PARTIAL}")


@contextmanager
def _scratch_folder(home: Home, target: Path) -> Iterator[Path]:
    """It notes where the backup is being written, so that the next one can remove what a killed one left."""
    scratch = home.path / f".backup{PARTIAL}"
    note = scratch / "target"
    with home.lock("backup"):
        if note.exists() and (earlier := note.read_text(encoding="utf-8")):
            _partial(Path(earlier)).unlink(missing_ok=True)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(mode=0o700)
        try:
            note.write_text(str(target), encoding="utf-8")
            yield scratch
        finally:
            shutil.rmtree(scratch)


def _files(home: Home, datasets: list[Dataset]) -> list[Path]:
    files = [home.version_file, *own_files.matching(home.path, own_files.SHARED_FILES)]
    files += [file for dataset in datasets for file in dataset.files()]
    return [file for file in files if not file.name.endswith((PARTIAL, "-wal", "-shm", "-journal"))]


def _snapshot(database: Path, copy: Path) -> Path:
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(database, timeout=120)) as source, closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA synchronous = OFF")
        source.backup(target)  # in one read transaction, which holds no writer up
    return copy
