"""What a push's TASK argument stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workspace.errors import InputError
from workspace.judging import conditions
from workspace.layouts.argilla_export import disk_notes
from workspace.layouts.argilla_settings import read_argilla_settings
from workspace.model import REASONS
from workspace.settings import TASKS, Settings, load_settings, settings_path
from workspace.signals import SIGNALS
from workspace.sources import HUB_ID
from workspace.sources.hub import download_argilla_settings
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


def read_recipe(task: str) -> Recipe:
    path = Path(task).expanduser()
    if task not in TASKS and _is_argilla_export(task, path):
        settings = read_argilla_settings(path if path.is_dir() else download_argilla_settings(task))
        name = re.sub(r"[^\w .-]+", "-", path.resolve().name).strip(" .-")
        records = path / "records.json"
        if not records.is_file():
            return Recipe(settings, name, source=task)
        return Recipe(settings, name, source=str(records), notes=tuple(disk_notes(settings)))
    path = settings_path(task)
    settings = load_settings(path)
    if problem := next(_problems(settings), None):
        raise InputError(f"{path}: {problem}.")
    return Recipe(settings, path.stem, is_default=task in TASKS)


def _is_argilla_export(task: str, path: Path) -> bool:
    if path.exists():
        return (path / ".argilla").is_dir()
    return bool(HUB_ID.fullmatch(task)) and path.suffix.lower() not in (".yaml", ".yml")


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
