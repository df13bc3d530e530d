"""A few items for each finding, small enough to show on a page."""

from collections import defaultdict
from itertools import islice

from workspace.enrich.images import data_url, preview
from workspace.home.dataset import Dataset
from workspace.judging import opinions
from workspace.judging.fates import Fates
from workspace.judging.findings import Findings
from workspace.model import Item, Json, Reading
from workspace.signals import flagged_unsafe, personal_data
from workspace.signals.stored import read_audit
from workspace.signals.text_faults import personal_data as personal_data_in

EXAMPLES_OF_EACH = 3
OBJECTIONS = 10
EXCERPT_CHARACTERS = 220
THUMBNAIL_SIDE = 240
# A report gets forwarded, so these rows are counted and never shown.
NOT_SHOWN = (personal_data.SIGNAL.name, flagged_unsafe.SIGNAL.name)


def examples(dataset: Dataset, findings: Findings) -> dict[str, list[Json]]:
    chosen = _chosen(dataset, findings)
    wanted = defaultdict(set)
    for reading in (reading for readings in chosen.values() for reading in readings):
        for name, item_id in _sides(dataset, reading):
            wanted[name].add(item_id)
    excerpts = {}
    for name, item_ids in wanted.items():
        if holder := dataset if name == dataset.name else Dataset.find(dataset.home, name):
            for item in holder.read_items(holder.items.mask(item_ids)):
                excerpts[name, item.id] = _excerpt(holder, item, with_text=holder is dataset)
    return {
        reason: [
            {"detail": r.detail, "items": [excerpts[side] for side in _sides(dataset, r) if side in excerpts]}
            for r in readings
        ]
        for reason, readings in chosen.items()
    }


def objections(fates: Fates) -> list[Json]:
    """A few items on which a model disagrees with the source, with its reasoning."""
    dataset, reasonings = fates.dataset, opinions.reasonings(fates.dataset)
    if not reasonings:
        return []
    # The page may reach an annotator, who must not learn the source's answer to an audit item.
    hidden = _unfit_to_show(dataset, fates.findings) | read_audit(dataset).keys()
    disputed = dataset.items.ids_of(opinions.verdicts(dataset).where(lambda verdict: verdict == opinions.DISAGREES))
    fit = (i for i in disputed if i in reasonings and i not in hidden and not any(personal_data_in(reasonings[i].text)))
    return [
        {"item": _excerpt(dataset, item, with_text=True), "source": item.labels} | reasonings[item.id]._asdict()
        for item in dataset.read_items(dataset.items.mask(islice(fit, OBJECTIONS)))
    ]


def _unfit_to_show(dataset: Dataset, findings: Findings) -> set[str]:
    hidden = {reading.item_id for reason in NOT_SHOWN for reading in findings[reason]}
    # Withdrawn items are not checked, so nothing says that one is fit to show.
    return hidden.union(dataset.items.ids_of(dataset.items.withdrawn))


def _chosen(dataset: Dataset, findings: Findings) -> dict[str, list[Reading]]:
    hidden, chosen = _unfit_to_show(dataset, findings), {}
    for found in findings.all:
        fit = (r for r in found.readings if r.item_id not in hidden and r.other not in hidden)
        chosen[found.reason] = list(islice(fit, EXAMPLES_OF_EACH))
    return chosen


def _sides(dataset: Dataset, reading: Reading) -> list[tuple[str, str]]:
    """The dataset and id of the item that was found, and of its match."""
    return [(dataset.name, reading.item_id), (reading.other_dataset or dataset.name, reading.other)]


def _excerpt(dataset: Dataset, item: Item, with_text: bool) -> Json:
    shas = [picture.sha for picture in item.pictures]
    sound = dataset.images.sound(shas)
    paths = [dataset.images.path(sha) for sha in shas if sha in sound]
    return {
        "thumbnails": [data_url(preview(path, THUMBNAIL_SIDE)) for path in paths[:2]],
        "prompt": _shortened(item.prompt) if with_text else "In the benchmark",
        "answers": [_shortened(answer) for answer in item.answers] if with_text else [],
    }


def _shortened(text: str) -> str:
    half = EXCERPT_CHARACTERS // 2
    return text if len(text) <= EXCERPT_CHARACTERS else f"{text[:half]} … {text[-half:]}"
