"""ShareGPT and LLaMA-Factory: the conversation so far, and a chosen and a rejected turn."""

from workspace.layouts.cells import Cells
from workspace.layouts.messages import conversation
from workspace.layouts.pairs import Pair, in_two_cells, pair_layout
from workspace.layouts.three_columns import side


def _read(cells: Cells) -> Pair:
    history, chosen, rejected = conversation(cells, "conversations"), side(cells, "chosen"), side(cells, "rejected")
    if chosen.messages[0].role != "assistant":
        return Pair.of_conversations(chosen, rejected)
    return Pair(history.messages, chosen.messages, rejected.messages, history.pictures)


LAYOUT = pair_layout(
    "ShareGPT's", _read, "conversations", "chosen", "rejected", revise=in_two_cells("chosen", "rejected")
)
