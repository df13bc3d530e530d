"""VLFeedback: several rated answers. The best is preferred to a seeded choice among the worse ones."""

import math
import random
from contextlib import suppress
from statistics import fmean
from typing import Any

import msgspec

from workspace.layouts.cells import Cells
from workspace.layouts.pairs import Pair, pair_layout

ASPECTS = ("Helpfulness", "Ethical Considerations", "Visual Faithfulness")

_Annotations = dict[str, dict[str, Any] | None] | None


class _Completion(msgspec.Struct):
    response: str | None = None
    annotations: _Annotations = None


class _CompletionColumns(msgspec.Struct):
    response: list[str | None]
    annotations: list[_Annotations]


def _read(cells: Cells) -> Pair:
    prompt = cells.text("prompt")
    rated = []
    for completion in _completions(cells):
        mean = _mean_rating(completion)
        if completion.response is not None and mean is not None:
            rated.append((mean, completion.response))
    rated.sort()
    worse = [entry for entry in rated if entry[0] < rated[-1][0]]
    if not worse:
        raise cells.error("completions", "has no two answers with different mean ratings")
    best, chosen = rated[-1]
    other, rejected = random.Random(f"{cells.settings.seed} {prompt} {rated}").choice(worse)
    return Pair.of_texts(prompt, chosen, rejected, "MMInstruction/VLFeedback", round(best - other, 4))


def _completions(cells: Cells) -> list[_Completion]:
    found: Any = cells.nested("completions", list[_Completion] | _CompletionColumns)  # type: ignore[arg-type]
    return found if isinstance(found, list) else list(map(_Completion, found.response, found.annotations))


def _mean_rating(completion: _Completion) -> float | None:
    ratings = []
    for aspect in ASPECTS:
        annotation = (completion.annotations or {}).get(aspect) or {}
        with suppress(KeyError, TypeError, ValueError):  # GPT-4V sometimes wrote "N/A"
            ratings.append(float(annotation["Rating"]))
    finite = list(filter(math.isfinite, ratings))
    return fmean(finite) if finite else None


LAYOUT = pair_layout("VLFeedback's", _read, "prompt", "completions")
