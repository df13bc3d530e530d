"""A push: sources to rows, rows to records, then vectors."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from workspace import sample
from workspace.embedded.accounts import DEFAULT_WORKSPACE
from workspace.embedded.database import create_if_missing
from workspace.enrich.workers import cluster, threads
from workspace.errors import InputError, counted
from workspace.home import Home
from workspace.home.dataset import NAME, Dataset, Location, Manifest
from workspace.home.files import remove
from workspace.model import Progress, Store, silent
from workspace.pipeline import schema
from workspace.pipeline.embed import add_vectors
from workspace.pipeline.ingest import ingest, reading
from workspace.pipeline.link import link_images
from workspace.pipeline.push_result import PushResult, summarise
from workspace.pipeline.refresh import refresh
from workspace.pipeline.work import HomePath, Work, exclusively
from workspace.remote.client import configured_url
from workspace.settings import TASKS, Settings, load_settings, settings_path
from workspace.sources import HUB_ID, open_source
from workspace.sources.hub import download_argilla_settings
from workspace.sources.source import Source
from workspace.tasks import task_for
from workspace.tasks.argilla_settings import read_argilla_settings


@dataclass(frozen=True)
class _Options:
    images: Path | None = None
    limit: int | None = None
    overlap: int | None = None
    workspace: str | None = None
    vectors: bool = True
    remote: bool = False
    allow_private_urls: bool = False
    trust_answers: bool = False
    ray: str | None = None
    is_sample: bool = False


def push(
    task: str | Path,
    *sources: str | Path,
    name: str | None = None,
    images: str | Path | None = None,
    config: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    overlap: int | None = None,
    workspace: str | None = None,
    vectors: bool = True,
    remote: bool = False,
    allow_private_urls: bool = False,
    trust_answers: bool = False,
    ray: str | None = None,
    home: HomePath = None,
    progress: Progress = silent,
) -> PushResult:
    """Load sources into Argilla. Running it again adds only what is missing, and touches no answer.

    `task` is a task's name, a settings file, or a folder or Hub id that Argilla exported.
    """
    folder = Path(images).expanduser() if images else None
    if folder and not folder.is_dir():
        raise InputError(f"--images {folder} is not a folder. Give the folder that holds the image files.")
    for option, value in (("--limit", limit), ("--overlap", overlap)):
        if value is not None and value < 1:
            raise InputError(f"{option} must be at least 1.")
    settings, default_name, names = _recipe(str(task), [str(source) for source in sources])
    opened, name = Home(home), name or default_name
    known = task_for(settings).columns.known
    if not names and (config or split or _awaits_default_source(Dataset.find(opened, name), settings)):
        if settings.source is None:
            raise InputError(f"{task} names no `source`. Give a file, a folder or a Hub id after it.")
        names = [settings.source.dataset]
    read = [open_source(source, known, *settings.config_and_split(source, config, split)) for source in names]
    options = _Options(folder, limit, overlap, workspace, vectors, remote, allow_private_urls, trust_answers, ray)
    return _push(opened, name, settings, read, options, progress)


def push_sample(
    task: str = "visit-bench",
    *,
    name: str | None = None,
    overlap: int | None = None,
    workspace: str | None = None,
    vectors: bool = True,
    remote: bool = False,
    home: HomePath = None,
    progress: Progress = silent,
) -> PushResult:
    """Push a task's small built-in sample, by default as `TASK-sample`."""
    settings = load_settings(settings_path(task))
    options = _Options(overlap=overlap, workspace=workspace, vectors=vectors, remote=remote, is_sample=True)
    return _push(Home(home), name or f"{task}-sample", settings, [sample.source(task)], options, progress)


def _awaits_default_source(dataset: Dataset | None, settings: Settings) -> bool:
    """A dataset that came from elsewhere must not start a large download because its settings were pushed again."""
    if dataset is None:
        return True
    prefix = f"hf://{settings.source.dataset}/" if settings.source else None
    return any(prefix and source.key.startswith(prefix) and not source.whole for source in dataset.manifest.sources)


def _recipe(task: str, sources: list[str]) -> tuple[Settings, str, list[str]]:
    """The settings, default name and sources that a TASK argument stands for."""
    path = Path(task).expanduser()
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    if task not in TASKS and (
        (path / ".argilla").is_dir() or (HUB_ID.fullmatch(task) and not path.exists() and not is_yaml)
    ):
        settings = read_argilla_settings(path if path.is_dir() else download_argilla_settings(task))
        records = path / "records.json"
        source = str(records) if records.is_file() else task
        return settings, re.sub(r"[^\w .-]+", "-", path.resolve().name).strip(" .-"), sources or [source]
    path = settings_path(task)
    settings = load_settings(path)
    task_for(settings).check_settings(path)
    return settings, path.stem, sources


def _push(
    home: Home, name: str, settings: Settings, sources: Sequence[Source], options: _Options, progress: Progress
) -> PushResult:
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a dataset's name. Give --name with up to 80 letters, digits, dots and hyphens."
        )
    with ExitStack() as stack:
        stack.enter_context(exclusively(home, name, progress))
        stack.callback(_discard_unfinished, home, name)
        dataset = _open_or_start(home, name, settings, options)
        manifest, before = dataset.manifest, dataset.settings
        manifest.sample &= options.is_sample or not sources
        manifest.settings = sample.with_sample_origin(settings) if manifest.sample else settings
        manifest.trust_answers |= options.trust_answers
        work = Work(dataset, progress)
        wanted = schema.wanted_schema(work, options.overlap)
        shared = stack.enter_context(cluster(options.ray)) if options.ray else None
        workers = shared or stack.enter_context(threads())

        # A new home's database takes a second to create, which passes while the source is read.
        is_new_home = not manifest.location.api_url and not home.database.exists()
        creating = stack.enter_context(ThreadPoolExecutor(1)).submit(create_if_missing, home) if is_new_home else None
        store = None if creating else schema.locate_for_push(work)
        if store and store.locate():
            schema.refuse_unsafe_changes(work, before, wanted, store)
        replaced = ingest(work, sources, options.limit, workers)
        if not sources and reading(before) != reading(settings):
            raise InputError("The settings now read rows differently. Give the source again, so that it is read anew.")
        store = store or schema.locate_for_push(work)
        _remove_replaced(work, store, replaced)
        schema.apply_schema(work, store, wanted)

        missing = link_images(work, sources, options.images, options.allow_private_urls, workers)
        published = refresh(work)
        if options.vectors:
            add_vectors(work, shared or stack.enter_context(threads(1)))
            refresh(work)
        return summarise(work, published, missing)


def _open_or_start(home: Home, name: str, settings: Settings, options: _Options) -> Dataset:
    dataset = Dataset.find(home, name)
    if dataset is None:
        location = Location(options.workspace or DEFAULT_WORKSPACE, configured_url() if options.remote else None)
        return Dataset(home, Manifest(name, settings, location, sample=options.is_sample))
    location = dataset.manifest.location
    if dataset.settings.task != settings.task:
        problem = f"holds {dataset.settings.task} data, not {settings.task}"
    elif options.remote and location.api_url != configured_url():
        problem = f"lives {f'on {location.api_url}' if location.api_url else 'in this home'}"
    elif options.workspace not in (None, location.workspace):
        problem = f"is in the workspace {location.workspace}"
    else:
        return dataset
    raise InputError(f"{name} already exists and {problem}. Choose another name with --name.")


def _remove_replaced(work: Work, store: Store, replaced: set[str]) -> None:
    if not replaced or not store.locate():
        return
    if answers := sum(response.item_id in replaced for response in store.responses()):
        raise InputError(
            f"With these `columns`, `values` or `seed`, the rows become other items, which would orphan "
            f"{counted(answers, 'answer')}. Undo that, or push under a new --name. Nothing was changed."
        )
    store.remove(replaced)


def _discard_unfinished(home: Home, name: str) -> None:
    if saved := Dataset.find(home, name):
        saved.remove_unlisted_rows()
    else:
        remove(home.datasets / name)
