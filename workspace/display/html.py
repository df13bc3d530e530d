"""The HTML of a record's fields.

No field of Argilla shows raw text safely. What does is HTML that we escape, on one line, in a markdown field: the
markdown parser passes such a block through, and nothing in it is left for it or for KaTeX to interpret. Our own
labels go in `<aside>`, which the search index leaves out.

Inline styles make a record readable on any Argilla server. The `ws-` classes are for the embedded server's stylesheet
and script, which renders an answer's Markdown in the browser.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

CLOSE_ANSWERS = 75  # percent of characters in common; on answers further apart, marks are only noise
LONGEST_COMPARED = 20_000

_ENTITIES = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ('"', "&quot;"), ("\0", "\ufffd")] + [
    (character, f"&#{ord(character)};") for character in "\n\r\t$\u2028\u2029"
]
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|\s+|.", re.DOTALL)
_FENCED = re.compile(r"(^ {0,8}```.*?(?:^ {0,8}```[^\n]*\n?|\Z))", re.DOTALL | re.MULTILINE)
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_IMAGE_TAG = "<image>"
_PANEL = "background:var(--bg-opacity-4);border-radius:6px;padding:8px 12px;min-width:0"
_WRAPPED = "display:flex;flex-wrap:wrap;gap:8px"
_CODE = "display:block;font:13px/1.4 monospace;background:var(--bg-opacity-6);padding:6px;border-radius:4px"
_WARNING = "border-left:4px solid #e8a33d;background:#e8a33d26;padding:4px 10px;margin-bottom:8px"
_STARTS_MARKUP = re.compile(r"<(?=[a-zA-Z/!?])|&(?=[a-zA-Z#])|[\r\0]")
_LOOK_ALIKES = {"<": "\N{MODIFIER LETTER LEFT ARROWHEAD}", "&": "\N{FULLWIDTH AMPERSAND}", "\r": " ", "\0": " "}


class ShownImage(NamedTuple):
    """An image's URL, or why there is none."""

    url: str = ""
    problem: str = ""


def escape(content: str) -> str:
    for character, entity in _ENTITIES:
        if character in content:
            content = content.replace(character, entity)
    return content


def text(content: str) -> str:
    return _as_written(content, escape(content))


def prompt(content: str, images: int = 0) -> str:
    """The question of a record, without the tags that stand for the `images` pictures beside it."""
    content = _without_image_tags(content, images)
    return _as_written(content, _with_code(content), "ws-prompt")


def answer(content: str) -> str:
    """A model's answer, which was written to be read as Markdown."""
    return _as_written(content, _with_code(content), "ws-answer")


def compared(first: str, second: str) -> tuple[str, str]:
    """Two answers, with the words that differ marked if they are close."""
    if len(first) + len(second) > LONGEST_COMPARED or not fuzz.ratio(first, second, score_cutoff=CLOSE_ANSWERS):
        return _as_written(first, escape(first), "ws-answer"), _as_written(second, escape(second), "ws-answer")
    words = _WORD.findall(first), _WORD.findall(second)
    marked: tuple[list[str], list[str]] = [], []
    for edit in Indel.opcodes(*words):
        for side, span in enumerate((slice(edit.src_start, edit.src_end), slice(edit.dest_start, edit.dest_end))):
            piece = escape("".join(words[side][span]))
            marked[side].append(piece if edit.tag == "equal" or not piece else f"<mark>{piece}</mark>")
    return _as_written(first, "".join(marked[0]), "ws-answer"), _as_written(second, "".join(marked[1]), "ws-answer")


def label(words: str) -> str:
    return f'<aside style="font-size:12px;font-weight:600;opacity:.7">{escape(words)}</aside>'


def notice(words: str) -> str:
    return f'<aside style="{_WARNING}">{escape(words)}</aside>'


def panel(title: str, body: str) -> str:
    return f'<div style="{_PANEL}">{label(title)}{body}</div>'


def judged(question: str, title: str, body: str) -> str:
    """A question above the one answer that is to be judged."""
    return f'<div class="ws-judged" style="display:grid;gap:8px">{question}{panel(title, body)}</div>'


def side_by_side(*blocks: str) -> str:
    return f'<div style="display:grid;grid-auto-flow:column;grid-auto-columns:1fr;gap:12px">{"".join(blocks)}</div>'


def beside(picture: str, body: str) -> str:
    """Side by side, which leaves the height below for the answers."""
    columns = "display:grid;grid-template-columns:fit-content(60%) 1fr;gap:12px"
    return f'<div style="{columns}">{picture}{body}</div>' if picture else body


def stack(blocks: Iterable[str]) -> str:
    return f'<div style="display:grid;gap:8px">{"".join(blocks)}</div>'


def wrapped(blocks: Iterable[str]) -> str:
    return f'<div style="{_WRAPPED}">{"".join(blocks)}</div>'


def folded(warning: str, body: str) -> str:
    summary = f'<summary style="{_WARNING};cursor:pointer"><aside style="display:inline">{escape(warning)}</aside>'
    return f"<details>{summary}</summary>{body}</details>"


def gallery(images: Sequence[ShownImage], height: int) -> str:
    """Images in rows whose total height is about `height`, so that what follows them stays on the screen."""
    if not images:
        return ""
    each = {1: height, 2: height * 2 // 3}.get(len(images), height * 2 // 5)
    tiles = [_image(image, each) for image in images]
    if len(tiles) > 1:
        tiles = [f"<div>{label(f'Image {number}')}{tile}</div>" for number, tile in enumerate(tiles, 1)]
    return f'<div class="ws-gallery" style="{_WRAPPED}">{"".join(tiles)}</div>'


def _image(image: ShownImage, height: int) -> str:
    if not image.url:
        return notice(image.problem)
    tag = f'<img src="{image.url}" alt="The image to judge" style="max-height:{height}px;display:block">'
    # Browsers refuse to open a data: URL in a tab.
    return tag if image.url.startswith("data:") else f'<a href="{image.url}" title="Open at full size">{tag}</a>'


def _with_code(content: str) -> str:
    """Escaped, with fenced code in a fixed-width font."""
    if "```" not in content:
        return escape(content)
    pieces = [escape(piece) for piece in _FENCED.split(content)]
    pieces[1::2] = [f'<samp dir="ltr" style="{_CODE}">{code}</samp>' for code in pieces[1::2]]
    return "".join(pieces)


def _without_image_tags(content: str, images: int) -> str:
    """A lone tag at either end goes, and others name their picture. Where tags outnumber pictures, some are text."""
    if not images or _IMAGE_TAG not in content:
        return content
    pieces = content.split(_IMAGE_TAG)
    if len(pieces) == 2 and not (pieces[0].strip() and pieces[1].strip()):
        return "".join(pieces).strip()
    if len(pieces) - 1 > images:
        return content.removeprefix(_IMAGE_TAG + "\n")
    if images == 1 or len(pieces) - 1 < images:
        return "[Image]".join(pieces)
    return pieces[0] + "".join(f"[Image {number}]{piece}" for number, piece in enumerate(pieces[1:], 1))


def _as_written(content: str, escaped: str, kind: str = "") -> str:
    attributes = f' class="{kind}"' if kind else ""
    if _is_right_to_left(content):
        attributes += ' dir="rtl"'
    return f'<div style="white-space:pre-wrap"{attributes}>{escaped}</div>'


def _is_right_to_left(content: str) -> bool:
    """By most of its letters, since the first is often a name in Latin ones."""
    if content.isascii() or not _RIGHT_TO_LEFT.search(content):
        return False
    return 2 * len(_RIGHT_TO_LEFT.findall(content)) > len(_LETTER.findall(content))


def same_length_text(value: str) -> str:
    """For a span question's field, which Argilla parses as HTML and counts in, so that nothing can be escaped.

    Each character that a parser would act on gives way to one that looks like it.
    """
    return _STARTS_MARKUP.sub(lambda match: _LOOK_ALIKES[match[0]], value)
