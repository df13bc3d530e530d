"""Two whole conversations and no prompt: lists of messages, or transcripts as HH-RLHF has them."""

import re

from workspace.layouts.cells import Cells
from workspace.layouts.messages import ROLES, Conversation, as_turns, conversation
from workspace.layouts.pairs import Pair, in_two_cells, pair_layout
from workspace.model import Message

_SPEAKER = re.compile(r"(?:^\s*|\n\n|\r\n\r\n)(Human|Assistant): ?")


def _read(cells: Cells) -> Pair:
    return Pair.of_conversations(_whole(cells, "chosen"), _whole(cells, "rejected"))


def _whole(cells: Cells, role: str) -> Conversation:
    if as_turns(cells.get(role)):
        return conversation(cells, role)
    opening, *pieces = _SPEAKER.split(cells.text(role))
    if not pieces:
        raise cells.error(role, "is neither messages nor a transcript of `Human:` and `Assistant:`, and has no prompt")
    turns = [Message(ROLES[speaker.lower()], text) for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)]
    return Conversation([Message("system", opening), *turns] if opening else turns, [])


LAYOUT = pair_layout("HH-RLHF's", _read, "chosen", "rejected", revise=in_two_cells("chosen", "rejected"))
