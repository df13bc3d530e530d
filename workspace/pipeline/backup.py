"""A whole home in one zip file, and back."""

import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from workspace.embedded.database import create_if_missing, scalar
from workspace.errors import InputError, counted
from workspace.home import CONTENTS, Home, check_format_version
from workspace.home.dataset import Dataset
from workspace.home.files import remove, replacing
from workspace.model import Progress, silent
from workspace.pipeline.work import HomePath, exclusively


@dataclass(frozen=True)
class Contents:
    datasets: list[str]
    answers: int


def backup(
    file: str | Path, *, overwrite: bool = False, home: HomePath = None, progress: Progress = silent
) -> Contents:
    """Save the home, with its secrets, as it is at one moment. People can go on answering meanwhile."""
    opened, target = Home(home), Path(file).expanduser().resolve()
    if target.is_dir() or (target.exists() and not overwrite):
        raise InputError(f"{target} exists. Choose a new file name, or pass --overwrite to replace a file.")
    create_if_missing(opened)
    with ExitStack() as stack:
        names = [dataset.name for dataset in Dataset.all(opened)]
        for name in names:  # a push would change files that the snapshot of the database has to match
            stack.enter_context(exclusively(opened, name, progress))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=opened.path, prefix=".backup-")))
        archive = stack.enter_context(
            zipfile.ZipFile(stack.enter_context(replacing(target)), "w", strict_timestamps=False)
        )
        files, answers = list(_files(opened, names)), 0
        for done, path in enumerate(files, 1):
            stored = _snapshot(path, scratch / "snapshot.db") if path.suffix == ".db" else path
            answers = _answers(stored) if path == opened.database else answers
            archive.write(stored, path.relative_to(opened.path).as_posix())
            progress("Saving", done, len(files))
    return Contents(names, answers)


def restore(
    file: str | Path,
    *,
    overwrite: bool = False,
    destroy_answers: bool = False,
    home: HomePath = None,
    progress: Progress = silent,
) -> Contents:
    """Replace the home's contents with a backup, once all of it has been unpacked and checked."""
    opened, source = Home(home), Path(file).expanduser()
    with ExitStack() as stack:
        try:
            stack.enter_context(opened.lock("serve").acquire(blocking=False))
        except TimeoutError:
            raise InputError(f"A server is running on {opened.path}. Stop it, then restore.") from None
        present = [dataset.name for dataset in Dataset.all(opened)]
        for name in present:
            stack.enter_context(exclusively(opened, name, progress))
        staging = opened.path / ".restoring"
        remove(staging)
        stack.callback(remove, staging)
        _unpack(source, staging, progress)
        lost = _answers_missing_from(staging / "argilla.db", opened.database)
        if lost and not destroy_answers:
            raise InputError(
                f"{opened.path} has {counted(lost, 'answer')} that the backup lacks, which restoring would destroy. "
                "Restore into a new WORKSPACE_HOME, or pass --destroy-answers."
            )
        if (gone := [n for n in present if not (staging / "datasets" / n).exists()]) and not (
            overwrite or destroy_answers
        ):
            raise InputError(
                f"Restoring would remove {', '.join(gone)}. Restore into a new WORKSPACE_HOME, or pass --overwrite."
            )
        for name in ("datasets", "images", "caches"):
            (staging / name).mkdir(exist_ok=True)
        staging.rename(opened.restored)
        opened.adopt_restored()
    return Contents([dataset.name for dataset in Dataset.all(opened)], _answers(opened.database))


def _files(home: Home, datasets: list[str]) -> Iterator[Path]:
    for name in CONTENTS:
        for root in [home.datasets / dataset for dataset in datasets] if name == "datasets" else [home.path / name]:
            for path in [root] if root.is_file() else root.rglob("*"):
                if not path.name.endswith((".partial", "-wal", "-shm")) and path.is_file():
                    yield path


def _snapshot(database: Path, copy: Path) -> Path:
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(database, timeout=120)) as source, closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA synchronous = OFF")
        source.backup(target)  # in one read transaction, which holds no writer up
    return copy


def _unpack(source: Path, folder: Path, progress: Progress) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            check_format_version(archive.read("format-version").decode(errors="replace"), source)
            for required in ("argilla.db", "credentials.json", "keys.json"):
                archive.getinfo(required)
            members = archive.infolist()
            for done, member in enumerate(members, 1):
                Path(archive.extract(member, folder)).chmod(0o700 if member.is_dir() else 0o600)  # checks its CRC
                progress("Unpacking", done, len(members))
        with closing(sqlite3.connect(folder / "argilla.db")) as db:
            if (verdict := scalar(db, "PRAGMA quick_check")) != "ok":
                raise sqlite3.DatabaseError(verdict)
    except FileNotFoundError:
        raise InputError(f"{source} does not exist. Give a file that `workspace backup` wrote.") from None
    except (
        zipfile.BadZipFile,
        KeyError,
        EOFError,
        zlib.error,
        IsADirectoryError,
        NotImplementedError,
        sqlite3.DatabaseError,
    ) as error:
        raise InputError(
            f"{source} is damaged or is not a backup ({error}). Nothing was changed. Use another copy."
        ) from error


def _answers(database: Path) -> int:
    with closing(sqlite3.connect(database)) as db:
        return scalar(db, "SELECT count(*) FROM responses")


def _answers_missing_from(saved: Path, current: Path) -> int:
    if not current.exists():
        return 0
    with closing(sqlite3.connect(current)) as db:
        db.execute("ATTACH ? AS saved", [str(saved)])
        columns = 'SELECT id, status, "values" FROM'
        return scalar(db, f"SELECT count(*) FROM ({columns} main.responses EXCEPT {columns} saved.responses)")
