"""What our checks and the lead's own rules found, and what the settings say to do about it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from workspace.home.dataset import Dataset
from workspace.judging import conditions, opinions
from workspace.judging.keys import Keys, Lookup, UnknownKeyError
from workspace.model import REASONS, Column, Reading
from workspace.settings import Action, Settings
from workspace.signals import SIGNALS
from workspace.tasks.schema import FINDINGS


@dataclass(frozen=True)
class Found:
    """The items that one check or rule found."""

    reason: str
    action: Action
    readings: list[Reading]
    settled_by: str = "nothing"
    is_noticed: bool = True
    is_rule: bool = False


class Findings:
    """A dataset's findings as they were last stored, with its rules applied to what is known now."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        settings = dataset.settings
        self._of_checks = [
            Found(s.name, action, dataset.signals.readings(s.name), s.settled_by, s.is_noticed)
            for s in SIGNALS
            if (action := s.action(settings)) != "keep"
        ]
        # Why a rule could not be applied, for each one that names a key which no item has yet.
        self.unusable_rules: dict[str, str] = {}
        # In the order in which they drop items.
        self.all = [*self._of_checks, *self._of_rules()]

    def __getitem__(self, reason: str) -> list[Reading]:
        return next((found.readings for found in self.all if found.reason == reason), [])

    @property
    def counts(self) -> dict[str, int]:
        """Items for each reason that has any, most first."""
        counts = {found.reason: len(found.readings) for found in self.all if found.readings}
        return dict(sorted(counts.items(), key=lambda entry: -entry[1]))

    @property
    def actions(self) -> dict[str, Action]:
        return {found.reason: found.action for found in self.all}

    @cached_property
    def by_item(self) -> dict[str, list[tuple[Found, Reading]]]:
        return _by_item(self.all)

    def keys(self, **more: Lookup) -> Keys:
        """What conditions can name. Each check and rule is true or false, and `findings` lists the true ones."""
        return self._keys(self.all, more)

    def _keys(self, usable: list[Found], more: dict[str, Lookup]) -> Keys:
        derived: dict[str, Lookup] = {found.reason: partial(self._flags, found) for found in usable}
        derived[FINDINGS] = partial(self._reasons, usable)
        if self._dataset.votes.has("model") or opinions.models_asked(self._dataset):
            derived[opinions.VERDICT] = partial(opinions.verdicts, self._dataset)
        return Keys(self._dataset, derived | more)

    def _flags(self, found: Found) -> Column[bool]:
        items = self._dataset.items
        return Column.filled(len(items), False).setting(items.mask(r.item_id for r in found.readings), True)

    def _reasons(self, usable: list[Found]) -> Column[tuple[str, ...]]:
        reasons = {item_id: tuple(found.reason for found, _ in hits) for item_id, hits in _by_item(usable).items()}
        return Column.of(reasons.get(item_id, ()) for item_id in self._dataset.items.ids)

    def _of_rules(self) -> Iterator[Found]:
        rules = {reason: rule for reason, rule in self._dataset.settings.rules.items() if rule.action != "keep"}
        if not rules:
            return
        items, keys = self._dataset.items, self._keys(self._of_checks, {})
        for reason, rule in rules.items():
            parsed = conditions.parse(rule.conditions)
            try:
                mask = conditions.matching(keys, parsed) & ~items.withdrawn
            except UnknownKeyError as error:
                self.unusable_rules[reason] = f"The rule {reason} cannot be applied. {error}"
                continue
            detail = conditions.in_words(parsed)
            readings = [Reading(item_id, detail=detail) for item_id in items.ids_of(mask)]
            yield Found(reason, rule.action, readings, is_rule=True)


def meanings(settings: Settings) -> dict[str, str]:
    """Every reason for which a dataset's row can be dropped, in words."""
    of_rules = {
        reason: f"a rule in the settings: {conditions.in_words(conditions.parse(rule.conditions))}"
        for reason, rule in settings.rules.items()
    }
    return REASONS | {signal.name: signal.meaning for signal in SIGNALS} | of_rules


def _by_item(every: list[Found]) -> dict[str, list[tuple[Found, Reading]]]:
    by_item = defaultdict(list)
    for found in every:
        for reading in found.readings:
            by_item[reading.item_id].append((found, reading))
    return dict(by_item)
