"""All that is known of one item: its whole texts, votes, signals, notes and a model's reasoning."""

from workspace.display.votes import SOURCE, in_words
from workspace.errors import InputError
from workspace.judging import opinions
from workspace.lead.cards import cards
from workspace.lead.messages import Request
from workspace.lead.rendering import render as render_view
from workspace.lead.snapshots import Snapshot
from workspace.model import Item, Json, Labels, Row
from workspace.signals.stored import read_audit
from workspace.tasks import task_of

KINDS = {"source": "the source's judge", "annotator": "annotator", "lead": "lead", "model": "a model"}
LONGEST_CELL = 200


def render(snapshot: Snapshot, request: Request) -> str:
    fates, dataset, item_id = snapshot.fates, snapshot.dataset, str(request.arguments.get("item"))
    position = dataset.items.position.get(item_id)
    if position is None:
        raise InputError(f"{dataset.name} has no item {item_id!r}.")
    ((item, values),) = dataset.read_rows(dataset.items.mask([item_id]))
    (card,) = cards(snapshot, [int(dataset.items.first_rows[position])], request.visible)
    return render_view(
        "row",
        dataset.name,
        card=card,
        votes=_votes(snapshot, item),
        cause=fates.forecast.causes[position] if fates.outcomes[position].review == "unreviewed" else "",
        findings=[(found.reason, reading.detail) for found, reading in fates.findings.by_item.get(item_id, [])],
        signals=_signals(snapshot, position, item, values),
        is_audited=item_id in read_audit(dataset),
        reasoning=opinions.reasonings(dataset).get(item_id),
    )


def _votes(snapshot: Snapshot, item: Item) -> list[Json]:
    task, questions = task_of(snapshot.dataset), snapshot.store.schema().questions
    fields, originals = task.plain_fields(item), task.original_texts(item)

    def said(values: Labels) -> list[tuple[str, str]]:
        asked = [question for question in questions if question["name"] in values]
        changed = [q for q in asked if values[q["name"]] != originals.get(q["name"])]
        return [(q["title"], in_words(values[q["name"]], q["settings"], fields)) for q in changed]

    votes = [{"who": SOURCE, "said": said(item.labels)}] if item.labels and not item.judge else []
    for vote in snapshot.fates.votes.all:
        if vote.item_id == item.id:
            who = f"{vote.name or vote.voter} ({KINDS[vote.kind]})"
            votes.append({"who": who, "status": vote.status, "said": said(vote.values)})
    return votes


def _signals(snapshot: Snapshot, position: int, item: Item, values: Row) -> dict[str, object]:
    """What a condition can name, but for long texts and those that are shown above."""
    keys = snapshot.fates.keys
    known = {key: values.get(column) for column, key in keys.source_keys.items()}
    known |= {key: keys.column(key)[position] for key in (*keys.of_metadata, *keys.of_signals)}
    left_out = [None, "", *item.texts()]
    return {key: value for key, value in known.items() if value not in left_out and len(str(value)) <= LONGEST_CELL}
