"""What the server has done for its datasets while people work. Run as a program, it does so once for one dataset."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from workspace.commands.opening import changing, open_fates
from workspace.errors import WorkspaceError
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.model import silent
from workspace.stores import open_store
from workspace.sync.publish import are_outdated
from workspace.sync.queue import rank_queue
from workspace.sync.refresh import refresh

CHECK_SECONDS = 10
ANSWERS_BETWEEN_RANKINGS = 20
REST_AFTER_RANKING = 10  # times as long as the ranking took


def keep_ranking(home: Home) -> None:
    """The work runs in a process of its own at low priority, so that it neither holds the GIL nor keeps its memory."""
    for dataset in _local_datasets(home):
        if are_outdated(dataset):
            _run_apart(dataset)
    ranked_at: dict[str, int] = {}
    while True:
        time.sleep(CHECK_SECONDS)
        for dataset in _local_datasets(home):
            with suppress(WorkspaceError):  # it is being pushed or deleted
                answers = open_store(dataset).tally().get("submitted", 0)
                if answers >= ranked_at.get(dataset.name, 0) + ANSWERS_BETWEEN_RANKINGS:
                    ranked_at[dataset.name] = answers
                    time.sleep(REST_AFTER_RANKING * _run_apart(dataset))


def _local_datasets(home: Home) -> list[Dataset]:
    return [dataset for dataset in Dataset.all(home) if not dataset.is_remote]


def _run_apart(dataset: Dataset) -> float:
    began = time.monotonic()
    subprocess.run([sys.executable, "-m", __name__, dataset.home.path, dataset.name], check=False)
    return time.monotonic() - began


def _update(home: str, name: str) -> None:
    if are_outdated(Dataset.open(Home(home), name)):
        with changing(name, home, silent) as dataset:
            refresh(dataset, open_store(dataset), silent)
    else:
        rank_queue(*open_fates(name, home, silent))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)
    with suppress(WorkspaceError):  # it has been deleted meanwhile
        _update(*sys.argv[1:])
