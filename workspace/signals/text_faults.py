"""What can be wrong with one text."""

import re
from collections.abc import Iterator

from workspace.signals.mail_addresses import has_mail_address
from workspace.signals.phone_numbers import has_phone_number

# Every key holds one of these, and most texts none.
_KEY_MARKS = ("sk-", "_", "AKIA", "xox", "AIza", "PRIVATE KEY")
_KEY = re.compile(
    r"\b(?:sk-[\w-]{20,200}|[sr]k_live_\w{20,200}|AKIA[0-9A-Z]{16}|gh[po]_\w{30,200}|github_pat_\w{30,200}"
    r"|hf_[a-zA-Z0-9]{30,200}|xox[abpr]-[\w-]{20,200}|AIza[\w-]{35})|PRIVATE KEY-----\s{1,4}[\w+/]{40}",
    re.ASCII,
)
_PLACEHOLDER_KEY = re.compile(r"(?i:example|your|xxxx)|^[a-z_-]+$")
# In RE2's syntax. Whatever `personal_data` finds matches this, even as JSON, and a hexadecimal hash does not.
SUSPECT = (
    r"@[a-zA-Z0-9-]+\.[a-zA-Z0-9]|\\u0040"
    r"|(?:^|[^0-9a-f]|\\u[0-9a-f]{4})[0-9](?:[ ().-]{0,2}[0-9]){7,}(?:[^0-9a-f]|$)"
    r"|sk-[\w-]{20}|k_live_|AKIA|gh[po]_|github_pat_|hf_\w{30}|xox[abpr]-|AIza|PRIVATE KEY"
)

_DANGLING = re.compile(r"(?:[,、]| (?:a|an|the|and|or|but|of|with|which|because|their|its|such as))$")
_SENTENCE_END = re.compile(r"[a-z][.!?][\"”)]? |。")
_NOT_PROSE = re.compile(r"\s{4}|\s*(?:[-*•#>|]|\d+[.)])|.*(?:[=_{}\\]|://)")
_INDENTS = ("  ", "\t")
_ODD_SPACING = (*_INDENTS, " \n", "\n ", "\r", "\xa0", "\u3000")


def personal_data(text: str) -> Iterator[str]:
    """The kinds of real-looking personal data in a text. Placeholders such as name@example.com do not count."""
    if "@" in text and has_mail_address(text):
        yield "an e-mail address"
    if has_phone_number(text):
        yield "a phone number"
    if any(map(text.__contains__, _KEY_MARKS)) and any(map(_is_real_key, _KEY.findall(text))):
        yield "a secret key"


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


def plainly_spaced(text: str) -> str:
    """Without the spacing that nobody would see or mean. Line breaks, indentation and gaps in code all count."""
    if not any(map(text.__contains__, _ODD_SPACING)):
        return text.strip()
    lines = [line.rstrip() for line in text.splitlines()]
    is_code = "```" in text or any(line.startswith(_INDENTS) for line in lines)
    if not is_code:
        return "\n".join(" ".join(line.split()) for line in lines).strip()
    trimmed = "\n".join(lines).strip("\n")
    return trimmed if trimmed.startswith(_INDENTS) else trimmed.lstrip()
