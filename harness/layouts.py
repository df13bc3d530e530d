"""One dialogue as a row of each layout that people's own files have, written from those tools' descriptions."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

Row = dict[str, Any]
SHAREGPT = {"system": "system", "user": "human", "assistant": "gpt"}


class Dialogue(NamedTuple):
    system: str
    history: Sequence[tuple[str, str]]
    prompt: str
    chosen: str
    rejected: str

    @property
    def turns(self) -> list[tuple[str, str]]:
        """Each role and text before the answers."""
        turns = [("system", self.system)] if self.system else []
        for asked, said in self.history:
            turns += [("user", asked), ("assistant", said)]
        return [*turns, ("user", self.prompt)]

    def messages(self, *answer: str) -> list[Row]:
        return [{"role": role, "content": text} for role, text in self.turns] + _answer(*answer)

    def sharegpt(self, *answer: str) -> list[Row]:
        return [{"from": SHAREGPT[turn["role"]], "value": turn["content"]} for turn in self.messages(*answer)]

    def transcript(self, answer: str) -> str:
        turns = [turn for turn in self.messages(answer) if turn["role"] != "system"]
        speakers = {"user": "Human", "assistant": "Assistant"}
        return self.system + "".join(f"\n\n{speakers[turn['role']]}: {turn['content']}" for turn in turns)

    @property
    def alpaca(self) -> Row:
        return {"system": self.system, "history": self.history, "instruction": self.prompt, "input": ""}


def _answer(*texts: str) -> list[Row]:
    return [{"role": "assistant", "content": text} for text in texts]


def _in_blocks(messages: list[Row]) -> list[Row]:
    return [message | {"content": [{"type": "text", "text": message["content"]}]} for message in messages]


PAIR_LAYOUTS: dict[str, Callable[[Dialogue], Row]] = {
    "alpaca-pairs": lambda d: d.alpaca | {"chosen": d.chosen, "rejected": d.rejected},
    "trl": lambda d: {"prompt": d.messages(), "chosen": _answer(d.chosen), "rejected": _answer(d.rejected)},
    "trl-blocks": lambda d: {
        "prompt": _in_blocks(d.messages()),
        "chosen": _in_blocks(_answer(d.chosen)),
        "rejected": _in_blocks(_answer(d.rejected)),
    },
    "ultrafeedback": lambda d: {"prompt": d.prompt, "chosen": d.messages(d.chosen), "rejected": d.messages(d.rejected)},
    "whole-conversations": lambda d: {"chosen": d.messages(d.chosen), "rejected": d.messages(d.rejected)},
    "transcripts": lambda d: {"chosen": d.transcript(d.chosen), "rejected": d.transcript(d.rejected)},
    "sharegpt-pairs": lambda d: {
        "conversations": d.sharegpt(),
        "chosen": {"from": "gpt", "value": d.chosen},
        "rejected": {"from": "gpt", "value": d.rejected},
    },
    "swift": lambda d: {"messages": d.messages(d.chosen), "rejected_response": d.rejected},
    "openai-pairs": lambda d: {
        "input": {"messages": d.messages()},
        "preferred_output": _answer(d.chosen),
        "non_preferred_output": _answer(d.rejected),
    },
    "answer-list": lambda d: {"conversations": [*d.sharegpt(), {"from": "gpt", "value": [d.chosen, d.rejected]}]},
}
INSTRUCTION_LAYOUTS: dict[str, Callable[[Dialogue], Row]] = {
    "alpaca": lambda d: d.alpaca | {"output": d.chosen},
    "messages": lambda d: {"messages": d.messages(d.chosen)},
    "sharegpt": lambda d: {"conversations": d.sharegpt(d.chosen)},
    "prompt-completion": lambda d: {"prompt": d.messages(), "completion": _answer(d.chosen)},
}
