"""Items that show a benchmark's picture or, if they have no picture, ask its prompt."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workspace.home.dataset import Dataset
from workspace.model import Reading
from workspace.signals import copies, image_faults
from workspace.signals.signal import Signal, Survey
from workspace.signals.summaries import Summary

PICTURES_AT_ONCE = 8192


class LeakNote(NamedTuple):
    text: str
    # The check was not made against the whole of any benchmark that it should have been.
    is_warning: bool = False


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
        return LeakNote("Not checked for benchmark leaks: there was nothing to check against.", is_warning=True)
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


def _find(survey: Survey) -> list[Reading]:
    found: dict[str, Reading] = {}
    for benchmark in survey.benchmarks:
        for reading in _leaks(survey, benchmark):
            found.setdefault(reading.item_id, reading)
    return list(found.values())


def _leaks(survey: Survey, benchmark: Dataset) -> Iterator[Reading]:
    name, theirs = benchmark.name, [Summary.of(item) for item in benchmark.read_items()]
    asker = {prompt: summary.id for summary in reversed(theirs) for prompt in (summary.prompt, summary.opening)}
    leaked = _leaked_pictures(survey, theirs)
    for summary in survey.summaries:
        if hits := [leaked[picture] for picture in summary.pictures if picture in leaked]:
            other, similarity = hits[0]
            detail = f"shows the picture of item {other} in {name} (similarity {similarity:.2f})"
            yield Reading(summary.id, round(similarity, 3), detail, other, name)
        elif not summary.pictures and (other := asker.get(summary.prompt) or asker.get(summary.opening, "")):
            yield Reading(summary.id, 1, f"asks the prompt of item {other} in {name}", other, name)


def _leaked_pictures(survey: Survey, theirs: Sequence[Summary]) -> dict[str, tuple[str, float]]:
    """For each of our pictures that is a copy of one of theirs, the item that has it and the similarity."""
    owner = {picture: summary.id for summary in reversed(theirs) for picture in summary.pictures}
    known, originals = survey.load_fingerprints(list(owner))
    if not known:
        return {}
    ours = dict.fromkeys(picture for summary in survey.summaries for picture in summary.pictures)
    leaked = {picture: (owner[picture], 1.0) for picture in known if picture in ours}
    others = [picture for picture in ours if picture not in leaked]
    for start in range(0, len(others), PICTURES_AT_ONCE):
        shas, fingerprints = survey.load_fingerprints(others[start : start + PICTURES_AT_ONCE])
        for match in copies.copies_of(originals, fingerprints, SIGNAL.threshold(survey.dataset.settings)):
            leaked[shas[match.second]] = owner[known[match.first]], match.similarity
    return leaked


SIGNAL = Signal(
    "benchmark-leak",
    "it shows a benchmark's picture, or asks its prompt",
    of_dataset=_find,
    needs=("summaries", "benchmarks"),
    default_threshold=0.8,
)
