"""Pushing pairs of texts, and judging them without a server."""

import json
from collections.abc import Iterable
from pathlib import Path

import yaml

from workspace import api
from workspace.commands.opening import open_fates
from workspace.home.dataset import Dataset
from workspace.judging.fates import Fates
from workspace.judging.findings import Findings
from workspace.judging.verdicts import Verdicts
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Json, Vote, seen_from, silent

SETTINGS = Path(__file__).parents[1] / "settings" / "vision-mix.yaml"


def push_pairs(name: str, rows: Iterable[Json], home: Path) -> Dataset:
    """Rows of `prompt`, `chosen` and `rejected`. No check drops any."""
    settings = yaml.safe_load(SETTINGS.read_text())
    settings["columns"]["image"] = []
    settings["checks"] = {}
    home.mkdir(parents=True, exist_ok=True)
    (home / "pairs.yaml").write_text(yaml.safe_dump(settings))
    (source := home / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    api.push(home / "pairs.yaml", source, name=name, vectors=False, home=home)
    return open_fates(name, home, silent)[0].dataset


def vote(dataset: Dataset, position: int, voter: str, choice: str) -> Vote:
    """`choice` is chosen, rejected or tie."""
    label = dataset.items.labels[position][PREFERENCE]
    said = "tie" if choice == "tie" else seen_from(choice == "rejected", label)
    return Vote(dataset.items.ids[position], voter, "annotator", {PREFERENCE: said})


def fates_with(dataset: Dataset, cast: list[Vote]) -> Fates:
    votes = Votes(cast)
    return Fates(dataset, votes, Verdicts(dataset, votes), Findings(dataset))
