"""What a push's first argument stands for: a task, a settings file, an export of Argilla's, or just a source."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workspace.errors import InputError
from workspace.judging import conditions
from workspace.layouts.argilla_export import disk_notes
from workspace.layouts.argilla_settings import read_argilla_settings
from workspace.layouts.detect import detect_task
from workspace.layouts.reader import RowReader
from workspace.model import REASONS
from workspace.settings import TASKS, Settings, load_settings, settings_path
from workspace.signals import SIGNALS
from workspace.sources import HUB_ID, open_source
from workspace.sources.hub import download_argilla_settings
from workspace.sources.memory import open_in_memory
from workspace.sources.readers import READERS, kind_of
from workspace.sources.source import Source
from workspace.sources.text import DECOMPRESSORS
from workspace.tasks import task_for


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    # The dataset's name, unless another is given.
    name: str
    # A task's own settings are only for a new dataset. One that exists keeps those that it has.
    is_default: bool = False
    # The source, for an export of Argilla's, which holds both.
    source: str | None = None
    # Sentences for the push's summary.
    notes: tuple[str, ...] = ()


def find_recipe(argument: Any) -> Recipe | None:
    """None if it is a source, whose task has still to be told."""
    if not isinstance(argument, str | Path):
        return None
    task, path = str(argument), Path(argument).expanduser()
    if task in TASKS or path.suffix.lower() in (".yaml", ".yml"):
        return read_recipe(task)
    if path.exists() or kind_of(task) in READERS:
        folder = path if (path / ".argilla").is_dir() else None
    elif HUB_ID.fullmatch(task):
        folder = download_argilla_settings(task)
    else:
        return read_recipe(task)  # which says what it could have been
    return _of_argilla_export(task, folder) if folder else None


def read_recipe(task: str) -> Recipe:
    path = settings_path(task)
    settings = load_settings(path)
    if problem := next(_problems(settings), None):
        raise InputError(f"{path}: {problem}.")
    return Recipe(settings, path.stem, is_default=task in TASKS)


def detect_recipe(source: Any, config: str | None, split: str | None) -> Recipe:
    """The task's own settings for a source, by its first rows."""
    candidates = {task: load_settings(settings_path(task)) for task in TASKS}
    known = {name for settings in candidates.values() for name in RowReader(settings).columns.known}
    task = detect_task(_open(source, known, config, split), candidates)
    note = f"Taken to be {task} data. To choose another task, name it before the source."
    return Recipe(candidates[task], name_for(source) or task, is_default=True, notes=(note,))


def name_for(source: Any) -> str | None:
    """A dataset's name, from that of its file, folder or Hub id."""
    if not isinstance(source, str | Path):
        return None
    path = Path(source).expanduser().absolute()
    path = path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path
    name = path.stem if kind_of(path.name) in READERS else path.resolve().name
    return re.sub(r"[^\w .-]+", "-", name)[:80].strip(" .-")


def open_sources(settings: Settings, sources: Sequence[Any], config: str | None, split: str | None) -> list[Source]:
    known = RowReader(settings).columns.known
    if sum(not isinstance(source, str | Path) for source in sources) > 1:
        raise InputError("Give one DataFrame or Dataset at a time: join them first, or push the next with `append`.")
    opened = []
    for source in sources:
        name = str(source) if isinstance(source, str | Path) else ""
        opened.append(_open(source, known, *settings.config_and_split(name, config, split)))
    return opened


def _open(source: Any, known: Collection[str], config: str | None, split: str | None) -> Source:
    if isinstance(source, str | Path):
        return open_source(str(source), known, config, split)
    return open_in_memory(source, config)


def _of_argilla_export(task: str, folder: Path) -> Recipe:
    settings, name, records = read_argilla_settings(folder), name_for(task) or "imported", folder / "records.json"
    if not records.is_file():
        return Recipe(settings, name, source=task)
    return Recipe(settings, name, source=str(records), notes=tuple(disk_notes(settings)))


def _problems(settings: Settings) -> Iterator[str]:
    yield from task_for(settings).problems()
    signals = {signal.name: signal for signal in SIGNALS}
    for name, check in settings.checks.items():
        if name not in signals:
            yield f"`checks` has no {name!r}, only {', '.join(signals)}. Your own conditions go under `rules`"
        elif signals[name].default_threshold <= 1 < (check.threshold or 0):
            yield f"`checks.{name}.threshold` must be at most 1"
    for name, rule in settings.rules.items():
        if name in REASONS or name in signals:
            yield f"`rules.{name}` has the name of one of our own reasons. Give it another"
        try:
            conditions.parse(rule.conditions)
        except InputError as error:
            yield f"`rules.{name}.where`: {str(error).partition(' In a shell')[0].rstrip('.')}"
