"""Prompts that have a system prompt or earlier turns, and conversations that are a field of their own."""

from collections.abc import Sequence

from workspace.display import html, screens
from workspace.display.html import ShownImage
from workspace.model import Message

IMAGE_HEIGHT = 280
# Reversed, so that a long history opens at its latest turn. It takes the height that the answers' first lines leave.
_EARLIER = "display:flex;flex-direction:column-reverse;max-height:max(80px,100vh - 600px);overflow-y:auto"


def pair(
    images: Sequence[ShownImage], history: Sequence[Message], sides: Sequence[Sequence[Message]]
) -> tuple[str, str]:
    """The prompt and answers fields."""
    if all(len(side) == 1 for side in sides):
        plain, answers = screens.pair(images, history[-1].content, [side[0].content for side in sides])
    else:
        plain = ""
        answers = html.side_by_side(*(html.panel(title, chat(side)) for title, side in zip("AB", sides, strict=True)))
    return plain if plain and len(history) == 1 else prompt(images, history), answers


def prompt(images: Sequence[ShownImage], history: Sequence[Message]) -> str:
    """The images beside the system prompt, the earlier turns and the prompt that is answered."""
    system = [message for message in history[:-1] if message.role == "system"]
    earlier = [message for message in history[:-1] if message.role != "system"]
    blocks = [_turn(message, len(images)) for message in system]
    if earlier:
        blocks.append(f'<div style="{_EARLIER}">{html.panel("Earlier turns", chat(earlier, len(images)))}</div>')
    blocks.append(_turn(history[-1], len(images)) if blocks else html.prompt(history[-1].content, len(images)))
    return html.beside(html.gallery(images, IMAGE_HEIGHT), f"<div>{html.stack(blocks)}</div>")


def chat(messages: Sequence[Message], images: int = 0) -> str:
    return html.stack(_turn(message, images) for message in messages)


def _turn(message: Message, images: int) -> str:
    body = html.answer(message.content) if message.role == "assistant" else html.prompt(message.content, images)
    return f"<div>{html.label(message.role.title())}{body}</div>"
