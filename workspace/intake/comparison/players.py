"""Who plays in a comparison, and which battles it has, given those that it had."""

from collections.abc import Iterator, Mapping, Sequence

from workspace.errors import InputError
from workspace.home.entrants import Entrants, Player
from workspace.intake.comparison.benchmark import Benchmark
from workspace.intake.comparison.draw import Meeting, Slot, draw
from workspace.intake.comparison.predictions import Predictions
from workspace.sources.source import fold

PER_ITEM = 3


def merge_players(
    benchmark: Benchmark,
    reference: str,
    before: Entrants,
    earlier: Mapping[Meeting, Mapping[str, str]],
    given: Sequence[Predictions],
) -> dict[str, Player]:
    """The earlier players, with those that were given in place of their namesakes."""
    players = {model: Player(player.source, dict(player.answers)) for model, player in before.players.items()}
    # A run that was killed can have made battles without noting their answers.
    for meeting, answers in earlier.items():
        for model, answer in answers.items():
            players.setdefault(model, Player("", {})).answers[meeting.instruction] = answer
    taken = {reference: "the benchmark's own answers"}
    for predictions in given:
        spellings = {fold(known): known for known in (*players, reference)}
        model = predictions.model = spellings.get(fold(predictions.model), predictions.model)
        source = predictions.source
        if model in taken:
            raise InputError(
                f"Both {taken[model]} and `{predictions.column}` of {source.label} would be the model {model}. "
                "Name them apart, as in: other-name=FILE"
            )
        taken[model] = source.label
        if not predictions.is_named and model in players:
            _refuse_to_replace(players[model], predictions)
        players[model] = Player(source.key, predictions.answers)
    # An answer that is no longer verified gets no new battles, but keeps those that it has.
    own = players.setdefault(reference, Player("", {}))
    own.answers |= {i.id: i.reference for i in benchmark.instructions.values() if i.is_verified}
    return players


def _refuse_to_replace(player: Player, predictions: Predictions) -> None:
    """Another file with other answers under the same column's name may well be another model's."""
    model, source = predictions.model, predictions.source
    if player.source not in ("", source.key) and not player.answers.items() <= predictions.answers.items():
        raise InputError(
            f"The model {model} already has other answers, from {player.source}. To add {source.label} as another "
            f"model, give it as other-name=FILE. To replace them, give it as {model}=FILE. Nothing was changed."
        )


def all_meetings(
    benchmark: Benchmark, reference: str, entrants: Entrants, before: Entrants, earlier: Mapping[Meeting, object]
) -> list[Meeting]:
    """Every earlier battle that can still be shown, then the new ones."""
    players = entrants.players
    slots = list(_slots(benchmark, reference, entrants, before))
    shown = {slot.instruction for slot in slots}
    kept = [m for m in earlier if m.instruction in shown and {m.first, m.second} <= _having(players, m.instruction)]
    if not slots:
        raise InputError(
            f"No image of {benchmark.dataset.name} was found, so nothing could be judged. "
            f"Run: workspace push visit-bench --name {benchmark.dataset.name} --images DIR"
        )
    meetings = kept + draw(slots, kept, entrants.per_item or PER_ITEM)
    if not meetings:
        raise InputError(
            f"No instruction of {benchmark.dataset.name} has its images and two answers, counting a verified one of "
            "its own. Give another model's file too."
        )
    return meetings


def _slots(benchmark: Benchmark, reference: str, entrants: Entrants, before: Entrants) -> Iterator[Slot]:
    for instruction in benchmark.instructions.values():
        if instruction.has_images:
            players = _having(entrants.players, instruction.id) - (set() if instruction.is_verified else {reference})
            newcomers = players - _having(before.players, instruction.id)
            yield Slot(instruction.id, instruction.category, players, newcomers if before.players else frozenset())


def _having(players: Mapping[str, Player], instruction: str) -> frozenset[str]:
    return frozenset(model for model, player in players.items() if instruction in player.answers)
