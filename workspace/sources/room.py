"""Whether a download fits on the disk."""

import shutil
from pathlib import Path

from workspace.errors import WorkspaceError
from workspace.model import Progress
from workspace.sources.source import Source

LARGE_BYTES = 100_000_000


def check_room(source: Source, limit: int | None, home: Path, progress: Progress) -> None:
    """Say what reading a source will download and store, and refuse if there is no room for it."""
    download = source.download(limit) if source.download else None
    if download is None or not download.size:
        return
    # The Hub's cache keeps the files, and the home keeps their rows and images, which take about as much again.
    size, cache, store = download.size, _existing(download.cache), _existing(home)
    needs = {cache: 2 * size} if cache.stat().st_dev == store.stat().st_dev else {cache: size, store: size}
    amount = f"{'' if download.is_whole else 'at least '}{_in_units(size)}"
    for place, needed in needs.items():
        if (free := shutil.disk_usage(place).free) < needed:
            raise WorkspaceError(
                f"{source.label} is a download of {amount} and needs about {_in_units(needed)} on the disk of "
                f"{place}, which has {_in_units(free)} free. Make room, set HF_HOME or WORKSPACE_HOME to a folder on "
                "another disk, or take a part with --limit."
            )
    if size >= LARGE_BYTES:
        progress(f"Downloading {amount} of {source.label}, which takes about {_in_units(2 * size)} of disk", 0, None)


def _existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def _in_units(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
