"""Instruction data: a prompt's column and an answer's, or one conversation whose last answer is judged."""

from collections.abc import Callable
from functools import partial

from workspace.errors import InvalidRowError
from workspace.layouts import prompts
from workspace.layouts.cells import Cells
from workspace.layouts.layout import Layout, Revision, item_id
from workspace.layouts.messages import Conversation, conversation
from workspace.layouts.pairs import fields_of
from workspace.layouts.revising import set_answer
from workspace.layouts.three_columns import side
from workspace.model import Item
from workspace.sources.source import Source

VERDICT, ACCEPT = "verdict", "accept"
SHARED_ROLES = ("id", "image", "origin", "system")


def _in_columns(prompt_role: str, cells: Cells) -> Conversation:
    prompt = prompts.prompt_in_columns(cells, prompt_role)
    return Conversation(prompt.messages + side(cells, "answer").messages, prompt.pictures)


def _as_messages(cells: Cells) -> Conversation:
    return conversation(cells, "conversations")


def _parse(read: Callable[[Cells], Conversation], cells: Cells, source: Source) -> Item:
    (*history, answer), in_messages = read(cells)
    if answer.role != "assistant":
        raise InvalidRowError("has a conversation that does not end with an answer")
    history = prompts.with_system(cells, history)
    prompts.check_history(history)
    pictures = prompts.images_of(cells, history, in_messages, is_needed=False)
    return Item(
        item_id(pictures, history, answer.content),
        fields_of(pictures, history, [[answer]]),
        metadata={"origin": cells.optional_text("origin") or source.label},
        labels={VERDICT: ACCEPT},
    )


def _revise(role: str, cells: Cells, revision: Revision) -> None:
    set_answer(cells, role, revision.preferred, revision.chosen)


def _layout(name: str, read: Callable[[Cells], Conversation], *needs: str, optional: tuple[str, ...] = ()) -> Layout:
    """The last of its roles holds the answer."""
    revise = partial(_revise, needs[-1])
    return Layout("sft", partial(_parse, read), needs, (*SHARED_ROLES, *optional), prompts.COLUMNS, name, revise)


ALPACA = _layout("Alpaca's", partial(_in_columns, "prompt"), "prompt", "answer", optional=("history", "input"))
INPUT_AS_PROMPT = _layout("input and output", partial(_in_columns, "input"), "input", "answer", optional=("history",))
MESSAGES = _layout("ShareGPT's and OpenAI's", _as_messages, "conversations")
