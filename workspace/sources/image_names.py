"""Finding the file that a row means by an image's name, and never a namesake of it."""

import os
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

Parts = tuple[str, ...]

NOT_FOUND = "was not found in the image folder"
_SPLIT = re.compile(r"(train|val|valid|validation|dev|test)[\W\d_]*", re.IGNORECASE)


class MissingImageError(Exception):
    """Says why, as the end of a sentence that starts with the image's name."""


class NamesakeError(MissingImageError):
    """Files have the image's name, but nothing shows that one of them is the image."""

    def __init__(self, files: list[Path]) -> None:
        super().__init__("has only namesakes in the image folder, which could be other pictures")
        self.files = files


def is_url(name: str) -> bool:
    return name[:8].lower().startswith(("http://", "https://"))


def file_name(name: str) -> str:
    return _spellings(name)[0][-1]


def beside(folder: Path, name: str) -> Path:
    """The file at the very path that a name gives."""
    for parts in _spellings(name):
        start = Path("/") if name.startswith("/") else folder
        if path := _file_inside(folder, start.joinpath(*parts)):
            return path
    raise MissingImageError(NOT_FOUND)


class ImageFolder:
    """A folder that was given for one source's `names`. Their own folders need only agree with it as far as both go."""

    def __init__(self, root: Path, names: Collection[str]) -> None:
        self._root = root.resolve()
        self._names = names

    def locate(self, name: str) -> Path:
        for parts in _spellings(name):
            # The longest ending first, so that train/1.jpg and val/1.jpg stay apart.
            for start in range(len(parts)):
                if files := self._files_by_ending.get(parts[start:]):
                    return self._choose(files, parts[:start], parts[start:], is_url(name))
        raise MissingImageError(NOT_FOUND)

    def _choose(self, files: list[Parts], unmatched: Parts, ending: Parts, is_address: bool) -> Path:
        """Of the files with an ending, the one that is meant, given the name's folders before that ending."""
        if not unmatched or unmatched[-1] == self._root.name:
            meant = [ending] if ending in files else files
        elif self._has_rival(unmatched[-1], ending):
            meant = []
        elif ending in files:
            meant = [ending]
        else:
            # Each has another folder than the name's. Only an address's can be just how its host is laid out.
            is_telling = any(self._tell_apart(unmatched[-1], file[-len(ending) - 1]) for file in files)
            meant = files if is_address and not is_telling else []
        if len(meant) != 1:
            raise NamesakeError([self._root.joinpath(*file) for file in files])
        if path := _file_inside(self._root, self._root.joinpath(*meant[0])):
            return path
        raise MissingImageError(NOT_FOUND)

    def _has_rival(self, folder: str, ending: Parts) -> bool:
        """Whether the file could as well be another name's, or the name's own folder lies beside the given one."""
        return len(self._folders_before[ending]) > 1 or self._root.parent.joinpath(folder, *ending[:-1]).is_dir()

    def _tell_apart(self, named: str, actual: str) -> bool:
        """Whether two folders' names are of the kind that sets pictures apart."""
        if _SPLIT.fullmatch(named) and _SPLIT.fullmatch(actual):
            return True
        return named in self._actual_folders or actual in self._named_folders

    @cached_property
    def _actual_folders(self) -> set[str]:
        return {ending[0] for ending in self._files_by_ending if len(ending) > 1}

    @cached_property
    def _named_folders(self) -> set[str]:
        return set().union(*self._folders_before.values())

    @cached_property
    def _files_by_ending(self) -> dict[Parts, list[Parts]]:
        by_ending = defaultdict(list)
        for folder, _, names in os.walk(self._root):
            above = Path(folder).relative_to(self._root).parts
            for parts in ((*above, name) for name in names):
                for start in range(len(parts)):
                    by_ending[parts[start:]].append(parts)
        return dict(by_ending)

    @cached_property
    def _folders_before(self) -> dict[Parts, set[str]]:
        """For each ending of the names, the folders that stand just before it in any of them."""
        before = defaultdict(set)
        for parts in (parts for name in self._names for parts in _spellings(name)):
            for start in range(1, len(parts)):
                before[parts[start:]].add(parts[start - 1])
        return before


def _spellings(name: str) -> list[Parts]:
    """A name's folders and file, as written and with %20 and the like decoded."""
    path = name.partition("?")[0].partition("#")[0] if is_url(name) else name.replace("\\", "/")
    spellings = dict.fromkeys([path, unquote(path)])
    return [tuple(part for part in spelling.split("/") if part not in ("", ".")) or ("",) for spelling in spellings]


def _file_inside(root: Path, path: Path) -> Path | None:
    """A row must not be able to name any file on the machine, by `..` or through a link."""
    try:
        resolved = path.resolve()
        return resolved if resolved.is_relative_to(root) and resolved.is_file() else None
    except (OSError, ValueError):
        return None
