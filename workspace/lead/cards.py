"""An item as the lead sees it: its pictures and texts, its fate, and the item that a check matched it with."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from workspace.home.dataset import Dataset
from workspace.home.ids import NO_ITEM
from workspace.judging.row_fates import KEPT
from workspace.lead.snapshots import Snapshot
from workspace.model import Item, Json, Labels, Reading
from workspace.model.items import Data, folded
from workspace.model.votes import preferred_side
from workspace.signals import flagged_unsafe

ELSEWHERE = "It is in a dataset that you cannot open."


def cards(snapshot: Snapshot, rows: Sequence[int], visible: Collection[str]) -> list[Json]:
    """One for each of these rows. `visible` names the datasets that the lead may see."""
    dataset, positions = snapshot.dataset, snapshot.finder.positions
    item_ids = [dataset.items.ids[positions[row]] for row in rows if positions[row] != NO_ITEM]
    matches = {item_id: match for item_id in item_ids if (match := _match(snapshot, item_id))}
    wanted = defaultdict(set, {dataset.name: set(item_ids)})
    for match in matches.values():
        wanted[match.other_dataset or dataset.name].add(match.other)
    items = {name: _read(snapshot, name, ids) for name, ids in wanted.items() if name in visible}

    made = []
    for row in rows:
        card = _fate(snapshot, row)
        if item := items[dataset.name].get(card["item_id"]):
            card |= _content(snapshot, item, snapshot.fates.outcomes[positions[row]].labels)
        if match := matches.get(card["item_id"]):
            card["match"] = _matched(snapshot, match, items)
        made.append(card)
    return made


def _fate(snapshot: Snapshot, row: int) -> Json:
    fates, rows, position = snapshot.fates, snapshot.dataset.rows, snapshot.finder.positions[row]
    reason = snapshot.finder.reasons.reasons[row]
    fate = {
        "row": row,
        "number": int(rows.numbers[row]),
        "source": rows.sources[rows.source[row]].label,
        "reason": reason,
        "detail": snapshot.finder.reasons.detail(row) if reason != KEPT else "",
    }
    if position == NO_ITEM:
        return fate | {"item_id": ""}
    item_id, outcome = fates.dataset.items.ids[position], fates.outcomes[position]
    found = [found.reason for found, _ in fates.findings.by_item.get(item_id, [])]
    return fate | {
        "item_id": item_id,
        "review": outcome.review,
        "rewrite": outcome.rewrite,
        "risk": fates.risks[position],
        "origin": fates.dataset.items.origins[position],
        "flags": [name for name in found if name != reason],
        "is_veiled": flagged_unsafe.SIGNAL.name in found,
        "override": fates.overrides.in_force[position],
        "is_sent": fates.overrides.sent_to_review[position] and fates.awaiting_review[position],
        "notes": fates.votes.notes.get(item_id, []),
    }


def _content(snapshot: Snapshot, item: Item, labels: Labels) -> Json:
    sound = snapshot.dataset.images.sound(picture.sha for picture in item.pictures)
    pictures = [
        {"name": picture.short_name, "url": snapshot.store.image_url(picture.sha) if picture.sha in sound else ""}
        for picture in item.pictures
    ]
    side = preferred_side(labels or item.labels)
    answers = [
        {"text": text, "whole": folded(candidate.messages), "model": candidate.model, "is_preferred": number == side}
        for number, (text, candidate) in enumerate(zip(item.answers, item.candidates, strict=True))
    ]
    others = [str(field.value) for field in item.fields.values() if isinstance(field, Data)]
    texts = [*item.captions, *others] if answers else [*item.texts(), *others]
    return {"pictures": pictures, "prompt": item.prompt if answers else "", "answers": answers, "texts": texts}


def _match(snapshot: Snapshot, item_id: str) -> Reading | None:
    """That of the check which drops the item, or else of any. Near copies are matched with the one that stays."""
    fates = snapshot.fates
    outcome = fates.before_overrides[fates.dataset.items.position[item_id]]
    if outcome.match:
        return Reading(item_id, other=outcome.match)
    hits = sorted(fates.findings.by_item.get(item_id, []), key=lambda hit: hit[0].reason != outcome.reason)
    return next((reading for _, reading in hits if reading.other), None)


def _matched(snapshot: Snapshot, match: Reading, items: dict[str, dict[str, Item]]) -> Json | None:
    name = match.other_dataset or snapshot.dataset.name
    if name not in items:
        return {"title": "Its match", "pictures": [], "prompt": ELSEWHERE, "answers": [], "texts": []}
    if not (item := items[name].get(match.other)):
        return None
    if name != snapshot.dataset.name:
        return {"title": f"Its match in {name}"} | _content(snapshot, item, {})
    outcome = snapshot.fates.outcomes[snapshot.dataset.items.position[item.id]]
    title = f"Its match, {f'dropped as {outcome.reason}' if outcome.reason else 'which is kept'}"
    return {"title": title, "item_id": item.id} | _content(snapshot, item, outcome.labels)


def _read(snapshot: Snapshot, name: str, item_ids: set[str]) -> dict[str, Item]:
    holder = snapshot.dataset if name == snapshot.dataset.name else Dataset.find(snapshot.dataset.home, name)
    return {item.id: item for item in holder.read_items(holder.items.mask(item_ids))} if holder else {}
