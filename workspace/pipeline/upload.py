"""Uploading a finished export to the Hugging Face Hub."""

from pathlib import Path

from workspace.errors import InputError, WorkspaceError

EXPORTED = ["data/*", "dropped/*", "votes/*", "images/*", "parquet/*", ".argilla/*", "dataset_info.json"]


def upload(folder: Path, repo: str, public: bool, overwrite: bool) -> str:
    from huggingface_hub import HfApi

    api, kept = HfApi(), f"The export is in {folder}."
    try:
        url = api.create_repo(repo, repo_type="dataset", private=not public, exist_ok=True)
        existing = api.dataset_info(url.repo_id)
        if not public and not existing.private:
            raise InputError(f"{repo} exists and is public. Pass --public to upload there, or name another. {kept}")
        if not overwrite and any(file.rfilename != ".gitattributes" for file in existing.siblings or []):
            raise InputError(f"{repo} already has files. Pass --overwrite to replace them, or name another. {kept}")
        api.upload_folder(repo_id=url.repo_id, repo_type="dataset", folder_path=folder, delete_patterns=EXPORTED)
    except WorkspaceError:
        raise
    except Exception as error:  # the Hub's client has no one base class for its failures
        cause = str(error).strip().partition("\n")[0][:300]
        raise WorkspaceError(
            f"Cannot upload to {repo} ({cause}). {kept} Check the connection, set HF_TOKEN to a token that can write, "
            "and export again with --overwrite."
        ) from error
    return str(url)
