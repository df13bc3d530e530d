"""Reading a row through the `columns` and `values` of a settings file, with a cause for whatever is wrong."""

import ast
import base64
import hashlib
import html
import math
import re
import reprlib
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, TypeVar

import msgspec

from workspace import limits
from workspace.errors import InvalidRowError
from workspace.model import Picture, Row
from workspace.settings import Settings
from workspace.sources.source import fold
from workspace.sources.text import parse_json

T = TypeVar("T")

_EMBEDDED_IMAGE = re.compile(r"""!\[[^\]]*\]\((\S+)\)|<img\s[^>]*?src=["']([^"']+)""")
_LITERAL_CHARACTERS = 1_000_000
_short = reprlib.Repr()
_short.maxstring = 60


class NoLayoutError(InvalidRowError):
    """The row lacks the columns that its task needs."""


class Columns:
    """The source's columns for each role that a task has."""

    def __init__(self, settings: Settings, defaults: Mapping[str, str | list[str]]) -> None:
        self.settings = settings
        # A column that the settings give to a role is no other role's default.
        taken = {fold(name) for names in settings.columns.values() for name in _as_list(names)}
        free = {role: [n for n in _as_list(names) if fold(n) not in taken] for role, names in defaults.items()}
        self.names = free | {role: _as_list(names) for role, names in settings.columns.items()}
        self.names |= {f"metadata:{entry.name}": [entry.column] for entry in settings.metadata if entry.column}
        self.names |= {f"question:{entry.name}": [entry.column] for entry in settings.questions if entry.column}
        if settings.task == "custom":
            self.names |= {f"field:{entry.name}": [entry.column or entry.name] for entry in settings.fields}
        self.labels = {_spelling(value): label for label, values in settings.values.items() for value in values}
        self._listed = [name for names in self.names.values() for name in names]
        self.known = {fold(name): name for name in reversed(self._listed)}
        self.match = lru_cache(64)(self._match)
        self._last_image = b"", ""

    def sha_of(self, image: bytes) -> str:
        """Rows that share a picture are usually neighbours, and comparing takes a twentieth of hashing."""
        last, sha = self._last_image
        if image != last:
            sha = hashlib.sha256(image).hexdigest()
            self._last_image = image, sha
        return sha

    def _match(self, found: tuple[str, ...]) -> tuple[list[str], dict[str, list[str]]]:
        """The row's column names as the settings spell them, and those that can fill each role."""
        spelled = [name if name in self._listed else self.known.get(fold(name), name) for name in found]
        if len(set(spelled)) < len(spelled):
            spelled = list(found)
        by_fold = {fold(name): name for name in spelled}
        roles = {role: [by_fold[fold(n)] for n in names if fold(n) in by_fold] for role, names in self.names.items()}
        return spelled, {role: names for role, names in roles.items() if names}


class Cells:
    """One row, read by role. `row` is what is stored of it, and `images` are the bytes that it held."""

    def __init__(self, columns: Columns, row: Row) -> None:
        self.settings = columns.settings
        self._columns = columns
        names, self._roles = columns.match(tuple(row))
        self.row = dict(zip(names, row.values(), strict=True))
        self.images: dict[str, bytes] = {}
        self.characters = 0  # of its item's texts, once it has been read
        self.notes: list[str] = []  # sentences for the push's summary, on how it was read

    def has(self, *roles: str) -> bool:
        return all(map(self._roles.__contains__, roles))

    def is_mapped(self, role: str) -> bool:
        """Whether the settings name any column for a role."""
        return bool(self._columns.names.get(role))

    def filled(self, *roles: str) -> bool:
        for role in roles:  # noqa: SIM110, since a generator doubles the time, and each row asks often
            if self.get(role) in (None, ""):
                return False
        return True

    def require(self, *roles: str) -> None:
        if missing := [role for role in roles if role not in self._roles]:
            wanted = "; ".join(
                f"{role.rpartition(':')[2]} ({' or '.join(self._columns.names.get(role) or ['not set'])})"
                for role in missing
            )
            raise NoLayoutError(f"has no column for {wanted}")

    def column(self, role: str) -> str:
        """The first of a role's columns that has a value."""
        names = self._roles[role]
        if len(names) == 1:
            return names[0]
        for name in names:
            if not _absent(self.row[name]) and self.row[name] != "":
                return name
        return names[0]

    def get(self, role: str) -> Any:
        names = self._roles.get(role)
        if not names:
            return None
        value = self.row[names[0] if len(names) == 1 else self.column(role)]
        return None if type(value) is not str and _absent(value) else value

    def text(self, role: str) -> str:
        value = self.get(role)
        if isinstance(value, str):
            return value
        if isinstance(value, int | float) and not isinstance(value, bool):
            return str(value)
        raise self.error(role, "has no value" if value is None else f"is not text: {_short.repr(value)}")

    def optional_text(self, role: str) -> str:
        return "" if self.get(role) is None else self.text(role).strip()

    def label(self, role: str, allowed: Collection[str]) -> str:
        value = self.get(role)
        label = self._columns.labels.get(_spelling(value))
        if label is None or label not in allowed:
            spellings = ", ".join(text for text, label in self._columns.labels.items() if label in allowed)
            raise self.error(role, f"is {_short.repr(value)}, not one of {spellings}")
        return label

    def spelled(self, value: Any) -> str:
        """A label in the form that is compared, after any spelling that `values` gives for it."""
        return _spelling(self._columns.labels.get(_spelling(value), value))

    def flag(self, role: str) -> bool:
        spelling = _spelling(self.get(role) or False)
        if spelling not in ("true", "1", "yes", "false", "0", "no"):
            raise self.error(role, f"is {_short.repr(self.get(role))}, not true or false")
        return spelling in ("true", "1", "yes")

    def nested(self, role: str, kind: type[T]) -> T:
        """A list or mapping, which the cell holds as it is, as JSON, or as Python prints it."""
        value = self.get(role)
        if value is None:
            raise self.error(role, "has no value")
        try:
            return msgspec.convert(parse_nested(value) if isinstance(value, str) else value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise self.error(role, f"does not have the expected shape ({error})") from None
        except InvalidRowError as error:
            raise self.error(role, str(error)) from None

    def pictures(self, role: str) -> list[Picture]:
        """The images of a row. Bytes move to `images`, and the row keeps only their names."""
        value = self.get(role)
        if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
            value = self.nested(role, list[Any] | dict[str, Any])  # type: ignore[arg-type]
        elif isinstance(value, str) and (embedded := embedded_images(value)):
            value = embedded
        entries = [entry for entry in value if not _absent(entry)] if isinstance(value, list) else [value]
        if len(entries) > limits.IMAGES_IN_ROW:
            raise self.error(role, f"has more than the limit of {limits.IMAGES_IN_ROW} images")
        pictures = [self.picture(role, entry) for entry in entries or [None]]
        if not isinstance(self.get(role), str | None) or self.images:
            self.row[self.column(role)] = "\n".join(picture.name for picture in pictures)
        return pictures

    def error(self, role: str, problem: str) -> InvalidRowError:
        return InvalidRowError(f"`{self.column(role) if role in self._roles else role.rpartition(':')[2]}` {problem}")

    def picture(self, role: str, entry: Any) -> Picture:
        name, content = (entry.get("path"), entry.get("bytes")) if isinstance(entry, dict) else (entry, None)
        if isinstance(name, bytes):
            name, content = None, name
        elif isinstance(name, str) and name.startswith("data:"):
            content, name = name.partition(",")[2], None
        if not isinstance(name, str | None) or not isinstance(content, str | bytes | None):
            raise self.error(role, f"is not an image or the name of one: {_short.repr(entry)}")
        if not content:
            name = (name or "").strip()
            return Picture(name, is_named=bool(name))
        try:
            content = base64.b64decode(content) if isinstance(content, str) else content
        except ValueError:
            raise self.error(role, "holds image data that is not base64") from None
        sha = self._columns.sha_of(content)
        self.images[sha] = content
        return Picture(name or "", sha)


def embedded_images(markup: str) -> list[str]:
    """The addresses of the images in Markdown or HTML."""
    return [markdown or html.unescape(tag) for markdown, tag in _EMBEDDED_IMAGE.findall(markup)]


def parse_nested(text: str) -> Any:
    """A list or mapping from JSON, or as Python prints it."""
    try:
        return parse_json(text.strip())
    except InvalidRowError as not_json:
        if len(text) > _LITERAL_CHARACTERS or "'" not in text:
            raise
        try:
            return msgspec.json.decode(msgspec.json.encode(ast.literal_eval(text.strip())))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise not_json from None


def _as_list(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def _absent(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _spelling(value: Any) -> str:
    return str(value).strip().casefold().removesuffix(".0")
