"""The figures of a report, as JSON. formats/report.py makes the page from them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from workspace.curate import statistics
from workspace.enrich.images import data_url, preview
from workspace.errors import InputError
from workspace.formats.report import MARKER, render_report
from workspace.home.dataset import Dataset
from workspace.home.files import write_atomically
from workspace.model import PREFERENCE, Finding, Item, Json, Progress, silent
from workspace.pipeline.audit import error_rates
from workspace.pipeline.judge import judge
from workspace.pipeline.ledger import entries, leak_note, open_checked
from workspace.pipeline.people import rate, team_figures
from workspace.pipeline.work import HomePath, Work
from workspace.tasks.task import CATEGORY

EXAMPLES_OF_EACH = 3
EXCERPT_CHARACTERS = 220
# A report gets forwarded, so these rows are counted and never shown.
NOT_SHOWN = ("personal-data", "flagged-unsafe")


def report(name: str, page: str | Path | None = None, *, home: HomePath = None, progress: Progress = silent) -> Json:
    """How the rows went from read to kept, and how far to trust the result. With `page`, also write it as HTML."""
    path = Path(page).expanduser() if page else None
    if path and path.exists() and (path.is_dir() or MARKER.encode() not in path.read_bytes()):
        raise InputError(f"{path} exists and is not an earlier report. Choose another file with --out.")
    work = open_checked(name, home, progress)
    judgement = judge(work)
    dropped: Counter[str] = Counter()
    reviews: Counter[str] = Counter()
    slices: dict[str, dict[str, Counter[str]]] = {key: defaultdict(Counter) for key in ("origins", "categories")}
    longer: dict[str, Counter[bool]] = defaultdict(Counter)
    for row, reason, _, outcome in entries(work, judgement, "cleaned", lambda item: True):
        if outcome and not reason:
            reviews[outcome.review] += 1
        else:
            dropped[reason] += 1
        if item := row.item:
            slices["origins"][item.origin][reason or "kept"] += 1
            if category := work.metadata(item).get(CATEGORY):
                slices["categories"][str(category)][reason or "kept"] += 1
            label = outcome and len(item.answers) == 2 and work.task.source_labels(item).get(PREFERENCE)
            if label in ("a", "b") and (lead := len(item.answers[0]) - len(item.answers[1])):
                longer[item.origin][(lead > 0) == (label == "a")] += 1
    figures = {
        "name": name,
        "task": work.settings.task,
        "rows": {"read": dropped.total() + reviews.total(), "kept": reviews.total(), "dropped": dropped.total()},
        "reasons": dict(dropped.most_common()),
        "reviews": dict(reviews.most_common()),
        "findings": {r: {"items": n, "action": work.settings.action(r)} for r, n in work.manifest.findings.items()},
        "leaks": leak_note(work)[0],
        **{key: _by_size(counts) for key, counts in slices.items()},
        "longer_answer_wins": {origin: rate(wins[True], wins.total()) for origin, wins in longer.items()},
        "licences": {
            o: {"licence": (x := work.settings.origin(o)).licence, "non_commercial": x.non_commercial}
            for o in slices["origins"]
        },
        "error_rates": error_rates(work, judgement),
        **team_figures(work, judgement),
    }
    if path:
        write_atomically(path, render_report(figures, _examples(work), statistics.NOT_ENOUGH).encode())
        path.chmod(0o644)
    return figures


def _by_size(slices: dict[str, Counter[str]]) -> Json:
    return {
        name: {
            "read": counts.total(),
            "kept": counts["kept"],
            "reasons": {r: n for r, n in counts.most_common() if r != "kept"},
        }
        for name, counts in sorted(slices.items(), key=lambda entry: -entry[1].total())
    }


def _examples(work: Work) -> dict[str, list[Json]]:
    findings = work.dataset.findings.value
    hidden = {finding.item_id for finding in findings if finding.reason in NOT_SHOWN}
    chosen: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if not {finding.item_id, finding.other} & hidden and len(chosen[finding.reason]) < EXAMPLES_OF_EACH:
            chosen[finding.reason].append(finding)
    wanted: dict[str, set[str]] = defaultdict(set)
    for finding in (finding for some in chosen.values() for finding in some):
        wanted[work.name].add(finding.item_id)
        wanted[finding.other_dataset or work.name].add(finding.other)
    shown = {
        (name, item.id): _excerpt(work, item, with_text=name == work.name)
        for name, ids in wanted.items()
        for item in _items(work, name)
        if item.id in ids
    }
    return {
        reason: [
            {
                "detail": f.detail,
                "items": [
                    shown[key]
                    for key in ((work.name, f.item_id), (f.other_dataset or work.name, f.other))
                    if key in shown
                ],
            }
            for f in some
        ]
        for reason, some in chosen.items()
    }


def _items(work: Work, name: str) -> Iterable[Item]:
    dataset = work.dataset if name == work.name else Dataset.find(work.home, name)
    return dataset.items() if dataset else ()


def _excerpt(work: Work, item: Item, with_text: bool) -> Json:
    facts = work.images.facts(picture.sha for picture in item.pictures)
    whole = [sha for sha, known in facts.items() if not known.problem]
    half = EXCERPT_CHARACTERS // 2
    texts = [
        text if len(text) <= EXCERPT_CHARACTERS else f"{text[:half]} … {text[-half:]}"
        for text in (item.prompt, *item.answers)
    ]
    return {
        "thumbnails": [data_url(preview(work.images.path(sha), 240)) for sha in whole[:2]],
        "prompt": texts[0] if with_text else "In the benchmark",
        "answers": texts[1:] if with_text else [],
    }
