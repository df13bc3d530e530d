"""Uploading a finished export to the Hugging Face Hub, where only an earlier export's files are replaced."""

import glob
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from workspace.errors import InputError, WorkspaceError
from workspace.formats.own_files import FILE_LIST, exported, file_list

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
    new = exported(here, folder.joinpath)
    old = exported(there, partial(api.hf_hub_download, repo, repo_type="dataset"))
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


def _commit_list(api: Any, repo: str, files: Collection[str], removed: Collection[str] = ()) -> None:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete

    deletions = [CommitOperationDelete(name, is_folder=False) for name in sorted(removed)]
    listing = CommitOperationAdd(FILE_LIST, file_list(files))
    message = "Remove the earlier export's files" if removed else "List the export's files"
    api.create_commit(repo, [*deletions, listing], commit_message=message, repo_type="dataset")
