"""`suggest`: asking a model to judge items, and showing its answers as suggestions."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice

from workspace.commands.opening import changing, open_dataset
from workspace.enrich.budget import Plan
from workspace.enrich.inquiry import Asked, Inquiry
from workspace.enrich.judge_model import Asker
from workspace.enrich.replies import Replies
from workspace.errors import InputError
from workspace.home import HomePath
from workspace.home.cache import Cache
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.judging.agenda import Agenda
from workspace.judging.conditions import Where
from workspace.judging.fates import assess
from workspace.judging.opinions import FLIPPED
from workspace.judging.selection import SUGGESTED_SHARE, refuse_unclear_keep
from workspace.judging.votes import read_votes
from workspace.model import Item, Mask, Progress, Reading, Vote, silent
from workspace.model.votes import disagree
from workspace.signals import personal_data
from workspace.signals.stored import INTERNAL, REASONING
from workspace.stores import open_store
from workspace.sync.refresh import refresh
from workspace.tasks import task_of
from workspace.tasks.prompts import Prompter


@dataclass
class SuggestResult:
    """What became of the items that were put to a model."""

    plan: Plan
    confirmed: bool
    # Items by result: suggested, predicted, flipped, refused, or a kind of judge_model.Failure.
    items: Counter[str] = field(default_factory=Counter)
    disagreements: int = 0
    # The first cause of each kind of failure.
    causes: dict[str, str] = field(default_factory=dict)
    # Whether a revised plan was declined, so that only the items before it were asked.
    stopped: bool = False
    # Whether its votes rank models, with no source to disagree with.
    is_comparison: bool = False


def suggest(
    name: str,
    model: str,
    *,
    confirm: Callable[[Plan], bool],
    limit: int | None = None,
    where: Where | None = None,
    keep: float = SUGGESTED_SHARE,
    concurrency: int = 4,
    max_tokens: int | None = None,
    home: HomePath = None,
    progress: Progress = silent,
) -> SuggestResult:
    """Ask `model` about the items, if `confirm` accepts the plan. Answers are saved, so none is paid for twice.

    With `limit`, it is the audit sample, and then the items nearest to the line that `export --keep` would draw.
    Items that the model has already judged count toward it.

    `confirm` is called again, with a plan for the rest, if the replies count far more tokens than were agreed to.
    """
    if any(number is not None and number < 1 for number in (limit, concurrency, max_tokens)):
        raise InputError("--limit, --concurrency and --max-tokens must be at least 1.")
    refuse_unclear_keep(keep)
    dataset = open_dataset(name, home, progress)
    task, store = task_of(dataset), open_store(dataset)
    fates = assess(dataset, store, progress)
    wanted = fates.select(where) & ~dataset.items.mask(fates.votes.deleted)
    prompter, inquiry = Prompter(task, store.schema()), _inquiry(dataset, model, max_tokens)
    agenda = Agenda(fates, wanted, model, limit, keep, where)
    for item in islice(_sendable(dataset, agenda.turns(), inquiry.plan.withheld), limit):
        inquiry.expect(prompter.prompts(item))
    result = SuggestResult(inquiry.plan, confirmed=not inquiry.plan.requests or confirm(inquiry.plan))
    result.is_comparison = bool(dataset.settings.comparison)
    if not result.confirmed:
        return result

    votes, readings = [], []
    items = islice(_sendable(dataset, agenda.turns(), Counter()), result.plan.items)
    jobs = ((item, prompter.prompts(item)) for item in items)
    for done, (item, asked) in enumerate(inquiry.ask(jobs, concurrency, confirm), 1):
        kind, values = prompter.read(asked)
        result.items[kind] += 1
        if asked.failure:
            result.causes.setdefault(kind, asked.failure.cause)
        else:
            readings.append(Reading(item.id, kind, _reasoning(kind, asked)))
        if values:
            votes.append(Vote(item.id, model, "model", values, at=datetime.now(UTC).replace(tzinfo=None), name=model))
            result.disagreements += disagree(values, item.labels)
        progress(f"Asking {model}", done, result.plan.items)
    result.stopped = inquiry.is_declined
    with changing(name, home, progress) as dataset:
        dataset.signals.extend(REASONING + model, INTERNAL, readings)
        agenda.note_asked(dataset, [reading.item_id for reading in readings])
        _show(dataset, votes, progress)
    return result


def _inquiry(dataset: Dataset, model: str, max_tokens: int | None) -> Inquiry:
    asker = Asker(model, dataset.images.path, max_tokens)
    cache = partial(Cache, dataset.home.caches / "replies.db")
    return Inquiry(asker, Replies(cache, partial(digest, (asker.destination, model))))


def _reasoning(kind: str, asked: Asked) -> str:
    """A pair is asked twice. The second reply, which has A and B the other way round, matters only if it differs."""
    first, *others = (reply.reasoning for reply in asked.replies)
    if kind == FLIPPED and first and others[0]:
        return f"{first}\nWith A and B exchanged, it answered otherwise: {others[0]}"
    return first


def _sendable(dataset: Dataset, turns: Iterable[Mask], withheld: Counter[str]) -> Iterator[Item]:
    for item in chain.from_iterable(map(dataset.read_items, turns)):
        shas = {picture.sha for picture in item.pictures}
        # Whatever the settings say about exporting such rows.
        if any(personal_data.kinds_in(item)):
            withheld["personal data"] += 1
        elif shas != dataset.images.sound(shas):
            withheld["a missing or broken image"] += 1
        else:
            yield item


def _show(dataset: Dataset, fresh: list[Vote], progress: Progress) -> None:
    store, text_questions = open_store(dataset), task_of(dataset).text_questions
    votes = read_votes(dataset, store)
    begun = {vote.item_id for vote in votes.stored("annotator")}

    def is_news(vote: Vote) -> bool:
        earlier = votes.opinions.get(vote.item_id)
        # A written answer is what people judge, so it is never replaced, nor slipped in under a response.
        if vote.values.keys() & text_questions:
            return earlier is None and vote.item_id not in begun
        return earlier is None or (earlier.voter, earlier.values) != (vote.voter, vote.values)

    dataset.votes.put(filter(is_news, fresh))
    refresh(dataset, store, progress)
