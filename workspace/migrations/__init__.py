"""Upgrading a home to the present format. Nothing outside this package knows an earlier one."""

from workspace.errors import InputError
from workspace.home import FORMAT_VERSION, Home
from workspace.home.files import PARTIAL, write_atomically
from workspace.model import Progress


def upgrade(home: Home, progress: Progress) -> None:
    """Upgrade a home if it needs it. Each step can be killed, and the next command carries on."""
    underway = home.path / f".upgrading{PARTIAL}"
    if home.format_version == FORMAT_VERSION and not underway.exists():
        return
    from workspace.migrations import format_1

    with home.lock("upgrade"):
        if home.format_version == FORMAT_VERSION and not underway.exists():
            return  # another command did it meanwhile
        _refuse_while_in_use(home)
        progress(f"Upgrading {home.path} to format {FORMAT_VERSION}", 0, None)
        # The new version comes first, so that the old release refuses a home that is half upgraded.
        write_atomically(underway, b"")
        write_atomically(home.version_file, b"%d\n" % FORMAT_VERSION)
        format_1.upgrade(home, progress)
        underway.unlink()


def _refuse_while_in_use(home: Home) -> None:
    locks = ["serve", *(path.stem for path in home.path.glob("locks/dataset-*.lock"))]
    if any(map(home.is_locked, locks)):
        raise InputError(
            f"{home.path} has to be upgraded to format {FORMAT_VERSION}, and an earlier release is still using it. "
            "Stop its server or let its command finish, then run this again. Nothing was changed."
        )
