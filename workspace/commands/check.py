"""`check`: running the checks again."""

from collections.abc import Sequence
from dataclasses import dataclass

from workspace.commands.opening import changing
from workspace.errors import InputError
from workspace.home import HomePath
from workspace.home.dataset import Dataset
from workspace.judging.findings import Findings
from workspace.model import Progress, silent
from workspace.signals.leaks import leak_note
from workspace.stores import open_store
from workspace.sync.refresh import refresh


@dataclass(frozen=True)
class CheckResult:
    items: int
    findings: dict[str, int]
    actions: dict[str, str]
    leak_note: str


def check(name: str, *, against: Sequence[str] = (), home: HomePath = None, progress: Progress = silent) -> CheckResult:
    """Run the checks again and show their findings in Argilla. The datasets in `against` are remembered."""
    with changing(name, home, progress) as dataset:
        for other in against:
            if Dataset.open(dataset.home, other).name == name:
                raise InputError(f"{name} cannot be checked against itself. Name another dataset.")
        dataset.manifest.against = sorted({*dataset.manifest.against, *against})
        refresh(dataset, open_store(dataset), progress, force=True)
        findings = Findings(dataset)
    actions: dict[str, str] = {reason: findings.actions[reason] for reason in findings.counts}
    return CheckResult(dataset.manifest.items, findings.counts, actions, leak_note(dataset).text)
