"""Telling a rewrite from a slip of the hand."""

from rapidfuzz.distance import Prefix

STRAY_CHARACTERS = 3
LONG_ANSWER = 40


def is_rewrite(original: str, text: str) -> bool:
    """Whether someone who left `text` in a box that held `original` meant to change it."""
    # Opening a text in a browser's editor can change its spacing.
    before, after = " ".join(original.split()), " ".join(text.split())
    if not after or after.casefold() == before.casefold():
        return False
    if not any(character.isalpha() for character in before):
        return True  # in a bare number, or an empty box, every character counts
    if len(after) == 1 and len(before) > LONG_ANSWER:
        return False  # one key, pressed in a box that was empty or whose text was selected
    shorter, longer = sorted((before, after), key=len)
    start = Prefix.similarity(shorter, longer)
    end = start + len(longer) - len(shorter)
    if longer[end:] != shorter[start:]:
        return True  # more than one run of characters was added or taken away
    return not _is_stray(longer[:start], longer[start:end], longer[end:])


def _is_stray(left: str, run: str, right: str) -> bool:
    """Whether a run of characters, between these texts, is what a key pressed in the wrong place adds or removes."""
    typed = run.strip()
    if any(character.isalpha() for character in typed):
        return len(run) == 1 and run.isascii()  # in Japanese or Chinese, one character can be a word
    changes_a_number = bool(left and right) and (left[-1].isdigit() or right[0].isdigit())
    return len(typed) <= STRAY_CHARACTERS and not changes_a_number
