"""A dialogue whose last turn has the answers, best first: the vision feedback mix, and Vision-LLM-Alignment's data."""

from workspace.layouts.cells import Cells
from workspace.layouts.dialogues import dialogue, pair_after
from workspace.layouts.folding import unfold
from workspace.layouts.layout import Revision
from workspace.layouts.messages import as_turns
from workspace.layouts.pairs import Pair, pair_layout
from workspace.layouts.revising import set_turns


def _read(cells: Cells) -> Pair:
    *history, last = dialogue(cells, "conversations")
    answers = last.preference_values or last.value
    if not isinstance(answers, list | tuple) or len(answers) < 2:
        raise cells.error("conversations", "does not end with two `preference_values`, or a list of answers as `value`")
    if len(answers) > 2:
        cells.notes.append("Of more than two ranked answers, the best and the worst are shown.")
    pair = pair_after(history, answers[0], answers[-1])
    # The mix's export keeps a folded prompt as it was, so there it is unfolded only on its way out.
    return pair if cells.settings.task == "vision-mix" else pair._replace(history=unfold(pair.history))


def _revise(cells: Cells, revision: Revision) -> None:
    *history, last = as_turns(cells.get("conversations")) or []
    key = "preference_values" if last.get("preference_values") else "value"
    answers = [revision.chosen, *last[key][1:-1], revision.other]
    set_turns(cells, "conversations", [*history, last | {key: answers}])


LAYOUT = pair_layout("the mix's", _read, "conversations", revise=_revise)
