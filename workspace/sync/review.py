"""The review dataset: the screen on which the lead sees every vote on a disputed item, and gives the last word."""

from collections.abc import Collection
from statistics import mode

from workspace.display import html
from workspace.display.votes import SOURCE, votes_field
from workspace.judging import opinions
from workspace.judging.fates import Fates
from workspace.model import Item, Json, Record, Store, Suggestion, Vote
from workspace.model.basics import batched
from workspace.stores import REVIEW_SUFFIX, find_review_store, review_location, store_at
from workspace.sync.records import RecordMaker
from workspace.sync.schema import VOTES_FIELD, follow, review_schema
from workspace.tasks import task_of

BATCH_ITEMS = 100
OFFERED = "The text box holds an annotator's rewrite. Leave it to use it, or empty the box to keep the original."


def fill_review(fates: Fates, store: Store) -> int:
    """Give the review dataset a record for each item that awaits the lead or has their answer. Return how many wait."""
    dataset, schema = fates.dataset, store.schema()
    disputed = dataset.items.ids_of(fates.awaiting_review)
    if not (disputed or fates.votes.finals or find_review_store(dataset)):
        return 0
    dataset.manifest.review = review_location(dataset)
    review = store_at(dataset.home, dataset.name + REVIEW_SUFFIX, dataset.manifest.review)
    if review.locate():
        follow(review, review_schema(schema))
    else:
        review.create(review_schema(schema))
    dataset.manifest.review.dataset_id = review.locate()
    dataset.save()

    # Further votes can settle a dispute. Its record goes, unless the lead has begun on it.
    begun = {vote.item_id for vote in fates.votes.stored("lead")}
    # So does one whose answer was for a dataset of this name that has since been deleted.
    outdated = {response.item_id for response in review.responses()} - begun
    review.remove((review.record_ids() - {*disputed, *begun}) | outdated)
    present = review.record_ids()
    screen = _Screen(fates, review, schema.questions)
    lost = fates.votes.finals.keys() - present
    for items in batched(dataset.read_items(dataset.items.mask({*disputed, *lost})), BATCH_ITEMS):
        list(review.write([screen.records(items, lost)]))
    return len(disputed)


class _Screen:
    def __init__(self, fates: Fates, review: Store, questions: list[Json]) -> None:
        self._fates = fates
        self._questions = questions
        self._task = task_of(fates.dataset)
        self._maker = RecordMaker(fates.dataset, review, fates.findings)
        self._reasonings = opinions.reasonings(fates.dataset)

    def records(self, items: list[Item], lost: Collection[str]) -> list[Record]:
        """The lead's decisions on the `lost` items are put back, where they can be changed."""
        records = self._maker.records(items)
        for item, record in zip(items, records, strict=True):
            rewrites = self._rewrites(item)
            shown = votes_field(
                self._answers(item), self._questions, record.fields or {}, self._task.original_texts(item)
            )
            notices = [html.notice(OFFERED)] if rewrites else []
            record.fields = {VOTES_FIELD: html.stack([*notices, shown, *self._remarks(item)])} | (record.fields or {})
            # No label is selected for the lead.
            texts = {q: s for q, s in (record.suggestions or {}).items() if q not in self._task.closed_questions}
            record.suggestions = texts | rewrites
            if item.id in lost:
                record.responses = [self._fates.votes.finals[item.id].as_response()]
        return records

    def _remarks(self, item: Item) -> list[str]:
        remarks = [(f"A note from {note.name}", note.text) for note in self._fates.votes.notes.get(item.id, [])]
        if found := self._reasonings.get(item.id):
            remarks.append((f"The reasoning of {found.model}, which decides nothing", found.text))
        return [html.panel(title, html.text(text)) for title, text in remarks]

    def _submitted(self, item: Item) -> list[Vote]:
        return [vote for vote in self._fates.votes.by_annotators.get(item.id, []) if vote.status == "submitted"]

    def _rewrites(self, item: Item) -> dict[str, Suggestion]:
        written = self._fates.verdicts.rewrites(self._task.original_texts(item), self._submitted(item))
        return {question: Suggestion(mode(texts), "annotator", "human") for question, texts in written.items()}

    def _answers(self, item: Item) -> dict[str, Json]:
        """Each voter's answers, by the name that the lead sees."""
        answers = {SOURCE: item.labels} if item.labels and not item.judge else {}
        for vote in self._fates.votes.by_judges.get(item.id, []):
            answers[self._fates.dataset.home.pseudonym("source", vote.voter)] = vote.values
        if opinion := self._fates.votes.opinions.get(item.id):
            answers[f"{opinion.name} (a model)"] = opinion.values
        return answers | {vote.name: vote.values for vote in self._submitted(item)}
