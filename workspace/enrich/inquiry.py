"""Putting many items to a model: within the agreed cost, past the items that fail, and no further than is useful."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from workspace.enrich.budget import Budget, Plan
from workspace.enrich.judge_model import RESUME, Asker, Failure, Prompt, Reply
from workspace.enrich.replies import Replies
from workspace.errors import InputError, WorkspaceError
from workspace.workers import threads

Key = TypeVar("Key")

FAILURES_TO_STOP = 5
UNUSABLE_REPLIES_TO_STOP = 20


@dataclass
class Asked:
    """What came of one item's prompts: a reply to each, or the failure that ended them."""

    prompts: Sequence[Prompt]
    unpaid: list[Prompt]
    replies: list[Reply] = field(default_factory=list)
    failure: Failure | None = None
    input_tokens: list[int | None] = field(default_factory=list)


class Inquiry:
    """One run: `expect` each item, have `plan` confirmed, then `ask`."""

    def __init__(self, asker: Asker, replies: Replies) -> None:
        self.plan = Plan(asker.destination, asker.model)
        self.is_declined = False
        self._asker = asker
        self._replies = replies
        self._budget = Budget(self.plan, replies.usage())

    def expect(self, prompts: Sequence[Prompt]) -> None:
        self._budget.expect(prompts, [prompt for prompt in prompts if self._replies.get(prompt) is None])

    def ask(
        self, jobs: Iterable[tuple[Key, Sequence[Prompt]]], concurrency: int, confirm: Callable[[Plan], bool]
    ) -> Iterator[tuple[Key, Asked]]:
        """Each job's result, in order, until `confirm` declines a revised plan."""
        watch = _Watch(self.plan)
        with closing(self._results(iter(jobs), concurrency)) as results:
            for key, asked in results:
                self._budget.settle(asked.prompts, asked.unpaid, asked.input_tokens)
                if any(asked.input_tokens):
                    self._replies.put_usage(self._budget.usage)
                watch.stop_if_hopeless(asked.failure)
                yield key, asked
                if (revised := self._budget.revised()) and not confirm(revised):
                    self.is_declined = True
                    return

    def _results(
        self, jobs: Iterator[tuple[Key, Sequence[Prompt]]], concurrency: int
    ) -> Generator[tuple[Key, Asked], None, None]:
        # The first item that costs anything goes alone, so that its price is known before many are under way.
        for key, prompts in jobs:
            asked = self._ask(prompts)
            yield key, asked
            if asked.input_tokens:
                break
        with threads(concurrency) as workers:
            yield from workers.map(self._ask, jobs)

    def _ask(self, prompts: Sequence[Prompt]) -> Asked:
        saved = [self._replies.get(prompt) for prompt in prompts]
        asked = Asked(prompts, [prompt for prompt, reply in zip(prompts, saved, strict=True) if reply is None])
        for prompt, reply in zip(prompts, saved, strict=True):
            outcome = reply or self._pay_for(prompt, asked)
            if isinstance(outcome, Failure):
                asked.failure = outcome
                break
            asked.replies.append(outcome)
        return asked

    def _pay_for(self, prompt: Prompt, asked: Asked) -> Reply | Failure:
        outcome, input_tokens = self._asker.ask(prompt)
        if isinstance(outcome, Reply):
            self._replies.put(prompt, outcome)
        if isinstance(outcome, Reply) or outcome.is_paid:
            asked.input_tokens.append(input_tokens)
        return outcome


class _Watch:
    """Tells failures that are about their items from those that every item will meet."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._seen: Counter[str] = Counter()
        self._failed_in_a_row = 0

    def stop_if_hopeless(self, failure: Failure | None) -> None:
        kind = failure.kind if failure else "answered"
        self._seen[kind] += 1
        self._failed_in_a_row = self._failed_in_a_row + 1 if kind == "failed" else 0
        if failure is None:
            return
        where, seen, enough = self._plan.destination, self._seen, min(FAILURES_TO_STOP, self._plan.items)
        if self._failed_in_a_row == enough:
            raise WorkspaceError(f"{where} keeps failing. {failure.cause} {RESUME}")
        if seen["answered"]:
            return
        if seen["rejected"] == enough:
            raise InputError(
                f"{where} rejects these requests. {failure.cause} "
                "Choose a model that takes images and structured output."
            )
        if seen["cut-off"] + seen["unparsable"] == UNUSABLE_REPLIES_TO_STOP:
            raise InputError(f"{self._plan.model} gave no answer for {seen.total()} items. {failure.cause}")
