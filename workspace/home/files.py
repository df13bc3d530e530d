"""Writing files so that a crash leaves the old content or the new, never a part."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec
import xxhash


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` when the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        Path(partial).replace(path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(content)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def digest(*values: object) -> str:
    """A hash for noticing that inputs changed."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(values, order="deterministic"))


class Journal:
    """A mapping of text to text that is saved by appending, so that long work resumes where it was killed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, str] = {}
        if path.exists():
            with path.open("rb") as lines:
                for line in lines:
                    self.entries.update(_entries(line))

    def update(self, entries: Mapping[str, str]) -> None:
        if entries:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(entries))
            self.entries.update(entries)

    def replace(self, entries: dict[str, str]) -> None:
        write_atomically(self.path, msgspec.json.encode(entries))
        self.entries = entries


def _entries(line: bytes) -> dict[str, str]:
    try:
        return msgspec.json.decode(line, type=dict[str, str])
    except (msgspec.DecodeError, UnicodeDecodeError):
        return {}  # cut short by a crash, so that work is done again
