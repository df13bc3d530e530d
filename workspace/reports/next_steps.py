"""What is most worth doing next with a dataset. The lead's page, the report and `status` all say this."""

import math
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from workspace.embedded import accounts
from workspace.embedded.store import LocalStore
from workspace.errors import counted
from workspace.home.vectors import has_all_vectors
from workspace.judging.fates import Fates
from workspace.judging.selection import SUGGESTED_SHARE
from workspace.model import Json, Store
from workspace.signals import image_faults
from workspace.signals.leaks import NO_BENCHMARK, leak_note
from workspace.signals.stored import NOT_COVERED, read_audit, read_cohorts
from workspace.statistics.audit import labelled
from workspace.statistics.sample import MOST_UNSEEN

STEPS_SHOWN = 3
# About this many draws measure an error rate to within 4 points, and each origin gets enough for a figure of its own.
AUDIT_DRAWS, FEWEST_DRAWS_FOR_AN_ORIGIN = 400, 30
FEWEST_ITEMS_TO_AUDIT = 50


@dataclass(frozen=True)
class Step:
    """`kind` and `arguments` tell the lead's page which button does the same as the command."""

    kind: str
    title: str
    why: str
    command: str
    arguments: Json = field(default_factory=dict)


def next_steps(fates: Fates, store: Store, people: list[Json]) -> list[Step]:
    """The most pressing first: what spoils the data, what measures it, what is waiting, and then the export."""
    advisers = (_team(fates, store, people), _images(fates), _audit(fates), _waiting(fates), _finishing(fates, store))
    return list(islice((step for adviser in advisers for step in adviser), STEPS_SHOWN))


def _team(fates: Fates, store: Store, people: list[Json]) -> Iterator[Step]:
    for person in people:
        if person["marks"] and not person["excluded"]:
            name = person["name"]
            why = f"{' '.join(person['marks'])} Their answers count until you exclude them, which can be undone."
            yield Step("exclude", f"Consider excluding {name}", why, _command("users", "exclude", name), {"who": name})
    if isinstance(store, LocalStore) and not people and len(accounts.listing(store.db)) < 2:
        why = "There is only the owner's account. Each person gets a password."
        yield Step("users", "Add your annotators", why, _command("users", "add", "annotator-1", "annotator-2"))


def _images(fates: Fates) -> Iterator[Step]:
    if missing := len(fates.findings[image_faults.MISSING.name]):
        why = f"{counted(missing, 'item')} cannot be judged or exported without them."
        yield Step("push", "Add the missing images", why, _command("push", fates.dataset.name, "--images", "FOLDER"))


def _audit(fates: Fates) -> Iterator[Step]:
    dataset, items = fates.dataset, fates.dataset.items
    live, draws = ~items.withdrawn, read_audit(dataset)
    if (labelled(fates) & live).sum() < FEWEST_ITEMS_TO_AUDIT and not draws:
        return
    origins = items.origins.take(items.mask(draws) if draws else live).counts()
    if not draws:
        size = max(math.ceil(AUDIT_DRAWS / len(origins)), FEWEST_DRAWS_FOR_AN_ORIGIN)
        size = min(size, max(origins.values()) // 2)
        why = "There is no error rate until people have judged a blind random sample. It is served first."
        yield Step("audit", "Draw an audit", why, _command("audit", dataset.name, "--size", size), {"size": size})
    elif (late := int((live & (read_cohorts(dataset) == NOT_COVERED)).sum())) > MOST_UNSEEN * live.sum():
        size = max(origins.values(), default=AUDIT_DRAWS)
        why = f"{counted(late, 'row')} came after it, so the error rate says nothing of them."
        command = _command("audit", dataset.name, "--size", size)
        yield Step("audit", "Draw the audit again", why, command, {"size": size})
    elif waiting := unanswered_draws(fates):
        why = f"{waiting:,} of its {counted(len(draws), 'item')} are left, at the front of everyone's queue."
        yield Step("answer", "Have the audit answered", why, _command("serve"))


def unanswered_draws(fates: Fates) -> int:
    items = fates.dataset.items
    left = read_audit(fates.dataset).keys() - fates.votes.answered - fates.votes.deleted
    return int((items.mask(left) & ~items.withdrawn).sum()) if left else 0


def _waiting(fates: Fates) -> Iterator[Step]:
    dataset = fates.dataset
    if waiting := int(fates.awaiting_review.sum()):
        why = "Their votes are split, or you sent them to review. Your answer there is final."
        yield Step("review", f"Settle {counted(waiting, 'item')}", why, _command("review", dataset.name))


def _finishing(fates: Fates, store: Store) -> Iterator[Step]:
    dataset, name = fates.dataset, fates.dataset.name
    unread = int(fates.outcomes.where(lambda outcome: outcome.review == "unreviewed" and not outcome.reason).sum())
    is_measured = bool(read_audit(dataset)) and not unanswered_draws(fates)
    if is_measured and unread:
        why = "The audit shows how the error falls as the riskiest unread rows are left out."
        yield Step("cut", "Choose the cut", why, _command("export", name, "best", "--keep", SUGGESTED_SHARE))
    if leak_note(dataset) == NO_BENCHMARK and dataset.rows.has_pictures:
        why = "Until a benchmark is in this home, nothing finds its pictures among your rows."
        yield Step("push", "Check for benchmark leaks", why, _command("push", "visit-bench"))
    if dataset.settings.embedding and not has_all_vectors(dataset):
        why = "Topics, Find similar and the check for paraphrases need them. People can work meanwhile."
        yield Step("push", "Add the vectors", why, _command("push", name))
    if pending := store.tally().get("pending", 0):
        why = f"{counted(pending, 'record')} still want answers. The likeliest errors come first."
        yield Step("answer", "Have more answered", why, _command("serve"))
    why = "It explains every dropped row, and a trainer reads it as it is."
    yield Step("export", "Export the cleaned rows", why, _command("export", name, "cleaned"))


def _command(*words: object) -> str:
    return f"workspace {shlex.join(map(str, words))}"
