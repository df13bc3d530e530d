"""An export's folder: it appears whole or not at all, and replaces nothing but an earlier export."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workspace.errors import InputError
from workspace.formats.own_files import FILE_LIST, exported, file_list
from workspace.home import Home
from workspace.home.files import PARTIAL, digest, remove_files
from workspace.home.own_files import is_reserved


def refuse_to_clobber(out: Path, home: Home, overwrite: bool) -> None:
    if is_reserved(out, home.path):
        raise InputError(f"{out} is a part of the home. Choose a folder outside it.")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    own = _own_files(out)
    if not own:
        raise InputError(f"{out} exists and is not an earlier export, so it is never replaced. Choose a new folder.")
    if others := sorted({_outermost(name, own) for name in _contents(out) if name not in own}):
        raise InputError(
            f"Beside an earlier export, {out} holds {', '.join(others[:5])}{' and more' if others[5:] else ''}, which "
            "no export wrote and is never replaced. Move that away, or choose a new folder."
        )
    if not overwrite:
        raise InputError(f"{out} holds an earlier export. Choose a new folder, or pass --overwrite.")


@contextmanager
def appearing_whole(out: Path, home: Home, overwrite: bool) -> Iterator[Path]:
    """A folder to write in, which takes the place of `out` when the block succeeds."""
    staging, replaced = (out.with_name(f".{out.name}.{stage}{PARTIAL}") for stage in ("new", "old"))
    with home.lock(f"export-{digest(str(out))}"):
        try:
            shutil.rmtree(staging, ignore_errors=True)
            _remove_export(replaced)
            staging.mkdir(parents=True)
            yield staging
            (staging / FILE_LIST).write_bytes(file_list(_contents(staging)))
            refuse_to_clobber(out, home, overwrite)
            if out.exists():
                out.rename(replaced)
            staging.rename(out)
            _remove_export(replaced)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _contents(folder: Path) -> list[str]:
    """The files, links and empty folders in a folder, by their paths in it."""
    contents = []
    for parent, folders, files in os.walk(folder):
        inner = Path(parent).relative_to(folder)
        links = [name for name in folders if Path(parent, name).is_symlink()]
        prefix = f"{inner.as_posix()}/" if inner.parts else ""
        contents += [prefix + name for name in (*files, *links)]
        if inner.parts and not folders and not files:
            contents.append(inner.as_posix())
    return contents


def _own_files(folder: Path) -> set[str]:
    contents = set(_contents(folder))
    return exported(contents, folder.joinpath) | (contents & {FILE_LIST})


def _outermost(name: str, own: set[str]) -> str:
    """A foreign file's folder, if the export has nothing in that."""
    top = name.partition("/")[0]
    return name if any(file.startswith(f"{top}/") for file in own) else top


def _remove_export(folder: Path) -> None:
    """What tells its files from others goes last, so that this can be killed and run again."""
    if not folder.exists():
        return
    own = _own_files(folder)
    last = [name for name in ("README.md", FILE_LIST) if name in own]
    remove_files((folder / name for name in [*own.difference(last), *last]), folder.parent)
    if folder.exists() and not any(folder.iterdir()):
        folder.rmdir()
