"""Datasets on the Hugging Face Hub."""

import errno
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import xxhash

from workspace.errors import InputError
from workspace.sources.image_folder import BATCH_ROWS, IMAGES, images_beside
from workspace.sources.selection import Selection, select
from workspace.sources.source import Download, Source
from workspace.sources.tree import Tree

# Datasets that have moved, from the address that homes may know them by to the present one.
MOVED = {"wangclnlp/vision-feedback-mix-binarized": "NiuTrans/vision-feedback-mix-binarized"}
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EACCES, errno.EROFS)


class _Repository:
    """A dataset's files at one commit."""

    def __init__(self, address: str) -> None:
        from huggingface_hub import HfApi
        from huggingface_hub.hf_api import RepoFile

        self.address = address
        with _hub_errors(address):
            self.commit = HfApi().dataset_info(address, timeout=20).sha
            entries = HfApi().list_repo_tree(address, recursive=True, revision=self.commit, repo_type="dataset")
            self.sizes = {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}

    def fetch(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm

        # Only a data file is worth a progress bar of its own.
        bar: Any = partial(tqdm, disable=True) if name.lower().endswith((*IMAGES, ".md")) else None
        with _hub_errors(self.address, name):
            return Path(hf_hub_download(self.address, name, repo_type="dataset", revision=self.commit, tqdm_class=bar))

    def download(self, selection: Selection, images: list[str], limit: int | None) -> Download:
        from huggingface_hub import constants, try_to_load_from_cache

        # How many files a limit reaches is known only once they are read.
        reached = selection.files + images if limit is None else selection.files[:1] + images[: max(limit, BATCH_ROWS)]
        cached = partial(try_to_load_from_cache, self.address, repo_type="dataset", revision=self.commit)
        size = sum(self.sizes.get(name, 0) for name in reached if not isinstance(cached(name), str))
        return Download(size, Path(constants.HF_HUB_CACHE), is_whole=len(reached) == len(selection.files + images))


def open_hub(repo: str, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    repository = _Repository(MOVED.get(repo, repo))
    tree = Tree(repository.address, repository.sizes, repository.fetch)
    selection = select(tree, config, split)
    images = images_beside(tree, selection.files) if selection.is_image_folder else []
    addresses = next((move for move in MOVED.items() if repo in move), (repo,))
    # By its first address, so that a move alone does not make a dataset look changed.
    files = sorted(selection.files + images) if images else selection.files
    urls = " ".join(f"hf://datasets/{addresses[0]}@{repository.commit}/{name}" for name in files)
    part = "/".join(name for name in (config, selection.split) if name)
    moved = [f"{repo} has moved, and is read from {repository.address}."] if repo in MOVED else []
    return Source(
        key=f"hf://{repo}/{part}",
        label=f"{repo}/{part}",
        signature=xxhash.xxh3_128_hexdigest(urls.encode()),
        batches=partial(selection.read, tree, known_columns),
        config=config,
        revision=repository.commit or "",
        notes=moved + selection.notes,
        other_keys=[f"hf://{address}/{part}" for address in addresses if address != repo],
        download=partial(repository.download, selection, images),
    )


def download_argilla_settings(repo: str) -> Path | None:
    """A folder that holds the `.argilla/` of a dataset, if Argilla exported it to the Hub."""
    repository = _Repository(MOVED.get(repo, repo))
    if ".argilla/settings.json" not in repository.sizes:
        return None
    return repository.fetch(".argilla/settings.json").parents[1]


@contextmanager
def _hub_errors(repo: str, file: str | None = None) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError

    try:
        yield
    except GatedRepoError as error:
        raise InputError(f"{repo} is gated. Accept its terms on its Hub page, and set HF_TOKEN.") from error
    except Exception as error:  # the Hub's clients share no base class for network failures
        if isinstance(error, OSError) and error.errno in DISK_FAULTS:
            raise
        if file is None:
            raise InputError(_not_opened(repo, error)) from error
        raise InputError(
            f"Cannot fetch {file} of {repo} from the Hugging Face Hub ({_cause(error)}). "
            "Check the connection and push again: what has been downloaded is kept."
        ) from error


def _not_opened(name: str, error: Exception) -> str:
    """`data/pairs` can be a Hub id or a mistyped path, so the message starts from the likelier."""
    from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

    path = Path(name)
    if path.parent.is_dir():
        close = get_close_matches(path.name, [entry.name for entry in path.parent.iterdir()], n=1)
        advice = f"Did you mean {path.parent / close[0]}?" if close else "Check the name."
        return f"{name} does not exist, and no Hub dataset of that name could be opened. {advice}"
    if isinstance(error, RepositoryNotFoundError | HFValidationError):
        return f"{name} does not exist, here or on the Hub. Check the name. For a private dataset, set HF_TOKEN."
    return (
        f"{name} does not exist as a file or folder here, and the Hugging Face Hub cannot be asked for it "
        f"({_cause(error)}). If it is a path, correct it. If it is a Hub id, check the connection, or download the "
        "dataset and give its file or folder as the source."
    )


def _cause(error: Exception) -> str:
    return str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")[:300] or type(error).__name__
