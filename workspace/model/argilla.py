"""Items and answers as Argilla holds them, and the interface of a place that does."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal, Protocol

from msgspec import Struct

from workspace.model.basics import Json

ResponseStatus = Literal["submitted", "draft", "discarded"]
PART_KINDS = ("fields", "questions", "metadata", "vectors")


class Suggestion(Struct, omit_defaults=True, gc=False):
    value: Any
    agent: str | None = None
    type: Literal["human", "model"] | None = None
    score: float | list[float] | None = None


class Response(Struct, gc=False):
    """What one person did with one record."""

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


class Record(Struct, omit_defaults=True, gc=False):
    """An item as Argilla shows it. Written over an existing record, a part that is None stays as it is."""

    id: str
    fields: Json | None = None
    metadata: Json | None = None
    suggestions: dict[str, Suggestion] | None = None
    vectors: dict[str, list[float]] = {}
    responses: list[Response] = []


class Written(Struct):
    """The ids of some records that are now stored, and the cause for each that was refused."""

    ids: list[str]
    refused: dict[str, str] = {}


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


# What a schema keeps of each kind of part.
PART_KEYS = {
    "fields": ("name", "title", "required", "settings"),
    "questions": ("name", "title", "description", "required", "settings"),
    "metadata": ("name", "title", "visible_for_annotators", "settings"),
    "vectors": ("name", "title", "dimensions"),
}


def changed_parts(before: Schema, after: Schema) -> Iterator[tuple[str, str, Json | None]]:
    """The kind, name and new form of each part that differs. A part that was removed has None."""
    for kind in PART_KINDS:
        old = {part["name"]: part for part in getattr(before, kind)}
        new = {part["name"]: part for part in getattr(after, kind)}
        for name in old | new:
            if old.get(name) != new.get(name):
                yield kind, name, new.get(name)


class Store(Protocol):
    """One Argilla dataset, in the home's database or on someone else's server."""

    def locate(self) -> str | None:
        """The dataset's id in Argilla, or None if it is not there."""

    def created_at(self) -> datetime:
        """By the clock that also times its responses."""

    def recipe(self) -> Json | None: ...

    def schema(self) -> Schema:
        """The settings as they are now, with any edits made in Argilla's own settings page."""

    def create(self, schema: Schema) -> None: ...

    def update(self, before: Schema, after: Schema) -> None:
        """Apply what differs between the two."""

    def count(self) -> int: ...

    def record_ids(self) -> set[str]: ...

    def deleted(self, written: Collection[str]) -> set[str]:
        """The records that someone has deleted. A store that keeps no note of that compares with those `written`."""

    def write(self, batches: Iterable[list[Record]], in_bulk: bool = False) -> Iterator[Written]:
        """Add or update records, and yield them as they are stored. Batches that come `in_bulk` may be held back."""

    def remove(self, item_ids: Collection[str]) -> None: ...

    def withdraw(self, item_ids: Collection[str]) -> set[str]:
        """Take exactly these out of the queue: remove the unanswered records, and return the others, which stay."""

    def responses(self) -> list[Response]:
        """Every response, oldest first."""

    def metadata(self) -> Iterator[tuple[str, Json]]:
        """Each record's id and metadata."""

    def count_metadata(self) -> int:
        """How many values of metadata the records have, which is much quicker to ask than what they are."""

    def tally(self, leaving_out: Collection[str] = ()) -> dict[str, int]:
        """Records that are `pending` and `completed`, and responses by status, but for those of the people named."""

    def image_url(self, sha: str) -> str: ...

    def rank(self, ranks: Mapping[str, float]) -> None:
        """Order the queue, lowest first. Records that are not named rank 0."""

    def delete(self) -> None: ...
