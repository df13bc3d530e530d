"""`push`: sources to rows and items, items to records, then vectors."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from workspace import sample
from workspace.commands.opening import open_home
from workspace.commands.push_result import PushResult, summarise
from workspace.commands.recipe import Recipe, detect_recipe, find_recipe, name_for, open_sources, read_recipe
from workspace.embedded.accounts import DEFAULT_WORKSPACE
from workspace.enrich.cluster import cluster
from workspace.enrich.processes import processes
from workspace.errors import InputError, counted
from workspace.home import Home, HomePath
from workspace.home.dataset import NAME, Dataset, remove_leftovers
from workspace.home.manifest import Location, Manifest
from workspace.intake.sources import Intake, IntakeOptions
from workspace.judging.votes import read_votes
from workspace.model import Progress, Store, silent
from workspace.remote import configured_url
from workspace.settings import Settings
from workspace.sources.source import Source
from workspace.sync import checks, schema
from workspace.sync.refresh import refresh, refresh_with_vectors
from workspace.workers import Workers, threads

if TYPE_CHECKING:
    import datasets
    import pandas as pd

    Data: TypeAlias = str | Path | pd.DataFrame | datasets.Dataset


@dataclass(frozen=True)
class PushOptions:
    overlap: int | None
    workspace: str | None
    vectors: bool
    remote: bool
    intake: IntakeOptions = field(default_factory=IntakeOptions)
    trust_answers: bool = False
    ray: str | None = None
    is_sample: bool = False
    hidden_checks: float | None = None


def push(
    task: "Data",
    *sources: "Data",
    name: str | None = None,
    images: str | Path | None = None,
    config: str | None = None,
    split: str | None = None,
    limit: int | None = None,
    append: bool = False,
    overlap: int | None = None,
    hidden_checks: float | None = None,
    workspace: str | None = None,
    vectors: bool = True,
    remote: bool = False,
    allow_private_urls: bool = False,
    trust_answers: bool = False,
    ray: str | None = None,
    home: HomePath = None,
    progress: Progress = silent,
) -> PushResult:
    """Load sources into Argilla. Running it again does only what is missing, and touches no answer.

    `task` is a task's name, a settings file, or a folder or Hub id that Argilla exported. It can also be the first
    source, whose layout then tells the task. A source is a file, a folder, a Hub id, a DataFrame or a
    `datasets.Dataset`. Its new version replaces the old, unless `append` keeps the rows that it lacks.
    """
    for option, value in (("--limit", limit), ("--overlap", overlap)):
        if value is not None and value < 1:
            raise InputError(f"{option} must be at least 1.")
    intake = IntakeOptions(limit, image_folder(images), allow_private_urls, append)
    recipe, opened = find_recipe(task), open_home(home, progress)
    if recipe is None:
        sources, recipe = (task, *sources), _recipe_for_source(opened, task, name, config, split)
    name = name or recipe.name
    existing = Dataset.find(opened, name)
    settings = _settings_for(existing, recipe)
    names = list(sources or filter(None, [recipe.source]))
    if not names and (config or split or _awaits_default_source(existing, settings)):
        if settings.source is None:
            raise InputError(f"{task} names no `source`. Give a file, a folder or a Hub id after it.")
        names = [settings.source.dataset]
    if append and not names:
        raise InputError("--append keeps the rows of a source's earlier versions. Give that source too.")
    options = PushOptions(overlap, workspace, vectors, remote, intake, trust_answers, ray, hidden_checks=hidden_checks)
    return push_sources(opened, name, recipe, open_sources(settings, names, config, split), options, progress)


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
    if task not in sample.TASKS:
        raise InputError(f"There are samples of {', '.join(sample.TASKS)}.")
    recipe, options = read_recipe(task), PushOptions(overlap, workspace, vectors, remote, is_sample=True)
    return push_sources(
        open_home(home, progress), name or f"{task}-sample", recipe, [sample.source(task)], options, progress
    )


def image_folder(images: str | Path | None) -> Path | None:
    folder = Path(images).expanduser() if images else None
    if folder and not folder.is_dir():
        raise InputError(f"--images {folder} is not a folder. Give the folder that holds the image files.")
    return folder and folder.resolve()


def push_sources(
    home: Home, name: str, recipe: Recipe, sources: Sequence[Source], options: PushOptions, progress: Progress
) -> PushResult:
    """The steps of every push."""
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a dataset's name. Give --name with up to 80 letters, digits, dots and hyphens."
        )
    with ExitStack() as stack:
        stack.enter_context(home.changing(name, progress))
        dataset = _open_or_start(home, name, recipe.settings, options)
        stack.callback(remove_leftovers, home, name)
        before = _take_settings(dataset, recipe, options, has_sources=bool(sources))
        shared = stack.enter_context(cluster(options.ray)) if options.ray else None
        _refuse_unsafe_changes(dataset, before)
        with nullcontext(shared) if shared else processes() as decoders:
            intake = Intake(dataset, options.intake, decoders, progress)
            intake.run(sources)
        store = schema.store_for_push(dataset)
        _remove_misread(dataset, store, intake.misread)
        schema.apply_schema(dataset, store, options.overlap)
        published = refresh(dataset, store, progress)
        if options.vectors:
            workers: Workers = shared or stack.enter_context(threads(1))
            refresh_with_vectors(dataset, store, workers, progress)
        notes = [*recipe.notes, *(note for source in sources for note in source.notes)]
        return summarise(dataset, intake, published, notes)


def _recipe_for_source(home: Home, source: "Data", name: str | None, config: str | None, split: str | None) -> Recipe:
    """A dataset that exists reads its sources as it has so far."""
    existing = Dataset.find(home, name or name_for(source) or "")
    if existing and not existing.manifest.sample:
        return Recipe(existing.settings, existing.name, is_default=True)
    return detect_recipe(source, config, split)


def _settings_for(dataset: Dataset | None, recipe: Recipe) -> Settings:
    """A dataset keeps its settings until it is given a settings file. The sample's are not for real data."""
    if dataset and recipe.is_default and not dataset.manifest.sample:
        return dataset.settings
    return recipe.settings


def _take_settings(dataset: Dataset, recipe: Recipe, options: PushOptions, has_sources: bool) -> Settings:
    """Give the dataset the settings of this push, and return those that it had."""
    manifest, before = dataset.manifest, dataset.settings
    stays_a_sample = manifest.sample and (options.is_sample or not has_sources)
    if stays_a_sample:
        manifest.settings = sample.with_sample_origin(before if recipe.is_default else recipe.settings)
    else:
        manifest.settings = _settings_for(dataset, recipe)
    checks.take_setting(dataset, options.hidden_checks, before)
    manifest.sample = stays_a_sample
    manifest.trust_answers |= options.trust_answers
    return before


def _awaits_default_source(dataset: Dataset | None, settings: Settings) -> bool:
    """A dataset that came from elsewhere must not start a large download because its settings were pushed again."""
    if dataset is None:
        return True
    if settings.source is None:
        return False
    cut_off = [source for source in dataset.manifest.sources if source.is_current and not source.whole]
    return any(source.key.startswith(f"hf://{settings.source.dataset}/") for source in cut_off)


def _open_or_start(home: Home, name: str, settings: Settings, options: PushOptions) -> Dataset:
    dataset = Dataset.find(home, name)
    if dataset is None:
        location = Location(options.workspace or DEFAULT_WORKSPACE, configured_url() if options.remote else None)
        remove_leftovers(home, name)
        return Dataset(home, Manifest(name, settings, location, sample=options.is_sample))
    location = dataset.manifest.location
    if dataset.settings.task != settings.task:
        problem = f"holds {dataset.settings.task} data, not {settings.task}"
    elif options.remote and location.api_url != configured_url():
        problem = f"lives on {location.api_url}" if location.api_url else "lives in this home"
    elif options.workspace not in (None, location.workspace):
        problem = f"is in the workspace {location.workspace}"
    else:
        return dataset
    raise InputError(f"{name} already exists and {problem}. Choose another name with --name.")


def _refuse_unsafe_changes(dataset: Dataset, before: Settings) -> None:
    store = schema.store_for_push(dataset)
    if store.locate():
        schema.refuse_unsafe_changes(dataset, store, before)


def _remove_misread(dataset: Dataset, store: Store, misread: set[str]) -> None:
    if not misread or not store.locate():
        return
    if answers := sum(vote.item_id in misread for vote in read_votes(dataset, store).stored("annotator", "lead")):
        raise InputError(
            f"With these `columns`, `values` or `seed`, the rows become other items, which would orphan "
            f"{counted(answers, 'answer')}. Undo that, or push under a new --name. Nothing was changed."
        )
    dataset.records.forget(misread)
    store.remove(misread)
