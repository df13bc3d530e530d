"""Running the checks on a dataset and keeping their findings current."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from workspace.curate import checks, copies, matches
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.images import Images
from workspace.model import Finding
from workspace.pipeline.embed import VectorCache, has_all_vectors
from workspace.pipeline.work import Work, batched
from workspace.tasks import TASKS


def benchmarks(work: Work) -> list[Dataset]:
    """What this dataset is checked against for leaks: each VisIT-Bench in the home, and those named with --against."""
    if work.settings.action("benchmark-leak") == "keep":
        return []
    return [
        other
        for other in Dataset.all(work.home)
        if other.name != work.name
        and (
            other.name in work.manifest.against
            or (TASKS[other.settings.task].is_benchmark and not work.task.is_benchmark)
        )
    ]


def are_current(work: Work) -> bool:
    return work.manifest.done.get("checks") == _inputs(work)


def run_checks(work: Work) -> None:
    inputs, settings = _inputs(work), work.settings
    reasons = [reason for reason in checks.CHECKS if settings.action(reason) != "keep"]
    findings: list[Finding] = []
    summaries = []
    for items in batched(work.counting("Checking", work.dataset.items(), work.manifest.items), 1000):
        facts = work.images.facts(picture.sha for item in items for picture in item.pictures)
        for item in items if settings.checks else ():
            findings += checks.check_item(
                checks.Subject(item, work.task.preferred_answer(item), facts, settings), reasons
            )
            summaries.append(matches.Summary.of(item))
    load = partial(load_fingerprints, work.images)
    for benchmark in benchmarks(work):
        theirs = [matches.Summary.of(item) for item in benchmark.items()]
        findings += matches.leaks(summaries, benchmark.name, theirs, load, settings.threshold("benchmark-leak"))
    findings += matches.near_duplicates(summaries, load, settings.threshold("near-duplicate"))
    if has_all_vectors(work) and settings.action("paraphrase") != "keep":
        findings += _paraphrases(work, summaries)
    findings = [finding for finding in findings if settings.action(finding.reason) != "keep"]
    work.dataset.findings.save(findings)
    work.manifest.findings = dict(
        Counter(reason for reason, _ in {(f.reason, f.item_id): 0 for f in findings}).most_common()
    )
    work.dataset.finished("checks", inputs)


def load_fingerprints(images: Images, shas: Sequence[str]) -> tuple[list[str], copies.Fingerprints]:
    comparable, joined = [], bytearray()
    for some in batched(shas, 4096):
        facts = images.facts(some)
        fingerprints = images.fingerprints(sha for sha in facts if facts[sha].contrast > checks.BLANK_CONTRAST)
        comparable += [sha for sha in some if sha in fingerprints]
        joined += b"".join(fingerprints[sha] for sha in some if sha in fingerprints)
    return comparable, np.frombuffer(joined, np.uint8).reshape(-1, copies.SIDE, copies.SIDE)


def _paraphrases(work: Work, summaries: list[matches.Summary]) -> Iterator[Finding]:
    cache = VectorCache(work)
    keys = {item.id: [key for key, _ in cache.texts(item)] for item in work.dataset.items()}
    for groups in batched(matches.paraphrase_groups(summaries), 200):
        vectors = cache.get({key for group in groups for summary in group for key in keys[summary.id]})
        for group in groups:
            group = [summary for summary in group if all(key in vectors for key in keys[summary.id])]
            if len(group) > 1:
                stacked = np.array([[vectors[key] for key in keys[summary.id]] for summary in group])
                yield from matches.paraphrases(group, stacked, work.settings.threshold("paraphrase"))


def _inputs(work: Work) -> str:
    others = [(other.name, other.content) for other in benchmarks(work)]
    return digest(work.dataset.content, work.settings.checks, others, has_all_vectors(work))
