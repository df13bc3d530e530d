"""Writing people's corrections back into a row, in whatever form its cells hold their answers."""

import json
from typing import Any

from workspace.layouts.cells import Cells
from workspace.layouts.messages import as_turns, content_of


def exchange(cells: Cells, first: str, second: str) -> None:
    """Swap the cells of two roles."""
    one, other = cells.column(first), cells.column(second)
    cells.row[one], cells.row[other] = cells.row[other], cells.row[one]


def set_answer(cells: Cells, role: str, old: str, new: str) -> None:
    """Put `new` in place of the answer `old`, which is a cell's text, the end of its transcript or its last message."""
    value = cells.get(role)
    turns = as_turns(value)
    if turns is None:
        before, found, after = cells.text(role).rpartition(old) if old else (cells.text(role), "", "")
        cells.row[cells.column(role)] = before + new + after if found or not old else new
        return
    last = turns[-1]
    is_blocks = isinstance(content_of(last), list)
    revised = last | {content_key(last): [{"type": "text", "text": new}] if is_blocks else new}
    set_turns(cells, role, [*turns[:-1], revised])


def set_turns(cells: Cells, role: str, turns: list[dict[str, Any]]) -> None:
    """As the cell had them: one turn or a list, and as they are or as text."""
    value = cells.get(role)
    is_one = isinstance(value, dict) or (isinstance(value, str) and value.lstrip().startswith("{"))
    revised = turns[0] if is_one else turns
    cells.row[cells.column(role)] = json.dumps(revised, ensure_ascii=False) if isinstance(value, str) else revised


def content_key(turn: dict[str, Any]) -> str:
    return "value" if turn.get("content") is None else "content"
