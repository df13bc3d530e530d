"""Telling a person's e-mail address from a placeholder, a login on a host or a product of matrices."""

import re
from functools import cache
from typing import Any

CONTEXT_CHARACTERS = 80

_ADDRESS = re.compile(
    r"(?<![\w.+-])([\w.+-]{1,64})@((?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24})(?![\w-]|:[\w/~]|\.\w)", re.I | re.A
)
_PLACEHOLDER_NAME = re.compile(
    r"(your|my)[._-]?(e?mail|name|user).*|e?mail|name|user(name)?\d?|test|foo|someone|git|example|j(ohn|ane)[._]?doe",
    re.I,
)
_PLACEHOLDER_HOST = re.compile(
    r"(.*\.)?(example|domain|your\w*|my(company|domain|site)|company|test|sample|xyz|abc)\.[a-z.]{2,6}", re.I
)
# A host that is logged in to: after a command that does so, or after the scheme and name of a URL.
_LOGIN = re.compile(r"\b(?:ssh|scp|sftp|ssh-copy-id|mosh)(?: -\w+(?: [^\s@-]\S*)?)* $|://(?:[^\s/@]*:)?$")
_SAYS_MAIL = re.compile(r"<$|(?:mail|write to|contact|メール)\D{0,20}$", re.I)
# The next sentence, where the space after the full stop is missing.
_RUN_ON = re.compile(r"(?<=\.(?:com|org|edu|gov|net))\.?[A-Z][a-z]*$")
_CODE_OBJECTS = ("self", "this", "cls", "np", "numpy", "torch", "tf", "jnp")
# Every ending but these is also some attribute's name, such as `data`, `to` or `mT`.
_PLAIN_ENDINGS = ("com", "org", "edu", "gov")


def has_mail_address(text: str) -> bool:
    return any(map(_is_personal, _ADDRESS.finditer(text)))


def _is_personal(match: re.Match[str]) -> bool:
    name, host = match[1], _RUN_ON.sub("", match[2])
    if _PLACEHOLDER_NAME.fullmatch(name) or _PLACEHOLDER_HOST.fullmatch(host):
        return False
    before = match.string[max(0, match.start() - CONTEXT_CHARACTERS) : match.start()]
    after = match.string[match.end() : match.end() + 2]
    if _LOGIN.search(before) or (_is_code(name, host, after) and not _SAYS_MAIL.search(before)):
        return False
    return _public_suffixes().privatesuffix(host) is not None


def _is_code(name: str, host: str, after: str) -> bool:
    first, *_, ending = host.split(".")
    if ending.lower() in _PLAIN_ENDINGS:
        return False
    is_called = after.startswith(("()", "["))
    are_variables = len(name) <= 2 and (len(first) <= 2 or (len(ending) > 3 and host.count(".") == 1))
    return first in _CODE_OBJECTS or is_called or are_variables or not (ending.islower() or host.isupper())


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # the list comes with the package

    return PublicSuffixList(accept_unknown=False, only_icann=True)
