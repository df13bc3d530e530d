"""What a dataset's `manifest.json` holds."""

import secrets

from msgspec import Struct, field

from workspace.model import Schema
from workspace.settings import Settings


def new_folder() -> str:
    return secrets.token_hex(8)


class StoredSource(Struct):
    """One version of a source. Of an earlier version, only the rows that the current one lacks are kept."""

    key: str  # where it was read from
    label: str  # what exports call it
    signature: str  # of its content
    reading: str  # of the settings that turned its rows into items
    rows_folder: str = field(default_factory=new_folder)
    items_folder: str = field(default_factory=new_folder)
    rows: int = 0
    invalid: int = 0
    whole: bool = True  # not cut off by --limit
    version: int = 1
    is_current: bool = True
    # An earlier version's rows are withdrawn, unless they were kept with --append.
    withdrawn: bool = False
    # Other places that the same content was read from.
    copies: list[str] = []
    revision: str = ""  # its commit on the Hub


class Location(Struct):
    workspace: str
    api_url: str | None = None
    dataset_id: str | None = None


class Manifest(Struct):
    """A dataset counts as it is described here, so saving this is what commits a change to its rows."""

    name: str
    settings: Settings
    location: Location
    # As the settings gave it when they were last applied. Argilla has the edits made since.
    schema: Schema | None = None
    sources: list[StoredSource] = []
    against: list[str] = []
    review: Location | None = None
    sample: bool = False
    trust_answers: bool = False
    items: int = 0  # those that are not withdrawn
    # Changes when the items, or the source's labels for them, do.
    items_digest: str = ""
    # For each step, a digest of the inputs that it last finished with.
    done: dict[str, str] = {}
