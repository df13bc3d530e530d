"""LLaVA-RLHF: a dialogue, two outputs, and the number of the preferred one."""

import msgspec

from workspace.layouts.cells import Cells
from workspace.layouts.dialogues import dialogue, pair_after
from workspace.layouts.pairs import Pair, pair_layout


class _Output(msgspec.Struct):
    value: str


def _read(cells: Cells) -> Pair:
    history = dialogue(cells, "conversations")
    if history[-1].is_answer:
        history.pop()  # it is neither of the two outputs
    chosen, rejected = (cells.nested(role, _Output).value for role in ("output-1", "output-2"))
    if cells.label("preference", ("a", "b")) == "b":
        chosen, rejected = rejected, chosen
    return pair_after(history, chosen, rejected, "zhiqings/LLaVA-Human-Preference-10K")


LAYOUT = pair_layout("LLaVA-RLHF's", _read, "conversations", "output-1", "output-2", "preference")
