"""Whether a download fits on the disk."""

from pathlib import Path

from workspace.model import Progress
from workspace.sources.source import Source


def check_room(source: Source, limit: int | None, home: Path, progress: Progress) -> None:
    """Say what reading a source will download and store, and refuse if there is no room for it."""
