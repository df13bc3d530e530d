"""The layouts of the vision mix and of its five sources, each read into a prompt and two ranked answers."""

import math
import random
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from workspace.errors import InvalidRowError
from workspace.tasks.cells import Cells, NoLayoutError

ASPECTS = ("Helpfulness", "Ethical Considerations", "Visual Faithfulness")
SPEAKERS = {"human": "USER", "user": "USER", "gpt": "ASSISTANT", "assistant": "ASSISTANT"}


class Pair(NamedTuple):
    prompt: str
    chosen: str
    rejected: str
    origin: str = ""
    margin: float | None = None


class _Turn(msgspec.Struct):
    speaker: str = msgspec.field(name="from")
    value: str | None = None
    preference_values: tuple[str, str] | None = None


class _Output(msgspec.Struct):
    value: str


class _Texts(msgspec.Struct):
    question: str
    chosen: str
    rejected: str


class _Completion(msgspec.Struct):
    response: str | None = None
    annotations: dict[str, dict[str, Any] | None] | None = None


class _Completions(msgspec.Struct):
    response: list[str | None]
    annotations: list[dict[str, dict[str, Any] | None] | None]


def _mix(cells: Cells, seed: int) -> Pair:
    *history, last = _dialogue(cells, "conversations")
    if last.preference_values is None:
        raise cells.error("conversations", "does not end with a turn that has two `preference_values`")
    return Pair(_fold(history), *last.preference_values)


def _llava_rlhf(cells: Cells, seed: int) -> Pair:
    turns = _dialogue(cells, "conversations")
    outputs = [cells.nested(role, _Output).value for role in ("output-1", "output-2")]
    chosen, rejected = outputs if cells.label("preference", ("a", "b")) == "a" else outputs[::-1]
    history = turns[:-1] if SPEAKERS[turns[-1].speaker] == "ASSISTANT" else turns
    return Pair(_fold(history), chosen, rejected, "zhiqings/LLaVA-Human-Preference-10K")


def _povid(cells: Cells, seed: int) -> Pair:
    turns = list(zip(_dialogue(cells, "conversations"), _dialogue(cells, "rejected-conversations"), strict=False))
    # After the first difference the two dialogues no longer share a prompt.
    parting = next((index for index, (good, bad) in enumerate(turns) if good != bad), len(turns) - 1)
    good, bad = turns[parting]
    if {SPEAKERS[good.speaker], SPEAKERS[bad.speaker]} != {"ASSISTANT"} or good.value is None or bad.value is None:
        raise InvalidRowError("has two dialogues that do not answer the same prompt")
    history = [turn for turn, _ in turns[:parting]]
    return Pair(_fold(history), good.value, bad.value, "YiyangAiLab/POVID_preference_data_for_VLLMs")


def _vlfeedback(cells: Cells, seed: int) -> Pair:
    prompt = cells.text("prompt")
    found: Any = cells.nested("completions", list[_Completion] | _Completions)  # type: ignore[arg-type]
    completions = found if isinstance(found, list) else map(_Completion, found.response, found.annotations)
    rated = sorted((mean, c.response) for c in completions if c.response is not None and (mean := _mean(c)) is not None)
    worse = [entry for entry in rated if entry[0] < rated[-1][0]]
    if not worse:
        raise cells.error("completions", "has no two answers with different mean ratings")
    (best, chosen), (other, rejected) = rated[-1], random.Random(f"{seed} {prompt} {rated}").choice(worse)
    return Pair(prompt, chosen, rejected, "MMInstruction/VLFeedback", round(best - other, 4))


def _rlhf_v(cells: Cells, seed: int) -> Pair:
    texts = cells.nested("text", _Texts)
    return Pair(texts.question, texts.chosen, texts.rejected, "openbmb/RLHF-V-Dataset")


def _three_columns(cells: Cells, seed: int) -> Pair:
    origin = "openbmb/RLAIF-V-Dataset" if cells.has("upstream-origin") else ""
    return Pair(cells.text("prompt"), cells.text("chosen"), cells.text("rejected"), origin)


# The first layout whose columns a row has is the one that reads it.
LAYOUTS: dict[tuple[str, ...], Callable[[Cells, int], Pair]] = {
    ("conversations", "output-1", "output-2", "preference"): _llava_rlhf,
    ("conversations", "rejected-conversations"): _povid,
    ("prompt", "completions"): _vlfeedback,
    ("prompt", "chosen", "rejected"): _three_columns,
    ("conversations",): _mix,
    ("text",): _rlhf_v,
}


def read_pair(cells: Cells, seed: int) -> Pair:
    # A file that mixes layouts has every column on every row, so look for values before settling for columns.
    for fits in (cells.filled, cells.has):
        for roles, read in LAYOUTS.items():
            if fits(*roles):
                return read(cells, seed)
    raise NoLayoutError("fits no layout of the mix or its sources, and has no prompt, chosen and rejected columns")


def _dialogue(cells: Cells, role: str) -> list[_Turn]:
    turns = cells.nested(role, list[_Turn])
    if not turns or any(turn.speaker not in SPEAKERS for turn in turns):
        raise cells.error(role, "is not a list of turns from `human` and `gpt`")
    return turns


def _fold(history: Sequence[_Turn]) -> str:
    if not history or SPEAKERS[history[-1].speaker] != "USER" or any(turn.value is None for turn in history):
        raise InvalidRowError("has no prompt before its answers")
    if len(history) == 1:
        return history[0].value or ""
    return "\n".join(f"{SPEAKERS[turn.speaker]}: {turn.value}" for turn in history)


def _mean(completion: _Completion) -> float | None:
    ratings = []
    for aspect in ASPECTS:
        try:
            ratings.append(float(((completion.annotations or {}).get(aspect) or {})["Rating"]))
        except (KeyError, TypeError, ValueError):
            continue  # GPT-4V sometimes wrote "N/A"
    return fmean(finite) if (finite := list(filter(math.isfinite, ratings))) else None
