"""Items: what a person judges, made of named fields."""

from msgspec import Struct

from workspace.model.argilla import Record
from workspace.model.basics import Json, Labels
from workspace.model.votes import preferred_side

# The fields that checks, vectors and trainers look for. An item can have any others too.
IMAGES, PROMPT, ANSWERS = "images", "prompt", "answers"
# Stands for a picture in the text of many sources and trainers.
IMAGE_TAG = "<image>"
# In an item's evidence: the review that its row had in one of our own exports.
EARLIER_REVIEW = "earlier-review"


class Picture(Struct, array_like=True, gc=False):
    """An image of a row. `sha` is the hash of its bytes, once they are in the home."""

    name: str
    sha: str = ""
    # The row holds only its name, so it is looked for in a folder or downloaded.
    is_named: bool = False

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2][:200]


class ImageFacts(Struct, gc=False):
    """What decoding an image showed."""

    size: int
    problem: str = ""
    format: str = ""
    width: int = 0
    height: int = 0
    contrast: float = 0.0
    # How a trainer would see it wrongly, if it would. None in what release 0.1.0 stored.
    misread: str | None = None


class Message(Struct, array_like=True, gc=False):
    role: str
    content: str


class Candidate(Struct, array_like=True, gc=False):
    """One answer to be judged: the messages that follow the prompt, and the model that wrote them if it is known."""

    messages: list[Message]
    model: str = ""


class Text(Struct, tag="text", array_like=True, gc=False):
    text: str


class Pictures(Struct, tag="pictures", array_like=True, gc=False):
    pictures: list[Picture]


class Messages(Struct, tag="messages", array_like=True, gc=False):
    messages: list[Message]


class Candidates(Struct, tag="candidates", array_like=True, gc=False):
    """In their order on screen: side A, then side B."""

    candidates: list[Candidate]


class Data(Struct, tag="data", array_like=True, gc=False):
    """Any other JSON value, such as a custom field's."""

    value: object


Field = Text | Pictures | Messages | Candidates | Data


class Item(Struct, omit_defaults=True, gc=False):
    """What a person judges. Several rows can be one item, and each brings a vote of the source's."""

    id: str
    fields: dict[str, Field] = {}
    metadata: Json = {}
    # The source's answers, and who gave them if it names its judges.
    labels: Labels = {}
    judge: str = ""
    # The row's first candidate is shown as B.
    swapped: bool = False
    # What the source says of its own certainty, such as a margin between ratings. Annotators never see it.
    evidence: Json = {}
    # The source's own id for the row, which tells an edited row from a new one.
    source_id: str = ""
    # The id that the row's own content gives, where another picture of the same name had taken it.
    content_id: str = ""
    # Suggestions, vectors and answers that the row had in Argilla already.
    brought: Record | None = None

    @property
    def origin(self) -> str:
        return origin_of(self.metadata)

    @property
    def pictures(self) -> list[Picture]:
        pictures: list[Picture] = []
        for field in self.fields.values():
            if isinstance(field, Pictures):
                pictures += field.pictures
        return pictures

    @property
    def history(self) -> list[Message]:
        """The messages that all candidates follow."""
        field = self.fields.get(PROMPT)
        return field.messages if isinstance(field, Messages) else []

    @property
    def candidates(self) -> list[Candidate]:
        field = self.fields.get(ANSWERS)
        return field.candidates if isinstance(field, Candidates) else []

    @property
    def models(self) -> list[str]:
        return [candidate.model for candidate in self.candidates if candidate.model]

    @property
    def questions(self) -> list[str]:
        """What the user said, turn by turn. Candidates that share no history are whole conversations."""
        messages = self.history or [message for first in self.candidates[:1] for message in first.messages]
        return [message.content for message in messages if message.role == "user"]

    @property
    def prompt(self) -> str:
        """All that comes before the answers, as one text."""
        return folded(self.history) if self.history else "\n\n".join(self.questions)

    @property
    def answers(self) -> list[str]:
        """What the assistant said in each candidate."""
        return [_said_by_assistant(candidate.messages) for candidate in self.candidates]

    @property
    def preferred_answer(self) -> str:
        """The answer that a trainer would learn from, or "" where the source prefers none."""
        candidates = self.candidates
        side = preferred_side(self.labels) if len(candidates) == 2 else 0
        if side is None or not candidates:
            return ""
        return _said_by_assistant(candidates[side].messages)

    @property
    def captions(self) -> list[str]:
        """The plain text fields."""
        return [field.text for field in self.fields.values() if isinstance(field, Text)]

    def texts(self) -> list[str]:
        """Every text of the item."""
        texts = []
        for field in self.fields.values():
            if isinstance(field, Messages):
                texts += [message.content for message in field.messages]
            elif isinstance(field, Candidates):
                texts += [message.content for candidate in field.candidates for message in candidate.messages]
            elif isinstance(field, Text):
                texts.append(field.text)
        return texts


def origin_of(metadata: Json) -> str:
    """The part of the data that an item is from, which has its own licence and error rate."""
    return str(metadata.get("origin") or metadata.get("period") or "all")


def folded(history: list[Message]) -> str:
    """A history as one text, with its speakers named as the mix names them if there is more than a prompt."""
    if len(history) == 1:
        return history[0].content
    return "\n".join(f"{message.role.upper()}: {message.content}" for message in history)


def _said_by_assistant(messages: list[Message]) -> str:
    if len(messages) == 1:
        return messages[0].content
    return "\n\n".join([message.content for message in messages if message.role == "assistant"])
