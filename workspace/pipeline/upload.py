"""Uploading a finished export to the Hugging Face Hub, where only an earlier export's files are replaced."""

import glob
import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from workspace.errors import InputError, WorkspaceError
from workspace.formats.card import MARKER

FILE_LIST = ".export-files.json"
# The names that an export writes, for one that has no list of its files.
EXPORTED = re.compile(
    r"README\.md|dataset_info\.json|\.argilla/(settings|dataset)\.json|data/(train|test)\.jsonl?"
    r"|(data|parquet|dropped|votes)/(train|test)-\d{5}\.parquet|images/[0-9a-f]{2}/[0-9a-f]{30}\.\w+"
)
# The names that the card's patterns take for the export's rows, whoever wrote them.
READ_AS_ROWS = re.compile(r"(data|parquet|dropped|votes)/(train|test)-[^/]*\.parquet")


def upload(folder: Path, repo: str, public: bool, overwrite: bool) -> str:
    from huggingface_hub import HfApi

    api, kept = HfApi(), f"The export is in {folder}."
    try:
        url = api.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
        if not public and not api.dataset_info(url.repo_id).private:
            raise InputError(f"{repo} exists and is public. Pass --public to upload there, or name another.")
        _replace_export(api, url.repo_id, folder, overwrite)
    except InputError as error:
        raise InputError(f"{error} {kept}") from None
    except Exception as error:  # the Hub's client has no one base class for its failures
        cause = str(error).strip().partition("\n")[0][:300]
        raise WorkspaceError(
            f"Cannot upload to {repo} ({cause}). {kept} Check the connection, set HF_TOKEN to a token that can write, "
            "and export again with --overwrite."
        ) from error
    return str(url)


def _replace_export(api: Any, repo: str, folder: Path, overwrite: bool) -> None:
    there = set(api.list_repo_files(repo, repo_type="dataset")) - {".gitattributes"}
    if there and not overwrite:
        raise InputError(f"{repo} already has files. Pass --overwrite to replace an earlier export, or name another.")
    here = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    new = _exported(here, folder.joinpath)
    old = _exported(there, partial(api.hf_hub_download, repo, repo_type="dataset"))
    if in_the_way := sorted(name for name in there - old if name in new or READ_AS_ROWS.fullmatch(name)):
        raise InputError(
            f"{repo} has {', '.join(in_the_way[:5])}, which no export wrote, where the export's files belong. "
            "Move or delete that on the Hub, or name another repository."
        )
    # The list goes first and covers both exports, so that an upload that is cut short can be run again.
    _commit_list(api, repo, old | new)
    not_uploaded = [glob.escape(name) for name in {FILE_LIST, *(here - new)}]
    api.upload_folder(repo_id=repo, repo_type="dataset", folder_path=folder, ignore_patterns=not_uploaded)
    if old - new:
        _commit_list(api, repo, new, removed=old - new)


def _exported(files: set[str], fetch: Callable[[str], str | Path]) -> set[str]:
    """Those of `files` that an export wrote, other than its list of them."""
    if FILE_LIST in files:
        listed = msgspec.json.decode(Path(fetch(FILE_LIST)).read_bytes(), type=set[str])
        return files & listed - {FILE_LIST}
    if "README.md" in files and MARKER.encode() in Path(fetch("README.md")).read_bytes():
        return set(filter(EXPORTED.fullmatch, files))
    return set()


def _commit_list(api: Any, repo: str, files: Collection[str], removed: Collection[str] = ()) -> None:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    deletions = [CommitOperationDelete(name, is_folder=False) for name in sorted(removed)]
    listing = CommitOperationAdd(FILE_LIST, msgspec.json.encode(sorted(files)))
    message = "Remove the earlier export's files" if removed else "List the export's files"
    api.create_commit(repo, [*deletions, listing], commit_message=message, repo_type="dataset")
