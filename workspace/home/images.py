"""Original images by content hash, with what decoding each one showed."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from workspace.errors import WorkspaceError
from workspace.home import Home
from workspace.home.cache import Cache
from workspace.model import ImageFacts

_decode_facts = msgspec.msgpack.Decoder(ImageFacts).decode


def image_path(home: Home, sha: str) -> Path:
    return home.images.joinpath(sha[:2], sha)


def write_images(folder: Path, contents: Mapping[str, bytes]) -> None:
    """In place, which halves the time. A name has only one content, and counts once `Images` has its facts."""
    for sha, content in contents.items():
        with suppress(FileExistsError):
            os.mkdir(f"{folder}/{sha[:2]}")  # noqa: PTH102
        descriptor = os.open(f"{folder}/{sha[:2]}/{sha}", os.O_WRONLY | os.O_CREAT, 0o600)
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            if os.fstat(descriptor).st_size > len(content):
                file.truncate()


class Images:
    """The images of all datasets in a home."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self._folder = str(home.images)
        self._facts = Cache(home.images / "facts.db")
        self._fingerprints = Cache(home.images / "fingerprints.db")

    def close(self) -> None:
        self._facts.close()
        self._fingerprints.close()

    def path(self, sha: str) -> Path:
        return image_path(self.home, sha)

    def facts(self, shas: Iterable[str]) -> dict[str, ImageFacts]:
        return {sha: _decode_facts(value) for sha, value in self._facts.get(shas).items()}

    def fingerprints(self, shas: Iterable[str]) -> dict[str, bytes]:
        return self._fingerprints.get(shas)

    def intact(self, shas: Iterable[str]) -> set[str]:
        """Those that are stored whole. Image files are not synced one by one, so a power cut can leave one short."""
        return {sha for sha, facts in self.facts(shas).items() if self._size(sha) == facts.size}

    def sound(self, shas: Iterable[str]) -> set[str]:
        """Those that could be decoded."""
        return {sha for sha, facts in self.facts(shas).items() if not facts.problem}

    def whole(self, shas: Iterable[str]) -> set[str]:
        """Those that could be decoded, and are still stored as they were then."""
        return self.intact(self.sound(shas))

    def describe(self, inspected: Mapping[str, tuple[ImageFacts, bytes]]) -> None:
        """Store each image's facts and fingerprint."""
        self._fingerprints.put({sha: fingerprint for sha, (_, fingerprint) in inspected.items() if fingerprint})
        self._facts.put({sha: msgspec.msgpack.encode(facts) for sha, (facts, _) in inspected.items()})

    def read_ahead(self, shas: Iterable[str]) -> None:
        """Have the system fetch these from the disk together, which is far quicker than one `read` after another."""
        for sha in shas if hasattr(os, "posix_fadvise") else ():
            with suppress(FileNotFoundError):
                descriptor = os.open(self._name(sha), os.O_RDONLY)
                os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_WILLNEED)
                os.close(descriptor)

    def read(self, sha: str, size: int) -> bytes:
        try:
            with open(self._name(sha), "rb", buffering=0) as file:  # noqa: PTH123
                content = file.read(size + 1)
        except FileNotFoundError:
            content = b""
        if len(content) != size:
            raise WorkspaceError(f"{self.path(sha)} was lost or cut short. Push its source again to repair it.")
        return content

    def discard(self, shas: Collection[str]) -> None:
        self._facts.discard(shas)
        self._fingerprints.discard(shas)
        for sha in shas:
            self.path(sha).unlink(missing_ok=True)

    def _name(self, sha: str) -> str:
        """The path as text. Making a `Path` takes longer than reading a small image does."""
        return f"{self._folder}/{sha[:2]}/{sha}"

    def _size(self, sha: str) -> int | None:
        try:
            return os.stat(self._name(sha)).st_size  # noqa: PTH116
        except FileNotFoundError:
            return None
