"""The home folder: where things lie in it, its format version and its secrets."""

import hmac
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs
from filelock import FileLock

from workspace.errors import InputError
from workspace.home.files import write_atomically
from workspace.home.own_files import TOP_FILES
from workspace.model import Progress

FORMAT_VERSION = 2
OWNER = "owner"

T = TypeVar("T")
HomePath = str | Path | None


class Credentials(msgspec.Struct):
    username: str
    password: str
    api_key: str


class Keys(msgspec.Struct):
    sessions: str
    image_urls: str
    pseudonyms: str


def new_password() -> str:
    """About 80 bits, from characters that survive being read aloud, double-clicked or typed after an option."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(16))


def read_format_version(text: str, what: Path) -> int:
    if not text.strip().isdecimal():
        raise InputError(f"{what} has a damaged format-version file. Restore a backup into a new WORKSPACE_HOME.")
    if int(text) > FORMAT_VERSION:
        raise InputError(
            f"{what} has format version {int(text)}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade the package. Nothing was changed."
        )
    return int(text)


class Home:
    """A home as it lies on disk. Commands get theirs from `commands.opening.open_home`, which also upgrades it."""

    def __init__(self, path: HomePath = None) -> None:
        default = os.environ.get("WORKSPACE_HOME") or platformdirs.user_data_path("annotation-workspace")
        self.path = Path(path or default).expanduser().resolve()
        self.version_file = self.path / "format-version"
        self.database = self.path / "argilla.db"
        self.datasets = self.path / "datasets"
        self.images = self.path / "images"
        self.caches = self.path / "caches"
        self.credentials_file = self.path / "credentials.json"
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Set WORKSPACE_HOME to a folder.")
        if not self.version_file.exists():
            self._start()

    @property
    def format_version(self) -> int:
        return read_format_version(self.version_file.read_text(errors="replace"), self.path)

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system releases if its holder is killed."""
        return FileLock(self.path / "locks" / f"{name}.lock")

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    def is_changing(self, dataset: str) -> bool:
        return self.is_locked(_lock_of(dataset))

    @contextmanager
    def changing(self, dataset: str, progress: Progress) -> Iterator[None]:
        """One command at a time changes a dataset's folder. Another waits its turn."""
        if self.is_changing(dataset):
            progress(f"Waiting for another command on {dataset}", 0, None)
        with self.lock(_lock_of(dataset)):
            yield

    @cached_property
    def credentials(self) -> Credentials:
        return self._secret(self.credentials_file, Credentials(OWNER, new_password(), secrets.token_urlsafe(48)))

    @cached_property
    def keys(self) -> Keys:
        return self._secret(self.path / "keys.json", Keys(*(secrets.token_hex(32) for _ in range(3))))

    def image_token(self, sha: str) -> str:
        """Image requests carry no login, so their URLs hold a part that only this home can work out."""
        return hmac.digest(self.keys.image_urls.encode(), sha.encode(), "sha256")[:16].hex()

    def pseudonym(self, kind: str, identity: str) -> str:
        return f"{kind}-{hmac.digest(self.keys.pseudonyms.encode(), identity.encode(), 'sha256')[:5].hex()}"

    def _start(self) -> None:
        taken = [name for name in TOP_FILES if (self.path / name).exists()]
        # Another command may have started this home meanwhile. It writes the version first.
        if taken and not self.version_file.exists():
            raise InputError(
                f"{self.path} is not a home, and has its own {taken[0]}, a name that a home needs. "
                "Set WORKSPACE_HOME to another folder."
            )
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(self.version_file, b"%d\n" % FORMAT_VERSION)

    def _secret(self, path: Path, fresh: T) -> T:
        with self.lock("secrets"):
            if not path.exists():
                write_atomically(path, msgspec.json.format(msgspec.json.encode(fresh)))
            return msgspec.json.decode(path.read_bytes(), type=type(fresh))


def _lock_of(dataset: str) -> str:
    return f"dataset-{dataset}"
