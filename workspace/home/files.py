"""Writing files so that a crash leaves the old content or the new, and removing only what is named."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec
import xxhash

# Ends the name of whatever we have not finished writing, so that leftovers can be told from anyone else's files.
PARTIAL = ".workspace-partial"


@contextmanager
def replacing(path: Path, durable: bool = True, partial: Path | None = None) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` when the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial or path.with_name(f".{secrets.token_hex(8)}{PARTIAL}")
    try:
        with open(partial, "wb", opener=_private) as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(content)


def remove_files(files: Iterable[Path], within: Path) -> None:
    """Remove these files, and the folders below `within` that this leaves empty."""
    folders: set[Path] = set()
    for file in list(files):
        file.unlink(missing_ok=True)
        folders.add(file.parent)
    emptied = {above for folder in folders for above in (folder, *folder.parents) if within in above.parents}
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):  # it holds something else
            folder.rmdir()


def digest(*values: object) -> str:
    """A hash for noticing that inputs changed."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(values, order="deterministic"))


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
