"""The project's vocabulary, and the interface of a place that holds Argilla records."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct

Json = dict[str, Any]
Row = dict[str, Any]
Review = Literal["unreviewed", "confirmed", "corrected", "rejected", "disputed"]
ResponseStatus = Literal["submitted", "draft", "discarded"]

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the units done and their total where it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""


# Why a row can be left out of an export.
REASONS = {
    "invalid": "the row could not be read",
    "duplicate": "a further row of an item, which adds nothing",
    "merged": "a further row of an item, whose vote counts",
    "image-missing": "an image was not found",
    "image-broken": "an image is undecodable or cut short",
    "image-poor": "an image is blank or tiny",
    "empty-answer": "an answer is empty",
    "identical-answers": "the two answers are the same",
    "degenerate-answer": "the preferred answer loops or stops mid-sentence",
    "contradiction": "the source prefers both sides of one pair",
    "near-duplicate": "another item has the same picture, prompt and answers",
    "paraphrase": "another item says much the same about the same picture",
    "benchmark-leak": "it shows a benchmark's picture, or asks its prompt",
    "flagged-unsafe": "the source's moderation flagged it",
    "personal-data": "it holds an e-mail address, phone number or secret key",
    "source-rating": "nobody judged it here, and the source's own raters failed it",
    "rejected": "annotators rejected or discarded it",
    "tie": "neither answer is better",
    "disputed": "the votes are split",
    "unreviewed": "nobody has judged it",
    "filtered": "it is outside the slice that was asked for",
    "unsupported": "the trainer's format cannot express it",
}

PREFERENCE = "preference"
OTHER_SIDE = {"a": "b", "b": "a"}


def seen_from(swapped: bool, label: str) -> str:
    """Translate a preference between the order of a row's sides and the order on screen, in either direction."""
    return OTHER_SIDE.get(label, label) if swapped else label


class Picture(Struct, array_like=True, gc=False):
    """An image as a row names it. `sha` is the hash of its bytes once they are in the home."""

    name: str
    sha: str = ""


class ImageFacts(Struct, gc=False):
    """What decoding an image showed."""

    size: int
    problem: str = ""
    format: str = ""
    width: int = 0
    height: int = 0
    contrast: float = 0.0


class Message(Struct, array_like=True, gc=False):
    role: str
    content: str


class Suggestion(Struct, omit_defaults=True, gc=False):
    value: Any
    agent: str | None = None
    type: Literal["human", "model"] | None = None
    score: float | list[float] | None = None


class Response(Struct, gc=False):
    """What one person did with one record. Only a submitted one holds votes."""

    item_id: str
    user_id: str
    status: ResponseStatus
    values: Json
    username: str = ""
    at: datetime | None = None
    # Imported without a status, and so held as a draft.
    unproven: bool = False

    @classmethod
    def from_argilla(
        cls, item_id: str, user_id: str, status: ResponseStatus, wrapped: Json | None, username: str, at: datetime
    ) -> "Response":
        values = {question: answer["value"] for question, answer in (wrapped or {}).items()}
        return cls(item_id, user_id, status, values, username, at)

    def wrapped(self) -> Json:
        """The values as Argilla stores them."""
        return {question: {"value": value} for question, value in self.values.items()}


def imported_username(user_id: str) -> str:
    """Argilla's exports identify annotators only by id."""
    return f"imported-{user_id[:6]}{user_id[-6:]}"


class Vote(Struct, array_like=True, gc=False):
    item_id: str
    voter: str
    question: str
    value: Any

    @property
    def from_source(self) -> bool:
        """A source's judge is named "period/judge", and an annotator by their id in Argilla."""
        return "/" in self.voter


class Record(Struct, omit_defaults=True, gc=False):
    """An item as Argilla shows it. Written over an existing record, a part that is None stays as it is."""

    id: str
    fields: Json | None = None
    metadata: Json | None = None
    suggestions: dict[str, Suggestion] | None = None
    vectors: dict[str, list[float]] = {}
    responses: list[Response] = []


class Item(Struct, omit_defaults=True, gc=False):
    """What a person judges. In a pair, everything is in the order on screen: side A, then side B."""

    id: str
    prompt: str = ""
    answers: list[str] = []
    pictures: list[Picture] = []
    captions: list[str] = []
    conversations: list[list[Message]] = []
    models: list[str] = []
    metadata: Json = {}
    # The source's own answer to each question, or the votes of its judges.
    labels: dict[str, str] = {}
    votes: list[Vote] = []
    margin: float | None = None
    # The source's judge gave different verdicts when the sides were exchanged.
    unsure: bool = False
    # The row's first side is shown as B.
    swapped: bool = False
    # Another row of this item has other labels.
    contested: bool = False
    imported: Record | None = None

    @property
    def origin(self) -> str:
        return str(self.metadata.get("origin") or self.metadata.get("period") or "all")


class Finding(Struct, omit_defaults=True, gc=False):
    """What a check noticed, with the item that it matched and how closely, if any."""

    item_id: str
    reason: str
    detail: str
    other: str = ""
    other_dataset: str = ""
    similarity: float | None = None


class Verdict(Struct, gc=False):
    """What the votes on an item add up to. A label is None where they are split."""

    labels: dict[str, str | None]
    submitted: list[Response] = []


class Outcome(Struct, gc=False):
    """What becomes of an item. With a `reason`, the cleaned export leaves it out."""

    review: Review
    reason: str = ""
    detail: str = ""
    labels: Mapping[str, str | None] = {}
    rewrite: str | None = None


class Example(Struct):
    """An item as a trainer takes it. Without `rejected` it is an instruction example."""

    prompt: list[Message]
    chosen: list[Message]
    rejected: list[Message] | None = None


class Schema(Struct):
    """A dataset's settings, each part as Argilla's REST API takes it."""

    fields: list[Json]
    questions: list[Json]
    metadata: list[Json] = []
    vectors: list[Json] = []
    guidelines: str | None = None
    overlap: int = 1
    # Kept as the dataset's own metadata, so that another home can read a remote dataset.
    recipe: Json | None = None

    def dataset_attributes(self) -> Json:
        return {
            "guidelines": self.guidelines,
            "distribution": {"strategy": "overlap", "min_submitted": self.overlap},
            "metadata": {"workspace": self.recipe},
        }


def changed_parts(before: Schema, after: Schema) -> Iterator[tuple[str, str, Json | None]]:
    """The kind, name and new form of each part that differs. A part that was removed has None."""
    for kind in ("fields", "questions", "metadata", "vectors"):
        old, new = ({part["name"]: part for part in getattr(schema, kind)} for schema in (before, after))
        yield from ((kind, name, new.get(name)) for name in old | new if old.get(name) != new.get(name))


class Store(Protocol):
    """One Argilla dataset, in the home's database or on someone else's server."""

    def locate(self) -> str | None:
        """The dataset's id in Argilla, or None if it is not there."""

    def recipe(self) -> Json | None: ...

    def create(self, schema: Schema) -> None: ...

    def update(self, before: Schema, after: Schema) -> None:
        """Apply only what differs between the two, so that edits made in Argilla's own settings page survive."""

    def count(self) -> int: ...

    def record_ids(self) -> set[str]: ...

    def write(self, batches: Iterable[list[Record]]) -> Iterator[tuple[list[Record], dict[str, str]]]:
        """Add or update records. Yield each batch once it is stored, with the cause for each id refused."""

    def remove(self, item_ids: Collection[str]) -> None: ...

    def responses(self) -> list[Response]:
        """Every response, oldest first."""

    def tally(self) -> dict[str, int]:
        """Records that are `pending` and `completed`, and responses by status."""

    def image_url(self, sha: str, path: Path) -> str: ...

    def rank(self, ranks: Mapping[str, float]) -> None:
        """Order the queue, lowest first. Records that are not named rank 0."""

    def delete(self) -> None: ...
