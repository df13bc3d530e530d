"""A column each for the prompt, the chosen answer and the rejected one, as text or as messages: TRL's and Alpaca's."""

from functools import partial

from workspace.layouts.cells import Cells
from workspace.layouts.messages import Conversation, as_turns, conversation
from workspace.layouts.pairs import Pair, answered, in_two_cells, pair_layout
from workspace.layouts.prompts import prompt_in_columns
from workspace.model.items import IMAGE_TAG


def side(cells: Cells, role: str) -> Conversation:
    """One side's answer, or its whole conversation."""
    if as_turns(cells.get(role)):
        return conversation(cells, role)
    return Conversation(answered(cells.text(role)), [])


def _read(prompt_role: str, cells: Cells) -> Pair:
    prompt, chosen, rejected = prompt_in_columns(cells, prompt_role), side(cells, "chosen"), side(cells, "rejected")
    if chosen.messages[0].role != "assistant":
        return _of_whole_conversations(cells, prompt, chosen, rejected)
    if rejected.messages[0].role != "assistant":
        raise cells.error("rejected", "is a whole conversation, and the chosen side is not")
    known_by = None if as_turns(cells.get(prompt_role)) else cells.text(prompt_role)
    origin = "openbmb/RLAIF-V-Dataset" if cells.has("upstream-origin") else ""
    return Pair(prompt.messages, chosen.messages, rejected.messages, prompt.pictures, known_by, origin)


def _of_whole_conversations(cells: Cells, prompt: Conversation, chosen: Conversation, rejected: Conversation) -> Pair:
    """As in UltraFeedback, where the prompt's column only repeats a part of both sides."""
    pair = Pair.of_conversations(chosen, rejected)
    said = "".join(message.content for message in pair.history)
    if prompt.messages[-1].content.replace(IMAGE_TAG, "").strip() not in said:
        cells.notes.append("Where both sides are whole conversations, their shared start is shown as the prompt.")
    return pair


_REVISE = in_two_cells("chosen", "rejected")
LAYOUT = pair_layout(
    "TRL's", partial(_read, "prompt"), "prompt", "chosen", "rejected", optional=("history", "input"), revise=_REVISE
)
INPUT_AS_PROMPT = pair_layout(
    "Orca's", partial(_read, "input"), "input", "chosen", "rejected", optional=("history",), revise=_REVISE
)
