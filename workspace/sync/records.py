"""An item as an Argilla record. In an audit, nothing of a record may depend on the source's answer."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from workspace.display.html import ShownImage
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.judging.findings import Findings
from workspace.judging.votes import Votes
from workspace.model import ImageFacts, Item, Json, Picture, Record, Store, Suggestion
from workspace.signals.stored import CATEGORY, read_audit
from workspace.tasks import task_of
from workspace.tasks.schema import FINDINGS

# Raise it when records are displayed differently, and those that are in Argilla are written again.
DISPLAY_VERSION = 2
WITHDRAWN_NOTICE = "withdrawn: its source no longer has this row, so it needs no more answers"


class RecordMaker:
    """Makes a dataset's records for one store."""

    def __init__(self, dataset: Dataset, store: Store, findings: Findings) -> None:
        self._dataset = dataset
        self._store = store
        self._task = task_of(dataset)
        self._findings = findings
        self._opinions = {} if dataset.settings.comparison else Votes(dataset.votes.read()).opinions
        self.blind = read_audit(dataset).keys()
        settings = dataset.settings
        self._look = digest(
            DISPLAY_VERSION,
            settings.metadata,
            settings.origins,
            settings.prediction_agent,
            dataset.manifest.trust_answers,
        )

    @property
    def inputs(self) -> str:
        """Changes whenever any record would."""
        found = [(found.reason, found.readings) for found in self._findings.all]
        return digest(self._look, self._dataset.content, found, sorted(self.blind), self._opinions)

    def digests(self) -> list[str]:
        """For each item, a digest of all that its record is made from."""
        items = self._dataset.items
        labels = items.labels.map(digest).to_list()
        lines = zip(items.ids, items.integers("shown").tolist(), labels, items.withdrawn.tolist(), strict=True)
        return [digest(self._look, own, self._extras(item_id))[:12] for item_id, *own in lines]

    def records(self, items: Sequence[Item]) -> list[Record]:
        facts = self._dataset.images.facts(picture.sha for item in items for picture in item.pictures)
        return [self._record(item, facts) for item in items]

    def metadata(self, item_id: str, own: Json, category: str | None = None) -> Json:
        """An item's own metadata, with its inferred category and the names of its findings."""
        metadata = dict(own)
        if category := category or self._categories.get(item_id):
            metadata.setdefault(CATEGORY, category)
        if item_id in self._findings.by_item and item_id not in self.blind:
            metadata[FINDINGS] = [found.reason for found, _ in self._findings.by_item[item_id]]
        return self._task.record_metadata(metadata)

    @cached_property
    def _categories(self) -> dict[str, str]:
        return {item_id: str(name) for item_id, name in self._dataset.signals.values(CATEGORY).items()}

    def _extras(self, item_id: str) -> object:
        opinion = self._opinions.get(item_id)
        found = [(found.reason, reading.detail) for found, reading in self._findings.by_item.get(item_id, ())]
        return item_id in self.blind, found, opinion and (opinion.name, opinion.values)

    def _record(self, item: Item, facts: Mapping[str, ImageFacts]) -> Record:
        fields = self._task.fields(item, [self._shown(picture, facts.get(picture.sha)) for picture in item.pictures])
        if notices := self._notices(item.id):
            fields = self._task.with_notices(fields, notices)
        suggestions = self._task.suggestions(item) | self.model_suggestions(item.id)
        if item.id in self.blind:
            suggestions = {q: given for q, given in suggestions.items() if q not in self._task.hidden_in_audit}
        return Record(item.id, fields, self.metadata(item.id, item.metadata), suggestions)

    def _shown(self, picture: Picture, facts: ImageFacts | None) -> ShownImage:
        if facts is None:
            return ShownImage(problem=f"Image missing: {picture.short_name or 'the row has none'}")
        if facts.problem:
            return ShownImage(problem=f"Image broken: {picture.short_name or 'it'} {facts.problem}")
        return ShownImage(self._store.image_url(picture.sha))

    def _notices(self, item_id: str) -> list[str]:
        items = self._dataset.items
        if items.withdrawn[items.position[item_id]]:
            return [WITHDRAWN_NOTICE]
        notices = []
        for found, reading in self._findings.by_item.get(item_id, ()) if item_id not in self.blind else ():
            if found.is_rule:  # its conditions can name what annotators must not see, such as a model
                notices.append(found.reason)
            elif found.is_noticed:
                notices.append(f"{found.reason}: {reading.detail}")
        return notices

    def model_suggestions(self, item_id: str) -> dict[str, Suggestion]:
        if not (opinion := self._opinions.get(item_id)):
            return {}
        agent = re.sub(r"[^a-zA-Z0-9_:./ -]", "-", opinion.name)[-200:]  # the characters that Argilla allows
        return {question: Suggestion(value, agent, "model") for question, value in opinion.values.items()}
