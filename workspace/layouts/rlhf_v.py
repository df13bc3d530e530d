"""RLHF-V: the three texts as JSON in one cell."""

import msgspec

from workspace.layouts.cells import Cells
from workspace.layouts.pairs import Pair, pair_layout


class _Texts(msgspec.Struct):
    question: str
    chosen: str
    rejected: str


def _read(cells: Cells) -> Pair:
    texts = cells.nested("text", _Texts)
    return Pair.of_texts(texts.question, texts.chosen, texts.rejected, "openbmb/RLHF-V-Dataset")


LAYOUT = pair_layout("RLHF-V's", _read, "text")
