"""Naming groups of prompts by the words that set each apart. A name is letters and hyphens, safe in any shell."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from workspace.signals.text_faults import personal_data

WORDS_IN_A_NAME = 3
CHARACTERS_READ = 600
# A word of one prompt alone is more likely to be someone's own than a topic, unless so many items have that prompt.
COMMON_PROMPT = 10
STEM_LETTERS = 5
UNNAMED = "other"

_KANJI, _KATAKANA, _HIRAGANA = "\u3005\u3400-\u9fff", "\u30a1-\u30fa\u30fc", "\u3040-\u309f"
# Python's \w leaves out the vowel signs of the scripts of India and South-East Asia.
_LETTER = rf"(?:[^\W{_KANJI}{_KATAKANA}{_HIRAGANA}]|[\u0900-\u0963\u0971-\u0dff\u0e01-\u0e3a\u0e40-\u0e4e])"
_WORD = re.compile(rf"([{_KANJI}]{{2,}})|([{_KATAKANA}]{{3,}}|{_LETTER}{{3,}})")
_CAPITALISED = r"[A-ZÀ-ÞĀ-ŽА-Я][^\W\dA-Z_]+(?:[A-Z][a-z]+)?"
_PROPER = re.compile(rf"(?<=[\w,] ){_CAPITALISED}")
_SOMEONES_OWN = re.compile(
    # An address, a handle or a path.
    r"(?<![!-~])[!-~]*(?:@|://|www\.|[/\\][\w.-]+[/\\])[!-~]*"
    # What looks like a person's name: capitalised words in a row, or a word with a title.
    rf"|\b(?:(?:Mrs?|Ms|Dr|Prof)\.?|[Nn]ame is|{_CAPITALISED})(?: (?:[A-Z]\. )?{_CAPITALISED})+"
    rf"|[{_KANJI}{_KATAKANA}・]{{1,20}}(?:さん|さま|様|氏|君|くん|ちゃん|先生)|[{_KATAKANA}]{{1,20}}(?:・[{_KATAKANA}]+)+"
)
_EMPTY_WORDS = """
    about above after again all also although among and another any are aren around assistant based because been before
    being below best between both but can cannot could couldn did didn does doesn doing don down during each else even
    ever every few following for from further get give given going got had has have having hello her here hers him his
    how however into isn its itself just know let like likely made make may might more most much must need not now off
    once one only onto other our out over own please possible previous provide really same say see seen shall she should
    show shown since some something such sure take tell than thank thanks that the their them then there these they
    thing things think this those three through too two under until upon use used user using very want was wasn way
    well were what when where whether which while who whom whose why will with within without won would yes yet you your
"""
EMPTY_WORDS = frozenset(_EMPTY_WORDS.split())


class Prompt(NamedTuple):
    """A distinct prompt's words, and how many items have it."""

    words: list[str]
    # Those that it capitalises within a sentence, as it would a first name.
    proper: set[str]
    items: int

    @classmethod
    def of(cls, text: str, items: int) -> "Prompt":
        return cls(words_of(text), set(map(str.lower, _PROPER.findall(text[:CHARACTERS_READ]))), items)


def words_of(text: str) -> list[str]:
    """The distinct words that a name could take from a text. One with personal data gives none."""
    # Twice as much is checked as is read, so that nothing goes unnoticed for being cut in half.
    text = unicodedata.normalize("NFKC", text[: 2 * CHARACTERS_READ])
    if any(personal_data(text)):
        return []
    plain = _SOMEONES_OWN.sub(lambda found: " " * len(found[0]), text).lower()
    words = list(_words(plain[:CHARACTERS_READ]))
    whole = words[:-1] if len(plain) > CHARACTERS_READ else words
    return [word for word in dict.fromkeys(whole) if word not in EMPTY_WORDS]


def name_groups(groups: Sequence[Sequence[Prompt]], settled: Sequence[str]) -> list[str]:
    """A different name for each group. One that has a name in `settled`, and not "", keeps it."""
    weights = [_weights(group) for group in groups]
    sizes = [sum(math.sqrt(prompt.items) for prompt in group) for group in groups]
    everywhere: Counter[str] = Counter()
    for of_group in weights:
        everywhere.update(of_group)
    names = list(settled)
    for index, group in enumerate(groups):
        if names[index]:
            continue
        scores, rest = {}, max(sum(sizes) - sizes[index], 1)
        for word in _shared_words(group):
            inside, outside = weights[index][word], everywhere[word] - weights[index][word]
            share = inside / sizes[index]
            scores[word] = round(share * math.log(1 + share / ((outside + 1) / rest)), 6)
        names[index] = _unused(_best_words(scores), names)
    return names


def _words(text: str) -> Iterator[str]:
    for kanji, word in _WORD.findall(text):
        if len(kanji) > 5:  # Chinese has nothing between its words, and most have two characters
            yield from (kanji[start : start + 2] for start in range(len(kanji) - 1))
        elif kanji:
            yield kanji
        elif len(word) <= 20 and (word.isalpha() or all(unicodedata.category(sign)[0] in "LM" for sign in word)):
            yield word


def _weights(group: Sequence[Prompt]) -> dict[str, float]:
    """A repeated prompt counts for more than one, and for far less than its repeats."""
    weights: dict[str, float] = {}
    for prompt in group:
        weight = math.sqrt(prompt.items)
        for word in prompt.words:
            weights[word] = weights.get(word, 0) + weight
    return weights


def _shared_words(group: Sequence[Prompt]) -> list[str]:
    prompts = Counter(word for prompt in group for word in prompt.words)
    repeated = [prompt for prompt in group if prompt.items >= COMMON_PROMPT]
    common = {word for prompt in repeated for word in prompt.words if word not in prompt.proper}
    return [word for word, times in prompts.items() if times > 1 or word in common]


def _best_words(scores: dict[str, float]) -> str:
    """Forms of one word count once. Among equals, a longer word says more."""
    chosen: list[str] = []
    for word in sorted(scores, key=lambda word: (-scores[word], -len(word), word)):
        if not any(word[:STEM_LETTERS] in other or other[:STEM_LETTERS] in word for other in chosen):
            chosen.append(word)
        if len(chosen) == WORDS_IN_A_NAME:
            break
    return "-".join(chosen) or UNNAMED


def _unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
