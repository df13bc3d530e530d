"""What comes before an answer: a system prompt, earlier turns, the prompt and its images."""

from typing import Any

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.layout import item_id
from workspace.layouts.messages import Conversation, as_turns, conversation, read_turns
from workspace.model import Message, Picture
from workspace.model.items import IMAGE_TAG

# The columns of people's own files, for settings that name no others.
COLUMNS: dict[str, str | list[str]] = {"system": ["system", "system_prompt"], "history": "history", "input": "input"}
# The column that a row's images are stored under, unless it has just one in a column of its own.
IMAGES_COLUMN = "images"


def prompt_in_columns(cells: Cells, role: str) -> Conversation:
    """The prompt in one column, after any `history` and with any `input` below it, as Alpaca has them."""
    if as_turns(cells.get(role)):
        return conversation(cells, role)
    parts = [cells.text(role)]
    if role != "input" and cells.filled("input"):
        parts.append(cells.text("input"))
    return Conversation([*_history(cells), Message("user", "\n".join(filter(None, parts)))], [])


def with_system(cells: Cells, history: list[Message]) -> list[Message]:
    """A history that has no system prompt of its own gets the row's. An empty one is none."""
    history = [message for message in history if message.role != "system" or message.content.strip()]
    if cells.optional_text("system") and not any(message.role == "system" for message in history):
        return [Message("system", cells.text("system")), *history]
    return history


def check_history(history: list[Message]) -> None:
    if not history or history[-1].role != "user":
        raise InvalidRowError("has no prompt before its answers")
    if not history[-1].content.strip():
        raise InvalidRowError("has an empty prompt")


def with_context(identity: str, prompt: str, history: list[Message]) -> str:
    """An id that was made from `prompt` alone, extended to whatever else an annotator is shown before the answers."""
    return identity if history == [Message("user", prompt)] else item_id([], identity, history)


def images_of(cells: Cells, history: list[Message], in_messages: list[Picture], is_needed: bool) -> list[Picture]:
    """A row's images, from their column or else from its messages. One that has none is text, unless it says not."""
    if cells.filled("image"):
        is_list = isinstance(cells.get("image"), list)
        pictures = [picture for picture in cells.pictures("image") if picture.name or picture.sha]
        if is_list or len(pictures) > 1:
            cells.row[IMAGES_COLUMN] = cells.row.pop(cells.column("image"))
    else:
        pictures = in_messages
        if pictures:
            cells.row[IMAGES_COLUMN] = ""
    is_needed = is_needed or any(IMAGE_TAG in message.content for message in history if message.role == "user")
    if not pictures and is_needed and cells.is_mapped("image"):
        return [Picture("")]
    return pictures


def _history(cells: Cells) -> list[Message]:
    if not cells.filled("history"):
        return []
    if turns := as_turns(cells.get("history")):
        return read_turns(cells, "history", turns).messages
    exchanges: Any = cells.nested("history", list[tuple[str, str]])
    return [message for asked, said in exchanges for message in (Message("user", asked), Message("assistant", said))]
