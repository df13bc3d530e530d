"""What can be wrong with one text."""

import re
from collections.abc import Iterator

_EMAIL = re.compile(r"(?<![\w.+-])([\w.+-]{1,64})@((?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})(?![\w-]|:\w)", re.I | re.A)
_PLACEHOLDER_NAME = re.compile(r"(your|my)[._-]?(e?mail|name).*|e?mail|name|user(name)?|test|foo|someone|git", re.I)
_PLACEHOLDER_DOMAIN = re.compile(
    r"(.*\.)?(example|domain|your\w*|my(company|domain|site)|company|test|sample|xyz|abc)\.[a-z.]{2,6}"
    r"|.*\.(example|test|invalid|local|localhost|png|jpe?g|gif|svg|webp)",
    re.I,
)
_THREE_DIGITS = re.compile("[0-9][0-9][0-9]")
_PHONE = re.compile(
    r"""(?<![\w.+/-])(?:
        \+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,4}(?:[ -]?\d{2,4}){2,4}      # international
      | (?:1[ .-])?(?!\(?8(?:00|33|44|55|66|77|88))  # not toll-free, which is no person's
        (?:\([2-9]\d\d\)[ ]?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}     # North American
      | 0\d{1,3}-\d{2,4}-\d{4}                                                    # Japanese
      | 0[1-9]\d{1,3}[ ]\d{3,4}[ ]?\d{3,4}                                        # British
    )(?![\w-]|[.,]\d)""",
    re.VERBOSE | re.ASCII,
)
_PLACEHOLDER_DIGITS = re.compile(r"1234567|(\d)\1{6}")
# Every key holds one of these, and most texts none.
_KEY_MARKS = ("sk-", "_", "AKIA", "xox", "AIza", "PRIVATE KEY")
_KEY = re.compile(
    r"\b(?:sk-[\w-]{20,200}|[sr]k_live_\w{20,200}|AKIA[0-9A-Z]{16}|gh[po]_\w{30,200}|github_pat_\w{30,200}"
    r"|hf_[a-zA-Z0-9]{30,200}|xox[abpr]-[\w-]{20,200}|AIza[\w-]{35})|PRIVATE KEY-----\s{1,4}[\w+/]{40}",
    re.ASCII,
)
_PLACEHOLDER_KEY = re.compile(r"(?i:example|your|xxxx)|^[a-z_-]+$")

_DANGLING = re.compile(r"(?:[,、]| (?:a|an|the|and|or|but|of|with|which|because|their|its|such as))$")
_SENTENCE_END = re.compile(r"[a-z][.!?][\"”)]? |。")
_NOT_PROSE = re.compile(r"\s{4}|\s*(?:[-*•#>|]|\d+[.)])|.*(?:[=_{}\\]|://)")


def personal_data(text: str) -> Iterator[str]:
    """The kinds of real-looking personal data in a text. Placeholders such as name@example.com do not count."""
    if "@" in text and any(_is_real_address(*parts) for parts in _EMAIL.findall(text)):
        yield "an e-mail address"
    if _THREE_DIGITS.search(text) and any(_is_real_number(match[0]) for match in _PHONE.finditer(text)):
        yield "a phone number"
    if any(map(text.__contains__, _KEY_MARKS)) and any(map(_is_real_key, _KEY.findall(text))):
        yield "a secret key"


def _is_real_address(name: str, host: str) -> bool:
    return not _PLACEHOLDER_NAME.fullmatch(name) and not _PLACEHOLDER_DOMAIN.fullmatch(host)


def _is_real_number(written: str) -> bool:
    digits = re.sub(r"\D", "", written)
    return 10 <= len(digits) <= 15 and not _PLACEHOLDER_DIGITS.search(digits)


def _is_real_key(key: str) -> bool:
    return len(set(key)) > 10 and not _PLACEHOLDER_KEY.search(key)


def repeated_share(text: str) -> float:
    """The share of a text's runs of five words that repeat an earlier run. Unspaced text is taken by character."""
    words = text.split()
    tokens, run = (words, 5) if len(text) < 15 * len(words) else (list(text), 12)
    if len(tokens) < 4 * run or len(set(tokens)) > 0.6 * len(tokens):
        return 0.0
    runs = list(zip(*(tokens[start:] for start in range(run)), strict=False))
    return 1 - len(set(runs)) / len(runs)


def stops_mid_sentence(text: str) -> bool:
    line = text.rstrip().rpartition("\n")[2][-1000:]
    if not line or not (line[-1].isalpha() or line[-1] in ",、") or len(text) < 30:
        return False
    if _DANGLING.search(line[-12:]):
        return True
    # A short answer, a title or a list item needs no full stop. Prose that has been using them does.
    return not _NOT_PROSE.match(line) and (bool(_SENTENCE_END.search(line)) or len(line.split()) > 20)


def squeezed(text: str) -> str:
    return "".join(text.split())
