"""Checking a dataset again, deleting it, and starting a settings file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workspace.errors import InputError, counted
from workspace.home.dataset import Dataset
from workspace.home.files import remove
from workspace.model import Progress, silent
from workspace.pipeline.check import run_checks
from workspace.pipeline.ledger import leak_note
from workspace.pipeline.refresh import refresh
from workspace.pipeline.work import HomePath, changing, store_at
from workspace.settings import BUNDLED, TASKS


@dataclass(frozen=True)
class CheckResult:
    items: int
    findings: dict[str, int]
    actions: dict[str, str]
    leak_note: str


def check(name: str, *, against: Sequence[str] = (), home: HomePath = None, progress: Progress = silent) -> CheckResult:
    """Run the checks again and show their findings in Argilla. The datasets in `against` are remembered."""
    with changing(name, home, progress) as work:
        for other in against:
            if Dataset.open(work.home, other).name == name:
                raise InputError(f"{name} cannot be checked against itself. Name another dataset.")
        work.manifest.against = sorted({*work.manifest.against, *against})
        work.manifest.done.pop("queue", None)
        run_checks(work)
        refresh(work)
        found = work.manifest.findings
        return CheckResult(work.manifest.items, found, {r: work.settings.action(r) for r in found}, leak_note(work)[0])


def delete(name: str, *, destroy_answers: bool = False, home: HomePath = None, progress: Progress = silent) -> int:
    """Delete a dataset from Argilla and from the home, and return how many answers went with it."""
    with changing(name, home, progress) as work:
        main = store_at(work.home, name, work.manifest.location)
        stores = [store for store in (work.review_store, main) if store and store.locate()]
        answers = sum(
            store.tally().get(status, 0) for store in stores for status in ("submitted", "draft", "discarded")
        )
        if answers and not destroy_answers:
            raise InputError(
                f"{name} has {counted(answers, 'answer')}, which deleting it would destroy. "
                "Export it or make a backup, then pass --destroy-answers."
            )
        for store in stores:
            store.delete()
        # Another dataset's push may be counting on an image that it has not yet listed as its own.
        others = [folder.name for folder in work.home.datasets.iterdir() if folder.name != name]
        if not any(work.home.is_locked(f"dataset-{other}") for other in others):
            used = (dataset.image_shas.value for dataset in Dataset.all(work.home) if dataset.name != name)
            work.images.discard(work.dataset.image_shas.value.difference(*used))
        remove(work.dataset.path / "manifest.json")
        remove(work.dataset.path)
    return answers


def init(task: str, file: str | Path) -> tuple[Path, Path]:
    """Write a copy of a task's settings, with its guidelines beside it, to edit for your own data."""
    settings = Path(file).expanduser()
    guidelines = settings.with_suffix(".md")
    if task not in TASKS or settings.suffix not in (".yaml", ".yml"):
        raise InputError(f"Give one of {', '.join(TASKS)} and a file name that ends in .yaml.")
    if taken := next((path for path in (settings, guidelines) if path.exists()), None):
        raise InputError(f"{taken} exists. Choose another name.")
    text = (BUNDLED / "settings" / f"{task}.yaml").read_text(encoding="utf-8")
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text(text.replace(f"guidelines: {task}.md", f"guidelines: {guidelines.name!r}"), encoding="utf-8")
    guidelines.write_bytes((BUNDLED / "guidelines" / f"{task}.md").read_bytes())
    return settings, guidelines
