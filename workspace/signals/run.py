"""Running the signals that are due, and only those."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from workspace.home.database import SignalVersion
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.vectors import has_all_vectors
from workspace.model import Progress, Reading, Review
from workspace.signals import SIGNALS, leaks
from workspace.signals.each_item import read_each_item
from workspace.signals.signal import Signal, Survey


def update_signals(
    dataset: Dataset, withdrawn_reviews: Mapping[str, Review], progress: Progress, force: bool = False
) -> None:
    """Run each signal that the settings use, if its version or what it needs has changed since it last ran."""
    survey = Survey(dataset, leaks.benchmarks_for(dataset), withdrawn_reviews)
    stored = dataset.signals.versions()
    versions = {s.name: _version(s, survey) for s in SIGNALS if s.action(dataset.settings) != "keep"}
    due = [s for s in SIGNALS if s.name in versions and (force or stored.get(s.name) != versions[s.name])]
    if not due:
        return
    _ = dataset.items  # read once, and not by each thread
    with ThreadPoolExecutor(1) as beside:
        # Those that need nothing more search whole columns, which leaves the GIL to the pass over the items.
        searches = {s.name: beside.submit(_read_all, s, survey) for s in due if s.of_dataset and not s.needs}
        readings = read_each_item(survey, due, progress)
        readings |= {name: search.result() for name, search in searches.items()}
    for signal in due:
        if signal.name not in readings:
            readings[signal.name] = _read_all(signal, survey)
    dataset.signals.replace({name: (versions[name], found) for name, found in readings.items()})


def _version(signal: Signal, survey: Survey) -> SignalVersion:
    dataset = survey.dataset
    available = {
        "near copies": survey.near_copy_similarity,
        "benchmarks": (
            [(benchmark.name, benchmark.content) for benchmark in survey.benchmarks],
            leaks.SIGNAL.threshold(dataset.settings),
        ),
        "vectors": (has_all_vectors(dataset), dataset.settings.embedding),
        "withdrawn reviews": survey.withdrawn_reviews,
    }
    inputs = digest(dataset.content, signal.threshold(dataset.settings), [available[need] for need in signal.needs])
    return SignalVersion("check", signal.version, inputs)


def _read_all(signal: Signal, survey: Survey) -> list[Reading]:
    return list(signal.of_dataset(survey)) if signal.of_dataset else []
