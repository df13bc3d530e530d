"""A column each for the prompt, the chosen answer and the rejected one: RLAIF-V, and people's own pairs."""

from workspace.layouts.cells import Cells
from workspace.layouts.pairs import Pair, pair_layout


def _read(cells: Cells) -> Pair:
    origin = "openbmb/RLAIF-V-Dataset" if cells.has("upstream-origin") else ""
    return Pair(cells.text("prompt"), cells.text("chosen"), cells.text("rejected"), origin)


LAYOUT = pair_layout(_read, "prompt", "chosen", "rejected")
