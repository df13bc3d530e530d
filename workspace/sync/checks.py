"""Choosing the settled items that the server may deal as hidden checks, and what each then suggests."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from workspace.embedded.schedule import MISLEADING_SHARE, lot
from workspace.embedded.store import LocalStore
from workspace.errors import InputError
from workspace.home.dataset import Dataset
from workspace.judging.fates import Fates
from workspace.judging.settled import Evidence, contradicts, scored_questions
from workspace.model import Item, Labels, Store
from workspace.model.people import Check
from workspace.settings import MOST_HIDDEN_CHECKS, Settings
from workspace.statistics.marks import standing
from workspace.sync.records import RecordMaker
from workspace.tasks import task_of

MOST_OF_A_KIND = 1000  # at a twentieth, both kinds last one person for 40,000 answers
# Labels that the source gives less often than this, beside its commonest, would give a check away.
PLAUSIBLE_SHARE = 0.02


def take_setting(dataset: Dataset, share: float | None, before: Settings) -> None:
    """A push's option comes before its settings file. With neither, a dataset keeps the share that it has."""
    given = (share, dataset.settings.hidden_checks, before.hidden_checks)
    share = next((value for value in given if value is not None), None)
    if share is not None and not 0 <= share <= MOST_HIDDEN_CHECKS:
        raise InputError(f"--hidden-checks must be a share from 0 to {MOST_HIDDEN_CHECKS}, such as 0.05 for 5%.")
    if share and dataset.is_remote:
        raise InputError("Another Argilla server cannot deal hidden checks. Push with --hidden-checks 0.")
    if share and not scored_questions(dataset):
        raise InputError("Hidden checks need a `label_selection` question. Add one, or push with --hidden-checks 0.")
    dataset.manifest.settings = replace(dataset.settings, hidden_checks=share)


def take_share(dataset: Dataset, store: Store) -> bool:
    """Give the server the settings' share of checks, and return whether it had another."""
    wanted = dataset.settings.hidden_checks or 0.0
    if not isinstance(store, LocalStore) or store.check_share() == wanted:
        return False
    store.set_check_share(wanted)
    return True


def offer_checks(fates: Fates, store: LocalStore) -> None:
    dataset, items = fates.dataset, fates.dataset.items
    evidence = Evidence.of(dataset, fates.votes)
    found = standing(evidence)
    usable = items.mask(found.settled) & ~items.withdrawn & ~items.mask(_to_drop(fates)) & ~fates.overrides.of("drop")
    secret, plausible = dataset.home.keys.pseudonyms, _plausible(fates, evidence)
    planned, kinds = {}, Counter[bool]()
    for item_id in sorted(items.ids_of(usable), key=lambda item_id: lot(secret, item_id)):
        labels, misleads = suggested_labels(found.settled[item_id], plausible, secret + item_id)
        if kinds[misleads] < MOST_OF_A_KIND:
            kinds[misleads] += 1
            planned[item_id] = labels, misleads
    task, maker, checks = task_of(dataset), RecordMaker(dataset, store, fates.findings), {}
    for item in dataset.read_items(items.mask(planned)):
        labels, misleads = planned[item.id]
        shown = task.suggestions(_relabelled(item, labels, evidence))
        # Where a model's label stands in the place of the source's, the check is under the model's name too.
        by_model = maker.model_suggestions(item.id)
        shown |= {name: replace(given, value=labels.get(name, given.value)) for name, given in by_model.items()}
        checks[item.id] = Check(shown, misleads)
    store.offer_checks(checks, found.known)


def suggested_labels(right: Labels, plausible: list[Labels], secret: str) -> tuple[Labels, bool]:
    """The commonest right labels or the commonest wrong ones, by lot if there are both, and whether they mislead."""
    wrong = [labels for labels in plausible if contradicts(labels, right)]
    sound = [labels for labels in plausible if not contradicts(labels, right)]
    if wrong and (not sound or lot(secret, "kind") < MISLEADING_SHARE):
        return wrong[0], True
    return next(iter(sound), {}), False


def _plausible(fates: Fates, evidence: Evidence) -> list[Labels]:
    """What other records suggest, the commonest first. In instruction data, that is only ever `accept`."""
    said = fates.dataset.items.labels.map(lambda labels: tuple(evidence.labels(labels).items())).counts()
    if not fates.dataset.settings.comparison:
        said.update(tuple(evidence.labels(vote.values).items()) for vote in fates.votes.opinions.values())
    del said[()]
    most = max(said.values(), default=0)
    return [dict(labels) for labels, count in said.most_common() if count >= PLAUSIBLE_SHARE * most]


def _to_drop(fates: Fates) -> Iterator[str]:
    """Such as an item with personal data, which nobody should be shown again."""
    for found in fates.findings.all:
        if found.action == "drop":
            yield from (reading.item_id for reading in found.readings)


def _relabelled(item: Item, labels: Labels, evidence: Evidence) -> Item:
    return replace(item, labels={q: label for q, label in item.labels.items() if q not in evidence.questions} | labels)
