"""Each task's fields, laid out from plain texts and image addresses."""

from collections.abc import Sequence
from itertools import zip_longest
from string import ascii_uppercase

from workspace.display import html
from workspace.display.html import ShownImage
from workspace.model import Message

UNSAFE = "Flagged by moderation: may be offensive. Click to read. / 不快な内容を含む可能性があります。クリックで表示。"


def visit_bench(
    images: Sequence[ShownImage], instruction: str, captions: Sequence[str], answer: str
) -> tuple[str, str, str]:
    """The image, instruction and caption fields. The answer goes under the instruction, for bulk view and search."""
    shown = [html.text(caption) for caption in captions]
    if len(shown) > 1:
        shown = [html.stack(html.panel(f"Image {n}", caption) for n, caption in enumerate(shown, 1))]
    judged = html.judged(html.prompt(instruction, len(images)), "GPT-4's answer", html.answer(answer))
    return html.gallery(images, 340), judged, shown[0]


def pair(images: Sequence[ShownImage], prompt: str, answers: Sequence[str]) -> tuple[str, str]:
    """The prompt and answers fields."""
    first, second = html.compared(*answers)
    return (
        html.beside(html.gallery(images, 280), html.prompt(prompt, len(images))),
        html.side_by_side(html.panel("A", first), html.panel("B", second)),
    )


def conversations(sides: Sequence[Sequence[Message]], flagged: bool, images: Sequence[ShownImage] = ()) -> str:
    """Conversations side by side, turn by turn, with the images beside the first prompt."""
    blocks = []
    for number, turn in enumerate(zip_longest(*map(_turns, sides), fillvalue=([], "")), 1):
        prompts = [_prompts(asked, number, len(images)) for asked, _ in turn]
        shown = prompts[0] if len(set(prompts)) == 1 else html.side_by_side(*prompts)
        blocks.append(html.beside(html.gallery(images, 280), shown) if number == 1 else shown)
        titles = ascii_uppercase if len(sides) > 1 else ["Answer"]
        answers = [html.panel(title, html.answer(text)) for title, (_, text) in zip(titles, turn, strict=False)]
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


def _prompts(messages: list[Message], turn: int, images: int) -> str:
    titled = (html.label(f"{m.role.title()}, turn {turn}") + html.prompt(m.content, images) for m in messages)
    return f"<div>{''.join(titled)}</div>"
