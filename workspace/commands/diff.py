"""`diff`: the rows that one export adds to another, removes and changes, and the inputs that differ."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from workspace.formats.cells import excerpt
from workspace.formats.changes import Changes, edited_items, same_items
from workspace.formats.kept_rows import KeptRows
from workspace.formats.provenance import Difference, differences
from workspace.formats.reading import Export
from workspace.model import Progress, Row, silent

EXAMPLES = 3
# The reasons for an item that the other export does not have even among its dropped rows.
NEW, ABSENT = "new", "absent"


@dataclass
class Example:
    item_id: str
    prompt: str
    detail: str


@dataclass
class Group:
    """The rows that were added, removed or changed for one reason."""

    rows: int
    examples: list[Example]
    item_ids: list[str] = field(repr=False)


@dataclass
class DiffResult:
    """`rows` counts those `before`, `after`, `added`, `removed`, `changed` and `unchanged`."""

    rows: dict[str, int]
    # By why the first export left them out, by why the second does, and by what changed. A row can change in several.
    added: dict[str, Group]
    removed: dict[str, Group]
    changed: dict[str, Group]
    inputs: list[Difference]
    # Sentences on what could not be compared.
    notes: list[str]


def diff(before: str | Path, after: str | Path, *, progress: Progress = silent) -> DiffResult:
    """Compare two exports' folders, of any formats. It needs no home."""
    first, second = Export(before), Export(after)
    compared = _shared_columns(first, second)
    progress("Comparing the exports", 0, None)
    old, new = KeptRows(first, compared), KeptRows(second, compared)
    gone, come = _only_in(old, new, ABSENT), _only_in(new, old, NEW)
    withdrawn = [line for line, (reason, _) in gone.items() if reason == "withdrawn"]
    edits = edited_items(old, new, withdrawn, [line for line, (reason, _) in come.items() if reason == NEW])
    for edit in edits:
        del gone[edit.before], come[edit.after]
    matches = same_items(old, new) + edits
    changes = Changes(old, new, matches)
    removed, added = _by_reason(gone), _by_reason(come)

    shown = [match for found in changes.by_kind.values() for match in found[:EXAMPLES]]
    old_rows = _example_rows(old, removed, (match.before for match in shown))
    new_rows = _example_rows(new, added, (match.after for match in shown))
    changed = {}
    for kind, found in changes.by_kind.items():
        details = {m.after: changes.detail(kind, m, old_rows[m.before], new_rows[m.after]) for m in found[:EXAMPLES]}
        changed[kind] = _group(new, [match.after for match in found], new_rows, details)

    in_any_way = len(set().union(*changes.by_kind.values()))
    counts = {"before": len(old), "after": len(new), "added": len(come), "removed": len(gone), "changed": in_any_way}
    return DiffResult(
        rows=counts | {"unchanged": len(matches) - in_any_way},
        added={reason: _group(new, lines, new_rows, _details(come, lines)) for reason, lines in added.items()},
        removed={reason: _group(old, lines, old_rows, _details(gone, lines)) for reason, lines in removed.items()},
        changed=changed,
        inputs=differences(first.provenance, second.provenance) if first.provenance and second.provenance else [],
        notes=list(_notes(old, new)),
    )


def _shared_columns(first: Export, second: Export) -> list[str]:
    if first.format != second.format:
        return []
    return [name for name in first.columns if name in second.columns and name not in (first.id_column, "review")]


def _only_in(rows: KeptRows, other: KeptRows, unknown: str) -> dict[int, tuple[str, str]]:
    """The lines that the other export lacks, each with its reason and detail for that."""
    lacking = {item_id: line for item_id, line in rows.line.items() if item_id not in other.line}
    dropped = other.dropped(lacking)
    return {line: dropped.get(item_id, (unknown, "")) for item_id, line in lacking.items()}


def _by_reason(lines: Mapping[int, tuple[str, str]]) -> dict[str, list[int]]:
    """The commonest first."""
    grouped = defaultdict(list)
    for line, (reason, _) in lines.items():
        grouped[reason].append(line)
    return dict(sorted(grouped.items(), key=lambda entry: (-len(entry[1]), entry[0])))


def _example_rows(rows: KeptRows, groups: Mapping[str, list[int]], more: Iterable[int]) -> dict[int, Row]:
    wanted = {line for lines in groups.values() for line in lines[:EXAMPLES]}
    return dict(rows.rows(wanted.union(more), rows.export.columns))


def _details(reasons: Mapping[int, tuple[str, str]], lines: list[int]) -> dict[int, str]:
    return {line: reasons[line][1] for line in lines[:EXAMPLES]}


def _group(rows: KeptRows, lines: list[int], values: Mapping[int, Row], details: Mapping[int, str]) -> Group:
    examples = [Example(rows.ids[line], excerpt(values[line]), detail) for line, detail in details.items()]
    return Group(len(lines), examples, [rows.ids[line] for line in lines])


def _notes(old: KeptRows, new: KeptRows) -> Iterator[str]:
    first, second = old.export, new.export
    for export in (first, second):
        if not export.provenance:
            yield f"The card of {export.name} does not say how it was made, so options and inputs are not compared."
    if not len(old) or not len(new):
        return
    has_ledgers = old.ledger and new.ledger
    if first.format != second.format:
        lost = "The source's other columns" if has_ledgers else "One has no ledger, so labels, texts and other columns"
        yield f"The formats are {first.format} and {second.format}. {lost} are not compared."
    else:
        for export, other in ((first, second), (second, first)):
            if own := [name for name in export.columns if name not in (*other.columns, "review")]:
                yield f"Only {export.name} has these columns, which are not compared: {', '.join(own)}."
        if first.format == "argilla" and not has_ledgers:
            yield "One has no ledger, so people's corrections show only as changes to the columns of responses."
    for rows in (old, new):
        if not rows.reviews:
            yield f"{rows.export.name} does not have its rows' reviews, so those are not compared."
