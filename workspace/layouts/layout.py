"""What a layout is, and the ids that layouts give their items."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from workspace.layouts.cells import Cells
from workspace.model import Item, Picture
from workspace.sources.source import Source


@dataclass(frozen=True)
class Layout:
    """One shape of row. It only parses: what the answers mean is its task's business."""

    task: str
    # Gives the row's item, or raises InvalidRowError.
    parse: Callable[[Cells, Source], Item]
    # The roles by which a row is known to have this layout, and any others that it reads.
    needs: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    # Its roles' columns, where a settings file names none.
    columns: Mapping[str, str | list[str]] = field(default_factory=dict)


def item_id(pictures: Iterable[Picture], *content: object) -> str:
    """A hash of what the row itself carries. Stored answers hang on it, so this must never change."""
    encoded = msgspec.json.encode([[picture.sha or picture.name for picture in pictures], *content])
    return hashlib.sha256(encoded).hexdigest()[:24]


def shuffle(pictures: Sequence[Picture], context: str, first: Sequence[str], second: Sequence[str]) -> tuple[str, bool]:
    """The id of an unordered pair, and whether its row's first side is shown as B. The id alone picks side A."""
    identity = item_id(pictures, context, sorted([tuple(first), tuple(second)]))
    is_descending = tuple(first) > tuple(second)
    show_descending = int(identity[-1], 16) % 2 == 1
    return identity, is_descending != show_descending
