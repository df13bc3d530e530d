"""OpenAI's preference data: `input.messages`, and a preferred and a non-preferred output."""

from typing import Any

from workspace.layouts.cells import Cells
from workspace.layouts.messages import as_turns, conversation, read_turns
from workspace.layouts.pairs import Pair, in_two_cells, pair_layout


def _read(cells: Cells) -> Pair:
    request = cells.nested("input", dict[str, Any])
    turns = as_turns(request.get("messages"))
    if turns is None:
        raise cells.error("input", "has no list of `messages`")
    if request.get("tools"):
        raise cells.error("input", "offers tools, which cannot be shown")
    history = read_turns(cells, "input", turns)
    chosen, rejected = (conversation(cells, role).messages for role in ("preferred-output", "non-preferred-output"))
    return Pair(history.messages, chosen, rejected, history.pictures)


LAYOUT = pair_layout(
    "OpenAI's",
    _read,
    *("input", "preferred-output", "non-preferred-output"),
    columns={"preferred-output": "preferred_output", "non-preferred-output": "non_preferred_output"},
    revise=in_two_cells("preferred-output", "non-preferred-output"),
)
