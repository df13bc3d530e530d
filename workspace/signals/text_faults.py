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
_THREE_DIGITS = re.compile(r"\d\d\d")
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
_KEY_PREFIXES = ("sk-", "k_live_", "AKIA", "ghp_", "gho_", "github_pat_", "hf_", "xox", "AIza", "PRIVATE KEY")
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
    addresses = _EMAIL.findall(text) if "@" in text else []
    if any(not (_PLACEHOLDER_NAME.fullmatch(name) or _PLACEHOLDER_DOMAIN.fullmatch(host)) for name, host in addresses):
        yield "an e-mail address"
    numbers = (re.sub(r"\D", "", match[0]) for match in _PHONE.finditer(text)) if _THREE_DIGITS.search(text) else ()
    if any(10 <= len(digits) <= 15 and not _PLACEHOLDER_DIGITS.search(digits) for digits in numbers):
        yield "a phone number"
    keys = _KEY.findall(text) if any(prefix in text for prefix in _KEY_PREFIXES) else []
    if any(len(set(key)) > 10 and not _PLACEHOLDER_KEY.search(key) for key in keys):
        yield "a secret key"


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
