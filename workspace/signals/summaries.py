"""The little that comparing items takes. Comparisons group by hash or search an index; none tries all pairs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

import msgspec
import xxhash

from workspace.model import Data, Item, Message, Messages, Text
from workspace.model.items import IMAGE_TAG, PROMPT
from workspace.model.votes import preferred_side
from workspace.signals.text_faults import plainly_spaced

T = TypeVar("T")

# A shorter first turn, such as "Hello!", opens many conversations that have nothing else in common.
TELLING_CHARACTERS = 20
_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())


class Summary(msgspec.Struct, gc=False):
    """An item as hashes, so that many fit in memory."""

    id: str
    pictures: tuple[str, ...]  # hashes, or names where the image is missing
    asks: tuple[int, ...]  # its whole prompt and its first turn, as far as they tell it from others
    opening: int
    text: int  # all that it says, whichever side is A
    taught: int  # the answer that a trainer would learn, or 0
    preferred: int  # the same, where that is the source's own choice between two
    context: int  # all that comes before its last question, and the models that answer

    @classmethod
    def of(cls, item: Item) -> "Summary":
        asks, opening = asked_in(item)
        answers = [_said(candidate.messages) for candidate in item.candidates]
        side = preferred_side(item.labels) if len(answers) == 2 else 0
        taught = answers[side] if answers and side is not None else 0
        preferred = taught if len(answers) == 2 and not item.judge else 0
        context = _context(item)
        text = hash((context, _said(item.history[-1:]), *_named_fields(item), *sorted(answers)))
        return cls(item.id, pictures_in(item), asks, opening, text, taught, preferred, context)


def gist(item: Item) -> int:
    """Equal for all items whose summaries have the same `text`, and for few others. It takes a fifth of the time."""
    return sum(map(loose_hash, item.texts())) % 2**64


def asked_in(item: Item) -> tuple[tuple[int, ...], int]:
    """A summary's `asks` and `opening`."""
    questions = item.questions or _user_texts(item)
    prompt = loose_hash("".join(questions))
    opening = loose_hash(questions[0]) if len(questions) > 1 else prompt
    asks: tuple[int, ...] = () if prompt == _NOTHING else (prompt,)
    if len(questions) > 1 and len(questions[0]) >= TELLING_CHARACTERS:
        asks += (opening,)
    return asks, opening if asks else loose_hash(item.id)


def pictures_in(item: Item) -> tuple[str, ...]:
    return tuple([picture.sha or f"{picture.name or item.id}?" for picture in item.pictures])


def pictures_of(summaries: Iterable[Summary]) -> list[str]:
    return list(dict.fromkeys(picture for summary in summaries for picture in summary.pictures))


def groups(things: Iterable[T], key: Callable[[T], Hashable]) -> Iterator[list[T]]:
    """The sets of two or more that share a key."""
    by_key = defaultdict(list)
    for thing in things:
        by_key[key(thing)].append(thing)
    return (group for group in by_key.values() if len(group) > 1)


def loose_hash(text: str) -> int:
    """The same for texts that differ only in case, spacing and image tags."""
    text = text.replace(IMAGE_TAG, "")
    if text.isascii():  # the same, several times faster
        return xxhash.xxh3_64_intdigest(text.lower().encode().translate(None, _ASCII_SPACES))
    return xxhash.xxh3_64_intdigest("".join(text.split()).casefold().encode())


_NOTHING = loose_hash("")


def _close_hash(text: str) -> int:
    """The same for texts that differ only in case, image tags and spacing that means nothing."""
    return xxhash.xxh3_64_intdigest(plainly_spaced(text.replace(IMAGE_TAG, "")).casefold().encode())


def _said(messages: list[Message]) -> int:
    return hash(tuple([(message.role, _close_hash(message.content)) for message in messages]))


def _context(item: Item) -> int:
    earlier = item.history[:-1]
    if not item.history:
        earlier = [message for first in item.candidates[:1] for message in first.messages if message.role == "system"]
    # In a battle, two models can give the same answer, and a vote on either is a vote of its own.
    is_battle = item.judge or not item.labels
    models = (*sorted(item.models), str(item.metadata.get("turns"))) if is_battle else ()
    return hash((_said(earlier), models))


def _named_fields(item: Item) -> Iterator[tuple[str, int]]:
    """Those besides the pictures, the prompt and the candidates."""
    for name, field in sorted(item.fields.items()):
        if isinstance(field, Text):
            yield name, _close_hash(field.text)
        elif isinstance(field, Messages) and name != PROMPT:
            yield name, _said(field.messages)
        elif isinstance(field, Data):
            yield name, hash(msgspec.json.encode(field.value, order="sorted"))


def _user_texts(item: Item) -> list[str]:
    """What stands for the prompt of an item that has only named fields: a chat's questions, or else all its text."""
    chats = [field.messages for field in item.fields.values() if isinstance(field, Messages)]
    asked = [message.content for messages in chats for message in messages if message.role == "user"]
    return asked or ["\n".join(item.captions)]
