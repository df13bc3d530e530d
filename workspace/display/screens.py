"""Each task's fields, laid out from plain texts and image addresses."""

from collections.abc import Sequence
from itertools import zip_longest

from workspace.display import html
from workspace.display.html import ShownImage
from workspace.model import Message

UNSAFE = "Flagged by moderation: may be offensive. Click to read. / 不快な内容を含む可能性があります。クリックで表示。"


def visit_bench(
    images: Sequence[ShownImage], instruction: str, captions: Sequence[str], answer: str
) -> tuple[str, str, str]:
    """The image, instruction and caption fields."""
    shown = [html.text(caption) for caption in captions]
    if len(shown) > 1:
        shown = [html.stack(html.panel(f"Image {n}", caption) for n, caption in enumerate(shown, 1))]
    return html.gallery(images, 340), html.text(instruction), shown[0]


def pair(images: Sequence[ShownImage], prompt: str, answers: Sequence[str]) -> tuple[str, str]:
    """The prompt and answers fields."""
    first, second = html.compared(*answers)
    return (
        html.beside(html.gallery(images, 280), html.text(prompt)),
        html.side_by_side(html.panel("A", first), html.panel("B", second)),
    )


def conversations(sides: Sequence[Sequence[Message]], flagged: bool) -> str:
    """Two conversations, turn by turn."""
    blocks = []
    turns = zip_longest(*map(_turns, sides), fillvalue=([], ""))
    for number, ((asked, first), (asked_too, second)) in enumerate(turns, 1):
        prompts = [_prompts(messages, number) for messages in (asked, asked_too)]
        blocks.append(prompts[0] if asked == asked_too else html.side_by_side(*prompts))
        answers = [html.panel(side, html.text_with_code(text)) for side, text in (("A", first), ("B", second))]
        blocks.append(html.side_by_side(*answers))
    body = html.stack(blocks)
    return html.folded(UNSAFE, body) if flagged else body


def _turns(conversation: Sequence[Message]) -> list[tuple[list[Message], str]]:
    """Each answer, with the messages that led up to it."""
    turns = []
    asked: list[Message] = []
    for message in conversation:
        if message.role == "assistant":
            turns.append((asked, message.content))
            asked = []
        else:
            asked.append(message)
    return turns


def _prompts(messages: list[Message], turn: int) -> str:
    titled = (html.label(f"{m.role.title()}, turn {turn}") + html.text_with_code(m.content) for m in messages)
    return f"<div>{''.join(titled)}</div>"
