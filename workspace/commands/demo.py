"""`demo`: a made-up dataset with an audit that simulated annotators have answered, to try the lead's page on."""

import random
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta

from workspace.commands.audit import audit
from workspace.commands.opening import open_home
from workspace.commands.push import PushOptions, push_sources
from workspace.commands.push_result import PushResult
from workspace.commands.recipe import read_recipe
from workspace.embedded import accounts
from workspace.embedded.connection import connect
from workspace.errors import InputError
from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.model import PREFERENCE, Progress, Record, Response, silent
from workspace.model.votes import OTHER_SIDE
from workspace.sample import demo as rows
from workspace.signals.stored import read_audit
from workspace.stores import open_store

NAME = "demo"
AUDIT_SIZE = 100
CAREFUL, CARELESS = ("simulated-1", "simulated-2", "simulated-3"), "simulated-always-a"
SLIPS, CARELESS_ANSWERS, SECONDS_APART = 0.02, 40, 6


def demo(*, vectors: bool = True, home: HomePath = None, progress: Progress = silent) -> PushResult:
    """Push the dataset `demo`. Its pictures are drawn in code, and its labels and answers are simulated."""
    opened = open_home(home, progress)
    if (existing := Dataset.find(opened, NAME)) and not existing.manifest.sample:
        raise InputError(f"{opened.path} has a dataset of yours named {NAME}. Set WORKSPACE_HOME to another folder.")
    options = PushOptions(None, None, vectors, remote=False, is_sample=True)
    pushed = push_sources(opened, NAME, read_recipe("pairs"), [rows.source()], options, progress)
    if not open_store(Dataset.open(opened, NAME)).responses():
        audit(NAME, AUDIT_SIZE, home=opened.path, progress=progress)
        dataset = Dataset.open(opened, NAME)
        records = [Record(answer.item_id, responses=[answer]) for answer in _answers(dataset, _people(opened))]
        list(open_store(dataset).write([records]))
    return pushed


def _people(home: Home) -> dict[str, str]:
    """Their ids by name. Nobody can sign in as one of them."""
    names = [*CAREFUL, CARELESS]
    with closing(connect(home)) as db:
        present = {account.username for account in accounts.listing(db)}
        new = [name for name in names if name not in present]
        accounts.add(db, new, "annotator", accounts.DEFAULT_WORKSPACE)
        accounts.disable(db, home, new)
        return {name: accounts.user_id(db, name) for name in names}


def _answers(dataset: Dataset, people: dict[str, str]) -> list[Response]:
    given = list(_choices(dataset))
    start = datetime.now(UTC).replace(tzinfo=None) - timedelta(seconds=SECONDS_APART * len(given))
    return [
        Response(item_id, people[name], "submitted", {PREFERENCE: side}, at=start + timedelta(0, SECONDS_APART * turn))
        for turn, (item_id, name, side) in enumerate(given)
    ]


def _choices(dataset: Dataset) -> Iterator[tuple[str, str, str]]:
    """Who chose which side of which item. As on a real server, a disagreement in the audit goes to a second person."""
    rng, draws, careless_left = random.Random(0), read_audit(dataset), CARELESS_ANSWERS
    for item, row in dataset.read_rows(~dataset.items.withdrawn):
        if item.id in draws:
            right = "a" if item.answers[0] == row[rows.TRUE_ANSWER] else "b"
            for name in rng.sample(CAREFUL, 2):
                side = OTHER_SIDE[right] if rng.random() < SLIPS else right
                yield item.id, name, side
                if side == item.labels[PREFERENCE]:
                    break
        elif careless_left:
            careless_left -= 1
            yield item.id, CARELESS, "a"
