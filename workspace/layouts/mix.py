"""The vision feedback mix: a dialogue whose last turn has both answers, the preferred one first."""

from workspace.layouts.cells import Cells
from workspace.layouts.dialogues import dialogue, fold
from workspace.layouts.pairs import Pair, pair_layout


def _read(cells: Cells) -> Pair:
    *history, last = dialogue(cells, "conversations")
    if last.preference_values is None:
        raise cells.error("conversations", "does not end with a turn that has two `preference_values`")
    return Pair(fold(history), *last.preference_values)


LAYOUT = pair_layout(_read, "conversations")
