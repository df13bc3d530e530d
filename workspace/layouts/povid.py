"""POVID: the preferred and the dispreferred dialogue, each whole."""

from workspace.errors import InvalidRowError
from workspace.layouts.cells import Cells
from workspace.layouts.dialogues import dialogue, pair_after
from workspace.layouts.pairs import Pair, pair_layout


def _read(cells: Cells) -> Pair:
    turns = list(zip(dialogue(cells, "conversations"), dialogue(cells, "rejected-conversations"), strict=False))
    # After the first difference the two dialogues no longer share a prompt.
    parting = next((index for index, (good, bad) in enumerate(turns) if good != bad), len(turns) - 1)
    good, bad = turns[parting]
    if not (good.is_answer and bad.is_answer and isinstance(good.value, str) and isinstance(bad.value, str)):
        raise InvalidRowError("has two dialogues that do not answer the same prompt")
    history = [turn for turn, _ in turns[:parting]]
    return pair_after(history, good.value, bad.value, "YiyangAiLab/POVID_preference_data_for_VLLMs")


LAYOUT = pair_layout("POVID's", _read, "conversations", "rejected-conversations")
