"""From votes and findings to what becomes of each item."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import msgspec

from workspace.curate import text_faults, verdicts
from workspace.curate.checks import SETTLED_BY_AN_ANSWER
from workspace.errors import InputError, counted
from workspace.model import Finding, Item, Outcome, Response, Verdict, Vote
from workspace.pipeline.work import Work

DISCARDED = "discarded"


@dataclass
class Answers:
    """What people did, read from Argilla once so that everything made from it agrees."""

    responses: list[Response]
    # The lead's answers in the review dataset.
    finals: dict[str, Response]
    by_item: dict[str, list[Response]] = field(default_factory=dict)

    @classmethod
    def read(cls, work: Work) -> "Answers":
        reviewed = work.review_store.responses() if work.review_store else []
        answers = cls(work.store.responses(), {r.item_id: r for r in reviewed if r.status != "draft"})
        for response in answers.responses:
            if response.status != "draft":
                answers.by_item.setdefault(response.item_id, []).append(response)
        return answers

    def votes(self, with_finals: bool = True) -> list[Vote]:
        finals = self.finals.values() if with_finals else ()
        submitted = (r for r in (*self.responses, *finals) if r.status == "submitted")
        return [Vote(r.item_id, r.user_id, question, value) for r in submitted for question, value in r.values.items()]

    def has(self, item_id: str) -> bool:
        return item_id in self.by_item or item_id in self.finals


class Tally:
    """The verdict on each question of each item."""

    def __init__(self, work: Work, answers: Answers, source_votes: Sequence[Vote] = ()) -> None:
        self._work = work
        self._answers = answers
        self.votes = [*source_votes, *answers.votes()]
        finals = [response for response in answers.finals.values() if response.status == "submitted"]
        self.labels = {
            question: verdicts.aggregate(
                verdicts.ballots(self.votes, question),
                {r.item_id: str(r.values[question]) for r in finals if question in r.values},
            )
            for question in work.task.label_questions
        }

    def outcome(self, item: Item) -> Outcome:
        """What people, or failing them the source, make of an item."""
        final = self._answers.finals.get(item.id)
        responses = [final] if final else self._answers.by_item.get(item.id, [])
        submitted = [response for response in responses if response.status == "submitted"]
        labels = {question: of[item.id] for question, of in self.labels.items() if item.id in of}
        opinion = self._work.dataset.opinions.value.get(item.id)
        written = opinion.prediction if opinion else None
        judged = msgspec.structs.replace(item, answers=[written]) if written else item
        outcome = self._work.task.decide(judged, Verdict(labels, submitted))
        if responses and not submitted:
            return Outcome("rejected", "rejected", DISCARDED, outcome.labels)
        if written and outcome.review == "confirmed":  # a model's prediction enters the data only through a person
            return Outcome("corrected", labels=outcome.labels, rewrite=written)
        return outcome


@dataclass
class Judgement:
    answers: Answers
    tally: Tally
    outcomes: dict[str, Outcome]


def judge(work: Work) -> Judgement:
    answers, findings = Answers.read(work), work.findings()
    source_votes = [vote for item in work.dataset.items() for vote in item.votes] if work.task.has_source_votes else []
    tally = Tally(work, answers, source_votes)
    outcomes = {
        item.id: apply_findings(work, tally.outcome(item), findings.get(item.id, ())) for item in work.dataset.items()
    }
    if strays := sorted((answers.by_item.keys() | answers.finals.keys()) - outcomes.keys()):
        raise InputError(
            f"{counted(len(strays), 'answered record')} of {work.name} in Argilla match no row here, such as "
            f"{strays[0]}, and their answers would be lost. Give the source that holds those rows too."
        )
    if work.settings.action("near-duplicate") == "drop":
        _keep_one_of_each(outcomes, work.dataset.findings.value)
    return Judgement(answers, tally, outcomes)


def apply_findings(work: Work, outcome: Outcome, findings: Iterable[Finding]) -> Outcome:
    def dropped(reason: str, detail: str) -> Outcome:
        return msgspec.structs.replace(outcome, reason=reason, detail=detail)

    for finding in findings:
        settled = (outcome.review != "unreviewed" and finding.reason in SETTLED_BY_AN_ANSWER) or (
            outcome.rewrite is not None and finding.reason == "empty-answer"
        )
        if finding.reason != "near-duplicate" and not settled and work.settings.action(finding.reason) == "drop":
            return dropped(finding.reason, finding.detail)
    if outcome.rewrite and work.settings.action("personal-data") == "drop":
        for kind in text_faults.personal_data(outcome.rewrite):
            return dropped("personal-data", f"the rewritten answer holds {kind}")
    return outcome


def _keep_one_of_each(outcomes: dict[str, Outcome], findings: Iterable[Finding]) -> None:
    """Among near copies, the one that stands for all is one that people judged, or else the first that can be kept."""
    groups: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.reason == "near-duplicate":
            groups[finding.other].append(finding)
    for first, copies in groups.items():
        similarity = {first: copies[0].similarity or 1} | {c.item_id: c.similarity or 1 for c in copies}
        chosen = min(similarity, key=lambda i: (outcomes[i].review == "unreviewed", bool(outcomes[i].reason)))
        for item_id in similarity:
            settled = outcomes[item_id].reason == "contradiction" and outcomes[chosen].review != "unreviewed"
            if item_id != chosen and (settled or not outcomes[item_id].reason):
                detail = f"a near copy of item {chosen} (similarity {similarity[item_id]:.2f})"
                outcomes[item_id] = msgspec.structs.replace(outcomes[item_id], reason="near-duplicate", detail=detail)
