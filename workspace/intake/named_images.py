"""Looking for the images that one source's rows only name, and noticing when their files are replaced."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from workspace import limits
from workspace.home.dataset import Dataset
from workspace.home.files import write_atomically
from workspace.home.images import Images
from workspace.home.manifest import StoredSource
from workspace.home.own_files import FOUND_PICTURES
from workspace.intake.images import store_images
from workspace.model import Progress
from workspace.model.basics import counting
from workspace.sources.image_names import ImageFolder, MissingImageError, NamesakeError, beside, is_url
from workspace.workers import Workers, threads

if TYPE_CHECKING:
    from workspace.sources.download import Downloader

CONCURRENT_FETCHES = 8
# In place of a stamp, for an image that was found without a note of where.
UNTRACED = "untraced"


class FoundImage(msgspec.Struct, array_like=True, frozen=True):
    """What a name was last found to stand for. It is all empty for a missing image."""

    sha: str = ""
    # The file, and its size and time then. A download has neither.
    path: str = ""
    stamp: str = ""


FoundImages = dict[str, FoundImage]


def read_found(dataset: Dataset, source: StoredSource) -> FoundImages:
    path = dataset.items_folder(source) / FOUND_PICTURES
    return msgspec.json.decode(path.read_bytes(), type=FoundImages) if path.exists() else {}


def write_found(dataset: Dataset, source: StoredSource, found: FoundImages) -> None:
    if found:
        write_atomically(dataset.items_folder(source) / FOUND_PICTURES, msgspec.json.encode(found))


@dataclass(frozen=True)
class Places:
    """Where one source's images may be."""

    # From --images. With it, nothing is downloaded or taken from beside the source.
    folder: Path | None = None
    beside: Path | None = None
    # The folder is only for images that are not whole yet: it may have been meant for another source.
    only_gaps: bool = False


@dataclass
class ImageSearch:
    """The searches of one push."""

    images: Images
    allow_private_urls: bool
    workers: Workers
    progress: Progress
    # Why images were not found, with how many each.
    failures: Counter[str] = field(default_factory=Counter)

    def run(self, known: FoundImages, places: Places) -> FoundImages:
        """Look again for each name, and keep the images. One that is no longer there stays as it was found."""
        whole = self.images.whole({image.sha for image in known.values()})
        search = _Search(known, whole, places, self._download)
        due = [name for name in known if not search.is_settled(name)]
        found = dict(known)

        def contents() -> Iterator[dict[str, bytes]]:
            with threads(CONCURRENT_FETCHES) as fetchers:
                results = fetchers.map(search.fetch, ((name, name) for name in due))
                for name, (image, content) in counting(self.progress, "Finding images", results, len(due)):
                    found[name] = image
                    if isinstance(content, bytes):
                        yield {image.sha: content}
                    elif image.sha not in whole:
                        self.failures[content] += 1

        if due:
            store_images(self.images, contents(), self.workers)
        return found

    def _download(self, url: str) -> bytes:
        return self._downloader.read(url)

    @cached_property
    def _downloader(self) -> "Downloader":
        from workspace.sources.download import Downloader  # its HTTP client takes a tenth of a second to import

        return Downloader(self.allow_private_urls)


class _Search:
    def __init__(self, known: FoundImages, whole: set[str], places: Places, download: Callable[[str], bytes]) -> None:
        self._known = known
        self._whole = whole
        self._places = places
        self._download = download
        self._folder = ImageFolder(places.folder, known) if places.folder else None

    def is_settled(self, name: str) -> bool:
        """Whether its image is in the home, and nothing suggests that the name now means another."""
        image, folder = self._known[name], self._places.folder
        if image.sha not in self._whole:
            return False
        if folder and self._uses_folder(name) and not image.path.startswith(f"{folder}/"):
            return False
        if image.path:
            return _stamp(Path(image.path)) == image.stamp
        return is_url(name) or self._places.beside is None

    def fetch(self, name: str) -> tuple[FoundImage, bytes | str]:
        """What the name stands for now, and its bytes or else why there are none."""
        known = self._known[name]
        try:
            path = self._locate(name)
            stamp = _stamp(path) if path else ""
            content = _read(path) if path else self._download(name)
        except NamesakeError as error:
            return FoundImage() if _is_one_of(known, error.files) and not is_url(name) else known, str(error)
        except MissingImageError as error:
            return known, str(error)
        except OSError as error:
            return known, f"cannot be read ({error.strerror})"
        return FoundImage(_sha(content), str(path or ""), stamp), content

    def _locate(self, name: str) -> Path | None:
        """The name's file, or None if it is to be downloaded."""
        known = self._known[name]
        if self._folder and self._uses_folder(name):
            return self._folder.locate(name)
        if known.path and Path(known.path).is_file():
            return Path(known.path)
        if is_url(name) and known.sha not in self._whole:
            return None
        if self._places.beside is None or is_url(name):
            raise MissingImageError("was not looked for, without --images")
        return beside(self._places.beside, name)

    def _uses_folder(self, name: str) -> bool:
        return not (self._places.only_gaps and self._known[name].sha in self._whole)


def _is_one_of(image: FoundImage, namesakes: list[Path]) -> bool:
    """Whether an untraced image was taken from a file that its name does not stand for."""
    return image.stamp == UNTRACED and any(_sha(_read(file)) == image.sha for file in namesakes if file.is_file())


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, limits.IMAGE_BYTES + 1))


def _sha(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    # The time of change too, since copying can keep a file's size and its time of writing.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
