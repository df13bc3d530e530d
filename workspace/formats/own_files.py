"""Which files an export wrote, in a folder or in a repository on the Hub."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import msgspec

from workspace.formats.card import MARKER

# Every export lists its other files here.
FILE_LIST = ".export-files.json"
# Those of release 0.1.0 have no list, and are known by their card and their names.
_UNLISTED = re.compile(
    r"README\.md|\.export-ledger\.parquet|dataset_info\.json|\.argilla/(settings|dataset)\.json"
    r"|(data|dropped|votes)/(train|test)-\d{5}\.parquet|images/[0-9a-f]{2}/[0-9a-f]{30}\.\w+"
)
_UNLISTED_IN_PLACE_OF_PARQUET = re.compile(r"data/(train|test)\.jsonl?")


def file_list(files: Collection[str]) -> bytes:
    return msgspec.json.encode(sorted(files))


def exported(files: set[str], fetch: Callable[[str], str | Path]) -> set[str]:
    """Those of `files` that an export wrote, other than its list of them."""
    if FILE_LIST in files:
        try:
            listed = msgspec.json.decode(Path(fetch(FILE_LIST)).read_bytes(), type=set[str])
        except msgspec.DecodeError:
            return set()
        return files & listed - {FILE_LIST}
    if "README.md" not in files or MARKER.encode() not in Path(fetch("README.md")).read_bytes():
        return set()
    own = set(filter(_UNLISTED.fullmatch, files))
    if not any(name.startswith("data/") for name in own):
        own.update(filter(_UNLISTED_IN_PLACE_OF_PARQUET.fullmatch, files))
    return own
