"""An item as an Argilla record. In an audit, nothing of a record may depend on the source's answer."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workspace.display.html import ShownImage
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.judging.findings import Findings
from workspace.judging.votes import Votes
from workspace.model import Column, ImageFacts, Item, Json, Picture, Record, Store, Suggestion
from workspace.signals.stored import CATEGORY, read_audit
from workspace.tasks import task_of
from workspace.tasks.schema import FINDINGS

# Raise it when records are displayed differently, and those that are in Argilla are written again.
DISPLAY_VERSION = 2
WITHDRAWN_NOTICE = "withdrawn: its source no longer has this row, so it needs no more answers"

Digests = NDArray[np.uint64]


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

    def digests(self) -> Digests:
        """For each item, a digest of its id and all that its record is made from."""
        items = self._dataset.items
        special = items.positions({*self.blind, *self._findings.by_item, *self._opinions}).tolist()
        extras = Column.filled(len(items), "").replacing({at: digest(self._extras(items.ids[at])) for at in special})
        rest = items.labels.beside(extras.setting(items.withdrawn, WITHDRAWN_NOTICE))
        hashes = np.array([int(digest(self._look, value)[:16], 16) for value in rest.values], np.uint64)
        return items.ids.hashes ^ items.integers("shown") ^ hashes[rest.codes]

    def records(self, items: Sequence[Item]) -> list[Record]:
        facts = self._dataset.images.facts(picture.sha for item in items for picture in item.pictures)
        urls = {sha: self._store.image_url(sha) for sha, known in facts.items() if not known.problem}
        return [self._record(item, [_shown(picture, facts, urls) for picture in item.pictures]) for item in items]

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

    @cached_property
    def _withdrawn(self) -> set[str]:
        return set(self._dataset.items.ids_of(self._dataset.items.withdrawn))

    def _extras(self, item_id: str) -> object:
        opinion = self._opinions.get(item_id)
        found = [(found.reason, reading.detail) for found, reading in self._findings.by_item.get(item_id, ())]
        return item_id in self.blind, found, opinion and (opinion.name, opinion.values)

    def _record(self, item: Item, images: Sequence[ShownImage]) -> Record:
        fields = self._task.fields(item, images)
        if notices := self._notices(item.id):
            fields = self._task.with_notices(fields, notices)
        suggestions = self._task.suggestions(item) | self.model_suggestions(item.id)
        if item.id in self.blind:
            suggestions = {q: given for q, given in suggestions.items() if q not in self._task.hidden_in_audit}
        return Record(item.id, fields, self.metadata(item.id, item.metadata), suggestions)

    def _notices(self, item_id: str) -> list[str]:
        if item_id in self._withdrawn:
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


def _shown(picture: Picture, facts: Mapping[str, ImageFacts], urls: Mapping[str, str]) -> ShownImage:
    if picture.sha in urls:
        return ShownImage(urls[picture.sha])
    if picture.sha in facts:
        return ShownImage(problem=f"Image broken: {picture.short_name or 'it'} {facts[picture.sha].problem}")
    return ShownImage(problem=f"Image missing: {picture.short_name or 'the row has none'}")
