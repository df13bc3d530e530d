"""Telling a person's phone number from a timetable, a coordinate or a part number.

Most runs of ten digits are a valid number somewhere. So libphonenumber has to accept the digits, and the text has to
say that they are a phone number: by a country code, by a word such as "call", or by a country's own way to write one.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

# Where a number with no country code may be from.
REGIONS = ("US", "GB", "JP", "CN", "IN", "DE", "FR", "ES", "IT", "BR", "KR", "AU", "RU", "MX", "ID")
CONTEXT_CHARACTERS = 48

_DIGITS = re.compile(r"(?<![\w.+/-])(?:\+|\(\+?)?\d(?:(?:[ .-]|[ .-]?\(|\)[ .-]?)?\d){7,16}(?![\w-]|[.,]\d)", re.ASCII)
_OWN_WAYS = {
    "US": re.compile(r"(?:1[ .-])?(?:\(\d{3}\) ?\d{3}[ .-]|\d{3}([.-])\d{3}\1)\d{4}"),
    "JP": re.compile(r"0\d{1,3}-\d{2,4}-\d{4}"),
    "GB": re.compile(r"02\d \d{4} \d{4}|01\d\d \d{3} \d{4}|0[17]\d{3} \d{3} ?\d{3}"),
    "FR": re.compile(r"0[67](?:\.\d\d){4}"),
}
_SAYS_PHONE = re.compile(
    r"""(?:
        (?<![a-z])(?:(?:tele|cell)?phone|tel|mobile|cell|fax|whatsapp|t[eé]l[eé]?[fp]h?ono?e?|telefonnummer|celular)
            (?:[ _-]?(?:number|no|nr))?(?:\ is)?
      | \b(?:call|ring|dial|reach(?:ed)?|contact)(?:\ \w+){0,3}?\ (?:at|on)
      | \b(?:call|ring|dial)
      | \b(?:call|ring|text)\ (?:me|us|him|her)(?:\ (?:at|on))?
      | (?:電話|电话|携帯|手机|手機|連絡先|전화|телефон)\D{0,6}
    )[\s.:：#*"'=-]{0,6}$""",
    re.IGNORECASE | re.VERBOSE,
)
_SAYS_OTHER = re.compile(
    r"(?:\b(?:part|order|serial|model|item|product|invoice|account|tracking|ref(?:erence)?|ticket|case|patent|policy"
    r"|licen[cs]e|sku|isbn|id|code|version|lat(?:itude)?|lon(?:gitude)?)\b(?: ?(?:number|no|nr|code|id))?(?: is)?"
    r"|(?:型番|品番|注文番号)は?)[\s.:：#*]{0,6}$",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"\+?\d+\.\d+(?: \d+\.\d+)*")
_PLACEHOLDER = re.compile(r"1234567|9876543|(\d)\1{6}")
_FICTIONAL = re.compile(r"\d{3}555\d{4}")  # the North American exchange that films and examples use


def has_phone_number(text: str) -> bool:
    for match in _DIGITS.finditer(text):
        before = text[max(0, match.start() - CONTEXT_CHARACTERS) : match.start()]
        if not _SAYS_OTHER.search(before) and any(map(_is_personal, _readings(match[0], before))):
            return True
    return False


def _readings(run: str, before: str) -> Iterator["PhoneNumber"]:
    """The numbers that a run of digits can stand for. Another figure, such as an hour, may have run into its end."""
    is_announced = bool(_SAYS_PHONE.search(before))
    if _DECIMAL.fullmatch(run) and not is_announced:
        return
    if run.lstrip("(").startswith("+"):
        yield from _international(run, is_announced)
        return
    for region, own_way in _OWN_WAYS.items():
        # Figures with only spaces between them are as often a row of a table.
        found = own_way.fullmatch(run) if region == "GB" else own_way.search(run)
        if found and f" {found[0]} " in f" {run} ":
            yield from _valid(found[0], region)
    if is_announced and sum(map(str.isdigit, run)) >= 9:
        for region in REGIONS:
            # What is no number at home is not taken for one abroad.
            if region == "US" or not _OWN_WAYS["US"].fullmatch(run):
                yield from _valid(run, region)


def _international(run: str, is_announced: bool) -> Iterator["PhoneNumber"]:
    import phonenumbers

    first, *groups = re.findall(r"\d+", run)
    if not groups:
        # A signed figure has no separators either.
        if is_announced or len(first) >= 11:
            yield from _valid(run, None)
        return
    for written in dict.fromkeys([run, run.rpartition(" ")[0]]):
        number = _parsed(written, None)
        if number is None or len(str(number.national_number)) < 8:
            continue
        # A country code set apart says enough, even in a range that the library does not know yet.
        has_length = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        if phonenumbers.is_valid_number(number) or (has_length and first == str(number.country_code)):
            yield number


def _valid(written: str, region: str | None) -> Iterator["PhoneNumber"]:
    import phonenumbers

    number = _parsed(written, region)
    if number and phonenumbers.is_valid_number(number):
        yield number


def _parsed(written: str, region: str | None) -> "PhoneNumber | None":
    import phonenumbers

    try:
        return phonenumbers.parse(written, region)
    except phonenumbers.NumberParseException:
        return None


def _is_personal(number: "PhoneNumber") -> bool:
    """Neither an example nor a service's line."""
    import phonenumbers

    digits, kinds = str(number.national_number), phonenumbers.PhoneNumberType
    if _PLACEHOLDER.search(digits) or (number.country_code == 1 and _FICTIONAL.fullmatch(digits)):
        return False
    return phonenumbers.number_type(number) not in (kinds.TOLL_FREE, kinds.PREMIUM_RATE, kinds.SHARED_COST, kinds.UAN)
