"""The answers of the models in a comparison, kept so that a later model can meet them without their files."""

import msgspec

from workspace.home.dataset import Dataset


class Player(msgspec.Struct):
    # The file that its answers were read from.
    source: str
    # By the id of the instruction.
    answers: dict[str, str]


class Entrants(msgspec.Struct):
    per_item: int | None = None
    players: dict[str, Player] = {}


def read_entrants(dataset: Dataset, benchmark: str) -> Entrants:
    found = dataset.db.execute("SELECT entrants FROM entrants WHERE benchmark = ?", [benchmark]).fetchone()
    return msgspec.json.decode(found[0], type=Entrants) if found else Entrants()


def save_entrants(dataset: Dataset, benchmark: str, entrants: Entrants) -> None:
    with dataset.db:
        dataset.db.execute("INSERT OR REPLACE INTO entrants VALUES (?, ?)", [benchmark, msgspec.json.encode(entrants)])
