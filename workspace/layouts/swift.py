"""ms-swift: messages that end in the chosen answer, and the rejected answer beside them."""

from workspace.layouts.cells import Cells
from workspace.layouts.layout import Revision
from workspace.layouts.messages import conversation
from workspace.layouts.pairs import Pair, pair_layout
from workspace.layouts.revising import set_answer
from workspace.layouts.three_columns import side


def _read(cells: Cells) -> Pair:
    (*history, chosen), pictures = conversation(cells, "conversations")
    return Pair(history, [chosen], side(cells, "rejected").messages, pictures)


def _revise(cells: Cells, revision: Revision) -> None:
    was_chosen, was_rejected = revision.as_in_the_row
    set_answer(cells, "conversations", was_chosen, revision.chosen)
    set_answer(cells, "rejected", was_rejected, revision.other)


LAYOUT = pair_layout("ms-swift's", _read, "conversations", "rejected", revise=_revise)
