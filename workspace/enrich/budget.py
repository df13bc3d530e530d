"""What asking a model will cost in input tokens: estimated first, then measured from its replies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import msgspec

from workspace.enrich.judge_model import Prompt

IMAGE_TOKENS = 765  # what gpt-4o counts for 1024x1024; gpt-4o-mini counts 33 times that
FAR_ABOVE = 2


@dataclass
class Plan:
    """What is about to leave the machine."""

    destination: str
    model: str
    items: int = 0
    requests: int = 0
    cached_requests: int = 0
    tokens: int = 0
    # Items that are not sent, by cause.
    withheld: Counter[str] = field(default_factory=Counter)
    # Set on a plan for the rest of a run whose replies show that the last plan's tokens were far too few.
    is_revised: bool = False


class Usage(msgspec.Struct):
    """The input tokens that a server counted, beside what it was sent."""

    images: int = 0
    counted_for_images: int = 0
    estimated_for_text: int = 0
    counted_for_text: int = 0

    def add(self, prompt: Prompt, counted: int) -> None:
        if prompt.images:
            self.images += len(prompt.images)
            self.counted_for_images += max(0, counted - prompt.text_tokens)
        else:
            self.estimated_for_text += prompt.text_tokens
            self.counted_for_text += counted

    def estimate(self, text_tokens: int, images: int) -> int:
        per_image = self.counted_for_images / self.images if self.images else IMAGE_TOKENS
        text_factor = self.counted_for_text / self.estimated_for_text if self.estimated_for_text else 1
        return round(text_tokens * text_factor + images * per_image)


class Budget:
    """What a run has still to send, against the tokens that the user agreed to."""

    def __init__(self, plan: Plan, earlier: Usage) -> None:
        self.plan = plan
        # This run's own replies, so that a long history cannot hide that the model or the pictures have changed.
        self._measured = Usage()
        self._earlier = earlier
        self._left: Counter[str] = Counter()
        self._spent = 0
        self._agreed = 0

    @property
    def usage(self) -> Usage:
        """The best evidence for each rate: this run's, or else an earlier run's."""
        images = self._measured if self._measured.images else self._earlier
        text = self._measured if self._measured.estimated_for_text else self._earlier
        return Usage(images.images, images.counted_for_images, text.estimated_for_text, text.counted_for_text)

    def expect(self, prompts: Sequence[Prompt], unpaid: Sequence[Prompt]) -> None:
        """Add an item to the plan."""
        self._left.update(_load(prompts, unpaid))
        self.plan.items = self._left["items"]
        self.plan.requests = self._left["requests"]
        self.plan.cached_requests = self._left["cached"]
        self.plan.tokens = self._agreed = self._tokens_left()

    def settle(self, prompts: Sequence[Prompt], unpaid: Sequence[Prompt], counted: Sequence[int | None]) -> None:
        """Take a finished item off, given what the server counted for each request that it replied to."""
        self._left.subtract(_load(prompts, unpaid))
        for prompt, tokens in zip(unpaid, counted, strict=False):
            if tokens:
                self._measured.add(prompt, tokens)
            self._spent += tokens or self.usage.estimate(prompt.text_tokens, len(prompt.images))

    def revised(self) -> Plan | None:
        """A plan for what is left, if the run is heading far above what was agreed. It is then the new agreement."""
        left, total = self._left, self._spent + self._tokens_left()
        if min(left["items"], left["requests"]) <= 0 or total <= FAR_ABOVE * self._agreed:
            return None
        self._agreed = total
        return replace(
            self.plan,
            items=left["items"],
            requests=left["requests"],
            cached_requests=left["cached"],
            tokens=self._tokens_left(),
            is_revised=True,
        )

    def _tokens_left(self) -> int:
        return self.usage.estimate(self._left["text_tokens"], self._left["images"])


def _load(prompts: Sequence[Prompt], unpaid: Sequence[Prompt]) -> dict[str, int]:
    return {
        "items": 1,
        "requests": len(unpaid),
        "cached": len(prompts) - len(unpaid),
        "text_tokens": sum(prompt.text_tokens for prompt in unpaid),
        "images": sum(len(prompt.images) for prompt in unpaid),
    }
