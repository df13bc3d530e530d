"""How far voters agree with each other, with the suggestions, and with the models that were asked."""

from collections import Counter, defaultdict

from workspace.judging.fates import Fates
from workspace.judging.verdicts import Verdicts
from workspace.model import Json, Labels, Vote, seen_from
from workspace.model.votes import comparable
from workspace.signals.stored import read_audit
from workspace.statistics.alpha import krippendorff_alpha
from workspace.statistics.intervals import as_json, rate
from workspace.tasks import task_of


def agreement(fates: Fates) -> Json:
    """For each question, among the source's judges and annotators."""
    items, figures = fates.dataset.items, {}
    votes = [vote for vote in fates.votes.submitted if vote.kind != "lead"]
    # Alpha depends a little on which side is called A. Order by name, so that others can reproduce it.
    turned = set(items.ids_of(items.models.where(lambda models: models != sorted(models))))
    for question in task_of(fates.dataset).closed_questions:
        units = [
            [seen_from(item_id in turned, ballot.label) for ballot in ballots.values()]
            for item_id, ballots in fates.verdicts.cast(question, votes).items()
            if len(ballots) > 1
        ]
        figures[question] = {"items": len(units)} | as_json("alpha", krippendorff_alpha(units))
    return figures


class Suggested:
    """Compares votes with the labels that were suggested for their items."""

    def __init__(self, fates: Fates) -> None:
        self._fates = fates
        self._blind = {item_id for item_id, draw in read_audit(fates.dataset).items() if not draw.answered_before}
        self._closed = task_of(fates.dataset).closed_questions

    def was_hidden(self, vote: Vote) -> bool:
        return vote.item_id in self._blind

    def matches(self, vote: Vote) -> bool | None:
        """None if no label was suggested."""
        suggested = _suggested(self._fates, vote)
        same = [comparable(vote.values.get(name)) == suggested[name] for name in self._closed if name in suggested]
        return all(same) if same else None


def suggestions_accepted(fates: Fates) -> Json:
    """How often an answer matched the suggestion that was shown, or that an audit hid."""
    suggested, matched = Suggested(fates), {"shown": Counter[bool](), "hidden": Counter[bool]()}
    for vote in fates.votes.of("annotator"):
        if vote.status == "submitted" and (is_match := suggested.matches(vote)) is not None:
            matched["hidden" if suggested.was_hidden(vote) else "shown"][is_match] += 1
    return {when: rate(counts[True], counts.total()) for when, counts in matched.items()}


def models_agree_with_people(fates: Fates) -> Json:
    by_models = fates.votes.of("model")
    if not by_models:
        return {}
    people = Verdicts(fates.dataset, fates.votes.only("annotator", "lead")).labels
    matched: dict[str, Counter[bool]] = defaultdict(Counter)
    for vote in by_models:
        said = {question: label for question, label in vote.values.items() if question in people}
        decided = {question: people[question].get(vote.item_id) for question in said}
        if said and None not in decided.values():
            matched[vote.name][decided == said] += 1
    names = sorted({vote.name for vote in by_models})
    return {name: rate(matched[name][True], matched[name].total()) for name in names}


def _suggested(fates: Fates, vote: Vote) -> Labels:
    """The labels that were suggested when a vote was cast: the source's, or a model's in their place."""
    items, opinion = fates.dataset.items, fates.votes.opinions.get(vote.item_id)
    source = items.labels[items.position[vote.item_id]] if vote.item_id in items.position else {}
    is_shown = not fates.dataset.settings.comparison
    if is_shown and opinion and opinion.at and vote.at and opinion.at < vote.at:
        return source | opinion.values
    return source
