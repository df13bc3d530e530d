"""Text search: what is indexed of a field, and Argilla's query syntax as an FTS5 expression."""

import html
import re
from typing import Any, NamedTuple

from workspace import limits
from workspace.model import Json

TOKENIZER = "unicode61 remove_diacritics 0 categories 'L* N* Co M*' tokenchars '_'"

_UNSEEN = re.compile(r"<(?:aside\b[^<>]*+>[^<]*+</aside>|/?[a-zA-Z][^<>]*+>)")
_INLINE_FILE = re.compile(r"\(data:[^)\s]*\)")
_MARK = re.compile(r"</?mark>")
# Scripts written without spaces: kana, Han, Thai. Each character is a token and a word is a phrase of them.
_UNSPACED = re.compile(
    "([\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff])"
)
_TOKEN = re.compile(r'"((?:\\.|[^"\\])*)"(?:~\d*)?|([()|+-])|((?:\\.|[^\s"()|+\\])+)', re.DOTALL)


def visible(value: Any, field_settings: Json) -> str:
    """What a person reads in a field, ready for the tokenizer."""
    if value is None or field_settings["type"] == "image":
        return ""
    if field_settings["type"] == "chat":
        value = "\n".join(message["content"] for message in value)
    elif field_settings.get("use_markdown"):
        value = _unescape(_without_markup(value))
    return _spaced(str(value))


class Expression(NamedTuple):
    """An FTS5 expression. Its NOT takes two operands, so a lone negation is carried beside it."""

    match: str
    negated: bool = False

    def negate(self) -> "Expression":
        return Expression(self.match, not self.negated)

    def both(self, other: "Expression") -> "Expression":
        if self.negated and other.negated:
            return Expression(f"({self.match} OR {other.match})", negated=True)
        if self.negated:
            return other.both(self)
        return Expression(f"({self.match} {'NOT' if other.negated else 'AND'} {other.match})")

    def either(self, other: "Expression") -> "Expression":
        return self.negate().both(other.negate()).negate()


def parse_query(query: str) -> Expression | None:
    """Words, "phrases", prefix*, -not, a | b and brackets, read from left to right. None has nothing to match."""
    tokens = _TOKEN.findall(query)
    if len(tokens) > limits.SEARCH_TERMS:
        raise ValueError(f"A search can have at most {limits.SEARCH_TERMS} words and operators.")
    outer: list[tuple[Expression | None, bool, bool]] = []
    so_far, alternative, negated = None, False, False
    for phrase, operator, word in [*tokens, *[("", ")", "")] * query.count("(")]:
        if operator in ("|", "-", "+"):
            alternative, negated = alternative or operator == "|", operator == "-" and not negated
            continue
        if operator == "(":
            outer.append((so_far, alternative, negated))
            so_far, alternative, negated = None, False, False
            continue
        if operator == ")":
            if not outer:
                continue
            operand, (so_far, alternative, negated) = so_far, outer.pop()
        else:
            operand = _phrase(phrase or re.sub(r"~\d*$", "", word), prefix=word.endswith("*"))
        if operand:
            so_far = _joined(so_far, operand.negate() if negated else operand, alternative)
            alternative = False
        negated = False
    return so_far


def _joined(so_far: Expression | None, operand: Expression, alternative: bool) -> Expression:
    if so_far is None:
        return operand
    return so_far.either(operand) if alternative else so_far.both(operand)


def _phrase(words: str, prefix: bool) -> Expression | None:
    if not re.search(r"\w", words):
        return None
    quoted = _spaced(re.sub(r'["\0]', " ", words))
    return Expression(f'"{quoted}"{"*" if prefix else ""}')


def _spaced(text: str) -> str:
    return text if text.isascii() else " ".join(_UNSPACED.split(text))


def _without_markup(text: str) -> str:
    if "mark>" in text:
        text = _MARK.sub("", text)
    text = _UNSEEN.sub(" ", text)
    return _INLINE_FILE.sub(" ", text) if "(data:" in text else text


def _unescape(text: str) -> str:
    if "&" not in text:
        return text
    # Line ends and quotes are nearly all of our entities, and html.unescape calls Python for each one.
    return html.unescape(text.replace("&#10;", "\n").replace("&quot;", '"'))
