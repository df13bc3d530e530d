"""`report`: how the rows went from read to kept, and how far to trust the result."""

from pathlib import Path

from workspace.commands.opening import open_fates, open_home
from workspace.errors import InputError
from workspace.home import Home, HomePath
from workspace.home.files import write_atomically
from workspace.home.own_files import is_reserved
from workspace.model import Json, Progress, silent
from workspace.reports.figures import figures
from workspace.reports.page import MARKER, render_page


def report(name: str, page: str | Path | None = None, *, home: HomePath = None, progress: Progress = silent) -> Json:
    """A dataset's figures. With `page`, also write them as HTML."""
    path = Path(page).expanduser().resolve() if page else None
    if path:
        _refuse_to_clobber(path, open_home(home, progress))
    fates, store = open_fates(name, home, progress)
    fates.refuse_if_incomplete()
    found = figures(fates, store)
    if path:
        write_atomically(path, render_page(fates, found).encode())
        path.chmod(0o644)
    return found


def _refuse_to_clobber(path: Path, home: Home) -> None:
    if is_reserved(path, home.path):
        raise InputError(f"{path} is a part of the home. Choose another file with --out.")
    if path.exists() and (path.is_dir() or MARKER.encode() not in path.read_bytes()):
        raise InputError(f"{path} exists and is not an earlier report. Choose another file with --out.")
