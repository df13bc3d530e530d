"""Writing an export's votes, under pseudonyms."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from workspace.errors import counted
from workspace.formats.parquet import Shards
from workspace.judging.fates import Fates
from workspace.judging.votes import Votes
from workspace.model import PREFERENCE, Mask, seen_from
from workspace.signals.personal_data import Redactor
from workspace.tasks import task_of

VOTES = pa.schema(dict.fromkeys(("item_id", "annotator", "question", "value", "kind"), pa.string()))


def write_votes(folder: Path, fates: Fates, listed: Mask, kept: Mask) -> int:
    """Write the votes on the `listed` items, and return how many answers that was."""
    items, task, pseudonym = fates.dataset.items, task_of(fates.dataset), cache(fates.dataset.home.pseudonym)
    redactor = Redactor(fates.dataset)
    with Shards(folder / "votes", "train", VOTES) as shards:
        for vote in fates.votes.submitted:
            position = items.position.get(vote.item_id)
            if position is None or not listed[position]:
                continue
            swapped = bool(items.swapped[position])
            if kept[position]:
                swapped = task.exported_swapped(swapped, fates.outcomes[position])
            who = pseudonym("source" if vote.kind == "source" else "annotator", vote.voter)
            for question, answer in vote.values.items():
                value = _as_text(answer)
                if question == PREFERENCE and task.candidates == 2:
                    value = seen_from(swapped, value)
                else:
                    value = redactor.withholding(value)
                shards.add(dict(zip(VOTES.names, (vote.item_id, who, question, value, vote.kind), strict=True)))
        for position in np.flatnonzero(listed & (fates.overrides.of("keep") | fates.overrides.of("drop"))).tolist():
            override = fates.overrides.in_force[position]
            assert override
            cells = items.ids[position], pseudonym("lead", override.name), "override", override.decision, "lead"
            shards.add(dict(zip(VOTES.names, cells, strict=True)))
    return shards.count


def exclusion_note(votes: Votes) -> str:
    """For the card, which names nobody."""
    voters = [vote.voter for vote in votes.excluded if vote.status != "draft"]
    if not voters:
        return ""
    return (
        f"The lead excluded {counted(len(set(voters)), 'annotator')}, with {counted(len(voters), 'answer')}, "
        "from every verdict, figure and file here."
    )


def _as_text(answer: Any) -> str:
    return answer if isinstance(answer, str) else msgspec.json.encode(answer).decode()
