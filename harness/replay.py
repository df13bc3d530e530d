"""How well the queue finds a source's errors: GPT-4's MT-Bench verdicts as the source, people's votes replayed."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from workspace import api
from workspace.commands.opening import open_fates
from workspace.embedded.connection import connect
from workspace.judging.ballots import majority
from workspace.model import PREFERENCE, Record, Response, silent
from workspace.serving.background import ANSWERS_BETWEEN_RANKINGS
from workspace.sync.queue import rank_queue


class Lift(NamedTuple):
    items: int
    found: int
    by_chance: float

    @property
    def lift(self) -> float:
        return self.found / self.by_chance


def queue_lift(gpt4_votes: Path, human_votes: Path, home: Path) -> Lift:
    """A verdict is wrong where the people who judged that pair have a majority for something else."""
    for name, votes in (("source", gpt4_votes), ("people", human_votes)):
        api.push("arena", votes, name=name, vectors=False, home=home)
    (source, store), (people, _) = (open_fates(name, home, silent) for name in ("source", "people"))
    cast = {i: {vote.voter: vote.values[PREFERENCE] for vote in votes} for i, votes in people.votes.by_judges.items()}
    said = {item.id: item.labels[PREFERENCE] for item in source.dataset.read_items()}
    wrong = {i: truth != said[i] for i in said if i in cast and (truth := majority(cast[i].values()))}
    accounts: dict[str, str] = defaultdict(lambda: uuid4().hex)
    seen: list[str] = []
    while (left := len(wrong) // 10 - len(seen)) > 0:
        queue = connect(source.dataset.home).execute(
            "SELECT external_id FROM ws_records JOIN records ON records.id = record_id "
            "WHERE dataset_id = ? AND ws_records.status = 'pending' ORDER BY rank, n",
            [store.locate()],
        )
        served = [item for (item,) in queue if item in wrong][: min(left, ANSWERS_BETWEEN_RANKINGS)]
        answers = {
            i: [Response(i, accounts[p], "submitted", {PREFERENCE: v}) for p, v in cast[i].items()] for i in served
        }
        list(store.write([[Record(item, responses=responses) for item, responses in answers.items()]]))
        seen += served
        rank_queue(*open_fates("source", home, silent))
    return Lift(len(wrong), sum(wrong[item] for item in seen), len(seen) * sum(wrong.values()) / len(wrong))
