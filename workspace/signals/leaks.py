"""Items that show a benchmark's picture or, if they have no picture, ask its prompt."""

from collections.abc import Iterator
from typing import NamedTuple

from workspace.home.dataset import Dataset
from workspace.model import Reading
from workspace.signals import image_faults
from workspace.signals.signal import Signal, Survey
from workspace.signals.summaries import Summary, asked_in


class LeakNote(NamedTuple):
    text: str
    # The check was not made against the whole of any benchmark that it should have been.
    is_warning: bool = False


NO_BENCHMARK = LeakNote("Not checked for benchmark leaks: there was nothing to check against.", is_warning=True)


def benchmarks_for(dataset: Dataset) -> list[Dataset]:
    """What a dataset is checked against: the home's benchmarks, and the datasets that were named with --against."""
    if SIGNAL.action(dataset.settings) == "keep":
        return []
    others = [other for other in Dataset.all(dataset.home) if other.name != dataset.name]
    return [other for other in others if _is_benchmark_for(other, dataset)]


def leak_note(dataset: Dataset) -> LeakNote:
    """What a dataset was checked against, for its card and its report."""
    if dataset.settings.imported or (dataset.settings.benchmark and not dataset.manifest.against):
        return LeakNote("")
    if SIGNAL.action(dataset.settings) == "keep":
        return LeakNote("Not checked for benchmark leaks: the settings turn that check off.", is_warning=True)
    benchmarks = benchmarks_for(dataset)
    if not benchmarks:
        return NO_BENCHMARK
    text = f"Checked for benchmark leaks against {', '.join(map(_described, benchmarks))}."
    return LeakNote(text, is_warning=any(map(_is_cut_off, benchmarks)))


def _described(benchmark: Dataset) -> str:
    """Its name, and what of it there was not to compare with."""
    gaps, total = [], benchmark.manifest.items
    if _is_cut_off(benchmark):
        gaps.append(f"only {total:,} of its items, since it was pushed with --limit")
    faults = (image_faults.MISSING, image_faults.BROKEN)
    if missing := {item_id for signal in faults for item_id in benchmark.signals.values(signal.name)}:
        gaps.append(f"{len(missing):,} of its {total:,} items had no image to compare")
    return f"{benchmark.name} ({'; '.join(gaps)})" if gaps else benchmark.name


def _is_cut_off(benchmark: Dataset) -> bool:
    return any(source.is_current and not source.whole for source in benchmark.manifest.sources)


def _is_benchmark_for(other: Dataset, dataset: Dataset) -> bool:
    if other.name in dataset.manifest.against:
        return True
    if other.manifest.sample and not dataset.manifest.sample:
        return False
    return other.settings.benchmark and not dataset.settings.benchmark


def _find(name: str, survey: Survey) -> list[Reading]:
    if SIGNAL.name not in survey.shared:
        certain: dict[str, Reading] = {}
        possible: dict[str, Reading] = {}
        for benchmark in survey.benchmarks:
            for reading, is_certain in _leaks(survey, benchmark):
                (certain if is_certain else possible).setdefault(reading.item_id, reading)
        only_possible = [reading for reading in possible.values() if reading.item_id not in certain]
        survey.shared[SIGNAL.name] = {SIGNAL.name: list(certain.values()), POSSIBLE.name: only_possible}
    return survey.shared[SIGNAL.name][name]


def _leaks(survey: Survey, benchmark: Dataset) -> Iterator[tuple[Reading, bool]]:
    """Each leak, and whether it is certain."""
    name, theirs = benchmark.name, [Summary.of(item) for item in benchmark.read_items()]
    asker = {prompt: summary.id for summary in reversed(theirs) for prompt in summary.asks}
    owner = {picture: summary.id for summary in reversed(theirs) for picture in summary.pictures}
    threshold = SIGNAL.threshold(survey.dataset.settings)
    leaked = survey.gallery.taken_from(list(owner), survey.dataset.rows.images, threshold)
    for item in survey.dataset.read_items():
        pictures = item.pictures
        for hit in (leaked[picture.sha] for picture in pictures if picture.sha in leaked):
            other, shows = owner[hit.original], "shows" if hit.is_copy else "may show"
            detail = f"{shows} the picture of item {other} in {name} (similarity {hit.similarity:.2f})"
            yield Reading(item.id, round(hit.similarity, 3), detail, other, name), hit.is_copy
        if not pictures:
            asks, _ = asked_in(item)
            for other in (asker[prompt] for prompt in asks if prompt in asker):
                yield Reading(item.id, 1, f"asks the prompt of item {other} in {name}", other, name), True


SIGNAL: Signal = Signal(
    "benchmark-leak",
    "it shows a benchmark's picture, or asks its prompt",
    of_dataset=lambda survey: _find(SIGNAL.name, survey),
    version=3,
    needs=("benchmarks",),
    default_threshold=0.8,
)
POSSIBLE: Signal = Signal(
    "possible-leak",
    "its photo is much like a benchmark's, and may be a retouched copy",
    of_dataset=lambda survey: _find(POSSIBLE.name, survey),
    version=2,
    needs=("benchmarks",),
    default_action="flag",
)
