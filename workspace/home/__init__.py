"""The home folder: its layout, format version and secrets."""

import hmac
import os
import secrets
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs
from filelock import FileLock

from workspace.errors import InputError
from workspace.home.files import remove, write_atomically

FORMAT_VERSION = 1
OWNER = "owner"
CONTENTS = ("format-version", "credentials.json", "keys.json", "argilla.db", "datasets", "images", "caches")

T = TypeVar("T")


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


def check_format_version(text: str, what: Path) -> None:
    if not text.strip().isdecimal():
        raise InputError(f"{what} has a damaged format-version file. Restore a backup into a new WORKSPACE_HOME.")
    if int(text) > FORMAT_VERSION:
        raise InputError(
            f"{what} has format version {int(text)}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade the package. Nothing was changed."
        )


class Home:
    def __init__(self, path: str | Path | None = None) -> None:
        default = os.environ.get("WORKSPACE_HOME") or platformdirs.user_data_path("annotation-workspace")
        self.path = Path(path or default).expanduser().resolve()
        self.database = self.path / "argilla.db"
        self.datasets = self.path / "datasets"
        self.images = self.path / "images"
        self.caches = self.path / "caches"
        self.credentials_file = self.path / "credentials.json"
        self.restored = self.path / "restored"
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Set WORKSPACE_HOME to a folder.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.adopt_restored()
        version = self.path / "format-version"
        if not version.exists():
            write_atomically(version, b"%d\n" % FORMAT_VERSION)
        check_format_version(version.read_text(), self.path)

    def lock(self, name: str) -> FileLock:
        """A lock between processes, which the system releases if its holder is killed."""
        return FileLock(self.path / "locks" / f"{name}.lock")

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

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

    def adopt_restored(self) -> None:
        """Move a checked backup into place. If that is interrupted, the next command carries on from here."""
        if not self.restored.exists():
            return
        with self.lock("adopt"):
            for name in CONTENTS:
                if (self.restored / name).exists():
                    for suffix in ("-wal", "-shm", ""):
                        remove(self.path / f"{name}{suffix}")
                    (self.restored / name).rename(self.path / name)
            remove(self.restored)

    def _secret(self, path: Path, fresh: T) -> T:
        with self.lock("secrets"):
            if not path.exists():
                write_atomically(path, msgspec.json.format(msgspec.json.encode(fresh)))
            return msgspec.json.decode(path.read_bytes(), type=type(fresh))
