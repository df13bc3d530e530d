"""Datasets on the Hugging Face Hub."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xxhash

from workspace.errors import InputError, WorkspaceError
from workspace.sources.arrow import as_batches
from workspace.sources.files import READERS, choose_split, read_file
from workspace.sources.source import Batch, Source

# Repositories in which only one file holds the pairs.
ONLY_FILE = {"zhiqings/LLaVA-Human-Preference-10K": "llava_7b_v1_preference.json"}


def open_hub(repo: str, known_columns: Collection[str], config: str | None, split: str | None) -> Source:
    import datasets
    from huggingface_hub import HfApi, HfFileSystem, hf_hub_download

    with _hub_errors(repo):
        HfApi().dataset_info(repo, timeout=20)  # fails at once, where `datasets` retries for half a minute
        builder = datasets.load_dataset_builder(repo, config, data_files=ONLY_FILE.get(repo))
    split = choose_split(repo, [str(name) for name in builder.config.data_files], split)
    urls = [str(url) for url in builder.config.data_files[split]]

    def by_file() -> Iterator[Batch]:
        """Our own readers keep text as text, and a push with --limit fetches only the files that it reaches."""
        for url in urls:
            with _hub_errors(repo):
                file: Any = HfFileSystem().resolve_path(url)
                path = hf_hub_download(repo, file.path_in_repo, repo_type="dataset", revision=file.revision)
            yield from read_file(Path(path), known_columns)

    def by_builder() -> Iterator[Batch]:
        with _hub_errors(repo):
            builder.download_and_prepare()
            dataset = builder.as_dataset(split)
        # An image folder's rows hold paths in this machine's cache. Neither an item's id nor an export may.
        for table in dataset.with_format("arrow").iter(32):
            yield from as_batches(datasets.table.embed_table_storage(table), dataset.features.arrow_schema)

    label = "/".join(name for name in (repo, config, split) if name)
    return Source(
        key=f"hf://{label}",
        label=label,
        signature=xxhash.xxh3_128_hexdigest(" ".join(urls).encode()),  # each URL names its commit
        batches=by_file if all(Path(url).suffix.lower() in READERS for url in urls) else by_builder,
        config=config,
    )


def download_argilla_settings(repo: str) -> Path:
    """A folder that holds the `.argilla/` of a dataset that Argilla exported to the Hub."""
    from huggingface_hub import hf_hub_download

    with _hub_errors(repo):
        return Path(hf_hub_download(repo, ".argilla/settings.json", repo_type="dataset")).parents[1]


@contextmanager
def _hub_errors(repo: str) -> Iterator[None]:
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError, RepositoryNotFoundError

    try:
        yield
    except LocalEntryNotFoundError as error:
        raise _unreachable(repo, "no answer") from error
    except (FileNotFoundError, RemoteEntryNotFoundError, RepositoryNotFoundError, ValueError) as error:
        raise InputError(
            f"{repo} is neither a path here nor a Hub dataset that can be read ({_first_line(error)}). "
            "Check the name and --config. For a gated dataset, set HF_TOKEN."
        ) from error
    except Exception as error:  # the Hub's clients share no base class for network failures
        raise _unreachable(repo, _first_line(error)) from error


def _unreachable(repo: str, cause: str) -> WorkspaceError:
    return InputError(
        f"Cannot fetch {repo} from the Hugging Face Hub ({cause}). "
        "Check the connection, or download the dataset and give its file or folder as the source."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")[:300]
