"""What the server and the desk say to each other: a line of JSON each way."""

from msgspec import Struct

from workspace.model import Json


class Request(Struct):
    dataset: str
    # The name of a view, or with `is_action`, of what a button does.
    what: str
    arguments: Json
    is_action: bool = False
    lead: str = ""
    # The datasets that this lead may see, since a row's match can be in another.
    visible: list[str] = []


class Reply(Struct):
    status: int = 200
    html: str = ""
    message: str = ""
    # The action that takes this one back, and its arguments.
    undo: tuple[str, Json] | None = None
    # Where the browser goes next.
    go_to: str = ""
    # Whether newer answers are still being worked in.
    is_behind: bool = False
