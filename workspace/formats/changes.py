"""How the rows that two exports share differ: in label, text, review, split or other columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from workspace.formats.cells import changed_text, is_label_column, is_text_column, shown, texts, where_they_part
from workspace.formats.kept_rows import KeptRows
from workspace.home.files import digest
from workspace.model import PREFERENCE, Labels, Row, seen_from

LABEL, TEXT, REVIEW, SPLIT, OTHER = KINDS = ("label", "text", "review", "split", "other columns")


class Match(NamedTuple):
    """One row's line in each export."""

    before: int
    after: int


class Changes:
    """The ledgers tell labels and texts, where both exports have one. Where the format is the same, so do the cells."""

    def __init__(self, before: KeptRows, after: KeptRows, matches: Sequence[Match]) -> None:
        self._before, self._after = before, after
        self._has_ledgers = bool(before.ledger and after.ledger)
        found: dict[str, set[Match]] = {kind: set() for kind in KINDS}
        found[SPLIT].update(_differing(matches, before.splits, after.splits))
        if before.reviews and after.reviews:
            found[REVIEW].update(_differing(matches, before.reviews, after.reviews))
        if self._has_ledgers:
            edits = {match for match in matches if self._is_edit(match)}
            suspects = edits.union(_differing(matches, before.ledger["label"], after.ledger["label"]))
            found[LABEL].update(match for match in suspects if any(self._changed_labels(match)))
            found[TEXT].update(edits, _differing(matches, before.ledger["text"], after.ledger["text"]))
        explained = found[LABEL] | found[TEXT]
        for kind, match in self._by_cells([match for match in matches if match not in explained]):
            # Judging a row also changes the columns that say who judged it.
            if kind != OTHER or match not in found[REVIEW]:
                found[kind].add(match)
        self.by_kind = {kind: sorted(found[kind], key=lambda match: match.after) for kind in KINDS if found[kind]}

    def detail(self, kind: str, match: Match, old: Row, new: Row) -> str:
        """One change in words, given the two rows."""
        before, after = self._before, self._after
        if kind == SPLIT:
            return f"{before.splits[match.before]} → {after.splits[match.after]}"
        if kind == REVIEW and before.reviews and after.reviews:
            return f"{before.reviews[match.before]} → {after.reviews[match.after]}"
        if kind == TEXT:
            return self._changed_text(match, old, new)
        if kind == LABEL and self._has_ledgers and (labels := list(self._changed_labels(match))):
            return "; ".join(labels)
        columns = [name for name in self._changed_columns(match) if kind == OTHER or is_label_column(name)]
        cells = "; ".join(f"{name}: {shown(old[name])} → {shown(new[name])}" for name in columns)
        return cells or "its answers changed places"

    def _is_edit(self, match: Match) -> bool:
        return self._before.ids[match.before] != self._after.ids[match.after]

    def _changed_text(self, match: Match, old: Row, new: Row) -> str:
        """A rewrite comes from the ledger, since each format has it somewhere else."""
        if self._is_edit(match):
            gone, come = where_they_part(*changed_text(old, new))
            return f'edited in the source, where it was item {self._before.ids[match.before]}: "{gone}" → "{come}"'
        then = now = None
        if self._has_ledgers:
            then, now = self._before.ledger["rewrite"][match.before], self._after.ledger["rewrite"][match.after]
        if then == now:
            then, now = changed_text(old, new)
        sides = zip((then, now), where_they_part(then or "", now or ""), strict=True)
        return " → ".join("the source's text" if text is None else f'"{part}"' for text, part in sides)

    def _changed_labels(self, match: Match) -> Iterator[str]:
        """A preference is told for the sides of the source's row. Only an edit can reorder those on screen."""
        swapped = self._before.ledger["swapped"][match.before]
        swapped_now = self._after.ledger["swapped"][match.after] if self._is_edit(match) else swapped
        old = _labels(self._before.ledger["label"][match.before], swapped)
        new = _labels(self._after.ledger["label"][match.after], swapped_now)
        for name in old | new:
            if old.get(name) != new.get(name):
                yield f"{name}: {shown(old.get(name, 'none'))} → {shown(new.get(name, 'none'))}"

    def _changed_columns(self, match: Match) -> list[str]:
        now = self._after.hashes
        return [name for name, then in self._before.hashes.items() if then[match.before] != now[name][match.after]]

    def _by_cells(self, matches: list[Match]) -> Iterator[tuple[str, Match]]:
        """For what no ledger tells of: an export of release 0.1.0, a source's other columns, or an edit to a file."""
        old_lines, new_lines = np.array(matches, np.int64).reshape(-1, 2).T
        differ = {kind: np.zeros(len(matches), bool) for kind in (LABEL, TEXT, OTHER)}
        for name, then in self._before.hashes.items():
            differ[_kind_of_column(name)] |= then[old_lines] != self._after.hashes[name][new_lines]
        differ[OTHER] &= ~differ[LABEL] & ~differ[TEXT]
        for kind in (LABEL, OTHER):
            yield from ((kind, matches[index]) for index in np.flatnonzero(differ[kind]).tolist())
        # A pair whose answers changed places has a new label, and the same texts.
        reworded = [matches[index] for index in np.flatnonzero(differ[TEXT]).tolist()]
        old = _texts_in_any_order(self._before, [match.before for match in reworded])
        new = _texts_in_any_order(self._after, [match.after for match in reworded])
        for match in reworded:
            yield LABEL if old[match.before] == new[match.after] else TEXT, match


def same_items(before: KeptRows, after: KeptRows) -> list[Match]:
    return [Match(before.line[item_id], line) for line, item_id in enumerate(after.ids) if item_id in before.line]


def edited_items(before: KeptRows, after: KeptRows, withdrawn: list[int], new: list[int]) -> list[Match]:
    """A withdrawn line and a new one are one row if the source gives both an id that no other of them has."""
    if not (before.ledger and after.ledger):
        return []
    old_lines, new_lines = _by_own_id(before, withdrawn), _by_own_id(after, new)
    return [Match(old_lines[own_id], line) for own_id, line in new_lines.items() if own_id in old_lines]


def _by_own_id(rows: KeptRows, lines: list[int]) -> dict[int, int]:
    own_ids = rows.ledger["own_id"]
    times = Counter(own_ids[line] for line in lines)
    return {own_ids[line]: line for line in lines if own_ids[line] and times[own_ids[line]] == 1}


def _differing(matches: Sequence[Match], before: Sequence[Any], after: Sequence[Any]) -> Iterator[Match]:
    return (match for match in matches if before[match.before] != after[match.after])


def _labels(encoded: str, swapped: bool) -> Labels:
    labels = msgspec.json.decode(encoded)
    if isinstance(labels.get(PREFERENCE), str):
        labels[PREFERENCE] = seen_from(swapped, labels[PREFERENCE])
    return labels


def _kind_of_column(name: str) -> str:
    if is_label_column(name):
        return LABEL
    return TEXT if is_text_column(name) else OTHER


def _texts_in_any_order(rows: KeptRows, lines: list[int]) -> dict[int, str]:
    columns = list(filter(is_text_column, rows.hashes))
    return {line: digest(sorted(texts(row))) for line, row in rows.rows(lines, columns)}
