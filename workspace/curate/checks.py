"""Checks that look at one item at a time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from workspace.curate import text_faults
from workspace.model import PREFERENCE, Finding, ImageFacts, Item
from workspace.settings import Reason, Settings

BLANK_CONTRAST = 4  # grey levels between the lightest and darkest part of the fingerprint

# What a person's answer overrules. Choosing a side does not make a leak or an e-mail address go away.
SETTLED_BY_AN_ANSWER = ("contradiction", "image-poor", "degenerate-answer", "paraphrase")


@dataclass(slots=True)
class Subject:
    item: Item
    preferred_answer: str
    facts: Mapping[str, ImageFacts]
    settings: Settings

    def images(self) -> Iterator[tuple[str, ImageFacts | None]]:
        for picture in self.item.pictures:
            yield picture.name.rpartition("/")[2][:200] or "the image", self.facts.get(picture.sha)


def image_missing(subject: Subject) -> Iterator[str]:
    return (f"{name} is missing" for name, facts in subject.images() if facts is None)


def image_broken(subject: Subject) -> Iterator[str]:
    return (f"{name} {facts.problem}" for name, facts in subject.images() if facts and facts.problem)


def image_poor(subject: Subject) -> Iterator[str]:
    for name, facts in subject.images():
        if facts and not facts.problem:
            if min(facts.width, facts.height) < subject.settings.threshold("image-poor"):
                yield f"{name} is tiny ({facts.width}x{facts.height} pixels)"
            elif facts.contrast <= BLANK_CONTRAST:
                yield f"{name} is blank"


def empty_answer(subject: Subject) -> Iterator[str]:
    last_turns = [conversation[-1].content for conversation in subject.item.conversations]
    if any(not answer or answer.isspace() for answer in last_turns or subject.item.answers):
        yield "an answer is empty"


def identical_answers(subject: Subject) -> Iterator[str]:
    answers = subject.item.answers
    if len(answers) == 2 and text_faults.squeezed(answers[0]) == text_faults.squeezed(answers[1]):
        yield "the two answers are the same"


def degenerate_answer(subject: Subject) -> Iterator[str]:
    answer = subject.preferred_answer
    which = "the preferred answer" if subject.item.answers[1:] else "the answer"
    if (share := text_faults.repeated_share(answer)) >= subject.settings.threshold("degenerate-answer"):
        yield f"{which} loops ({share:.0%} of it repeats)"
    elif text_faults.stops_mid_sentence(answer):
        yield f"{which} stops mid-sentence"


def contradiction(subject: Subject) -> Iterator[str]:
    if subject.item.contested and PREFERENCE in subject.item.labels:
        yield "the source has this pair more than once, preferring each side"


def flagged_unsafe(subject: Subject) -> Iterator[str]:
    if subject.item.metadata.get("flagged") == "true":
        yield "the source's moderation flagged it"


def personal_data(subject: Subject) -> Iterator[str]:
    # Only the kind: a finding is shown to annotators and published with the export.
    return (f"the text holds {kind}" for kind in text_faults.personal_data(all_text(subject.item)))


CHECKS: dict[Reason, Callable[[Subject], Iterator[str]]] = {
    "image-missing": image_missing,
    "image-broken": image_broken,
    "flagged-unsafe": flagged_unsafe,
    "personal-data": personal_data,
    "empty-answer": empty_answer,
    "identical-answers": identical_answers,
    "contradiction": contradiction,
    "image-poor": image_poor,
    "degenerate-answer": degenerate_answer,
}


def check_item(subject: Subject, reasons: list[Reason]) -> Iterator[Finding]:
    for reason in reasons:
        if details := list(CHECKS[reason](subject)):
            yield Finding(subject.item.id, reason, "; ".join(details))


def all_text(item: Item) -> str:
    messages = [message.content for conversation in item.conversations for message in conversation]
    return "\n".join(messages or [item.prompt, *item.answers, *item.captions])
