"""What the models that `suggest` asked make of the source's labels, and why."""

from typing import NamedTuple

from workspace.home.dataset import Dataset
from workspace.judging.votes import Votes
from workspace.model import Column
from workspace.model.votes import disagree
from workspace.signals.stored import ASKED_FOR_AUDIT, REASONING, held_out, read_audit
from workspace.tasks import task_of

VERDICT, REASONS_GIVEN = "judge-verdict", "judge-reasoning"
AGREES, DISAGREES, UNSURE = "agrees", "disagrees", "unsure"
# What came of asking, where the model's answer changed with the order of the sides.
FLIPPED = "flipped"


class Reasoning(NamedTuple):
    model: str
    text: str


def models_asked(dataset: Dataset) -> list[str]:
    return [name.removeprefix(REASONING) for name in dataset.signals.versions() if name.startswith(REASONING)]


def asked_of(dataset: Dataset, model: str) -> set[str]:
    """The items on which a model has given its reply."""
    voted = {vote.item_id for vote in dataset.votes.read() if (vote.kind, vote.voter) == ("model", model)}
    return voted | dataset.signals.values(REASONING + model).keys()


def verdicts(dataset: Dataset) -> Column[str | None]:
    """Whether the last model that answered agrees with the source. None where there is nothing to compare."""
    items, closed = dataset.items, set(task_of(dataset).closed_questions)
    column: Column[str | None] = Column.filled(len(items), None)
    for model in models_asked(dataset):
        results = dataset.signals.values(REASONING + model)
        column = column.setting(items.mask(i for i, result in results.items() if result == FLIPPED), UNSURE)
    found: dict[str, list[str]] = {AGREES: [], DISAGREES: []}
    for item_id, opinion in Votes(dataset.votes.read()).opinions.items():
        source = items.labels[items.position[item_id]] if item_id in items.position else {}
        if closed & source.keys() & opinion.values.keys():
            found[DISAGREES if disagree(opinion.values, source) else AGREES].append(item_id)
    for verdict, item_ids in found.items():
        column = column.setting(items.mask(item_ids), verdict)
    return column


def verdicts_as_if_unaudited(dataset: Dataset, teaching: bool = False) -> Column[str | None]:
    """Without those that an item has only for being in the audit. It stands for unread items, which have none.

    With `teaching`, the part of the audit that the risk learns from keeps them.
    """
    hidden = set(dataset.signals.values(ASKED_FOR_AUDIT))
    if teaching:
        hidden.intersection_update(held_out(read_audit(dataset)))
    return verdicts(dataset).setting(dataset.items.mask(hidden), None)


def reasonings(dataset: Dataset) -> dict[str, Reasoning]:
    """By item, that of the model whose verdict counts. It is for the lead: annotators must never be shown it."""
    opinions, found = Votes(dataset.votes.read()).opinions, {}
    for model in models_asked(dataset):
        for reading in dataset.signals.readings(REASONING + model):
            opinion = opinions.get(reading.item_id)
            if reading.detail and (opinion is None or opinion.voter == model):
                found[reading.item_id] = Reasoning(model, reading.detail)
    return found
