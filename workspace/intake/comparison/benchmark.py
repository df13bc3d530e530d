"""A benchmark's instructions, and finding the one that a row of answers is for."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from workspace.errors import InvalidRowError
from workspace.judging.fates import Fates
from workspace.layouts.layout import item_id
from workspace.layouts.visit_bench import CORRECT
from workspace.model import Item, Outcome, Picture
from workspace.signals.stored import CATEGORY
from workspace.sources.image_names import file_name

CREDITS = "public_images_metadata"
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass
class Instruction:
    """What every model is asked. Its id holds while its caption, ratings and reference answer change."""

    id: str
    text: str
    pictures: list[Picture]
    category: str
    # The images' licences and authors.
    credits: object
    reference: str
    is_verified: bool
    has_images: bool


class Benchmark:
    """The distinct instructions of a visit-bench dataset, as people here have left them."""

    def __init__(self, fates: Fates) -> None:
        self.dataset = dataset = fates.dataset
        self.instructions: dict[str, Instruction] = {}
        whole, live = dataset.images.whole(dataset.rows.image_shas), ~dataset.items.withdrawn
        outcomes = fates.verdicts.outcomes.take(live).to_list()
        for (item, row), outcome in zip(dataset.read_rows(live), outcomes, strict=True):
            unfilled = [Picture(p.name) if p.is_named else p for p in item.pictures]
            found = Instruction(
                id=item_id(unfilled, item.prompt),
                text=item.prompt,
                pictures=item.pictures,
                category=str(item.metadata.get(CATEGORY, "")),
                credits=row.get(CREDITS),
                reference=item.answers[0],
                is_verified=_is_verified(item, outcome) and item.id not in fates.votes.deleted,
                has_images=all(picture.sha in whole for picture in item.pictures),
            )
            if found.is_verified > self.instructions.setdefault(found.id, found).is_verified:
                self.instructions[found.id] = found
        self._by_text = defaultdict(list)
        for instruction in self.instructions.values():
            self._by_text[_plain(instruction.text)].append(instruction)

    def knows_names(self, pictures: Sequence[Picture]) -> bool:
        """Whether a file's names of images say anything here. Images that came inside rows can be named anyhow."""
        own = [picture for instruction in self.instructions.values() for picture in instruction.pictures]
        return any(picture.is_named for picture in own) or not set(_files(own)).isdisjoint(_files(pictures))

    def find(self, text: str, pictures: Sequence[Picture]) -> Instruction:
        """With no pictures, the text alone has to tell. Raises InvalidRowError."""
        found = self._by_text.get(_plain(text), [])
        if not found:
            raise InvalidRowError("has an instruction that is not in the benchmark")
        if pictures:
            found = _showing(found, pictures)
        if not found:
            raise InvalidRowError("has another image than the benchmark has for that instruction")
        if len(found) > 1:
            raise InvalidRowError(
                "has an instruction that the benchmark asks of several images, and does not say which"
            )
        return found[0]


def _is_verified(item: Item, outcome: Outcome) -> bool:
    """People found the answer right as it was written: the benchmark's raters or, overruling them, people here."""
    stands = not outcome.reason and outcome.rewrite is None
    return stands and outcome.labels.get(CORRECT) == "true" and bool(item.answers[0].strip())


def _showing(instructions: list[Instruction], pictures: Sequence[Picture]) -> list[Instruction]:
    """Those with the same images by content, or else by whole name, or else by file name."""
    for clues in (_contents, _names, _files):
        wanted = clues(pictures)
        if all(wanted) and (found := [i for i in instructions if clues(i.pictures) == wanted]):
            return found
    return []


def _contents(pictures: Sequence[Picture]) -> list[str]:
    return [picture.sha for picture in pictures]


def _names(pictures: Sequence[Picture]) -> list[str]:
    return [picture.name for picture in pictures]


def _files(pictures: Sequence[Picture]) -> list[str]:
    return [unicodedata.normalize("NFC", unquote(file_name(picture.name))) for picture in pictures]


def _plain(text: str) -> str:
    """Without what saving a file again can change."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_STRAIGHT_QUOTES).split())
