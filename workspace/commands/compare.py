"""`compare`: files of models' answers to a benchmark, as blind battles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from workspace.commands.opening import open_fates, open_home
from workspace.commands.push import PushOptions, push, push_sources
from workspace.commands.push_result import PushResult
from workspace.commands.recipe import Recipe
from workspace.errors import InputError
from workspace.home import Home, HomePath
from workspace.home.dataset import Dataset
from workspace.home.entrants import Entrants, read_entrants, save_entrants
from workspace.intake.comparison.battles import battle_source, drawn_before
from workspace.intake.comparison.benchmark import Benchmark
from workspace.intake.comparison.players import all_meetings, merge_players
from workspace.intake.comparison.predictions import Predictions, Unmatched, read_predictions
from workspace.model import Progress, silent
from workspace.settings import BUNDLED, Comparison, Origin, Settings, load_settings
from workspace.sources.source import fold

BENCHMARK_TASK = "visit-bench"


@dataclass(frozen=True)
class JoinedFile:
    """What one file gave, and what of it and of the benchmark did not match."""

    file: str
    column: str
    model: str
    answers: int
    unmatched: list[Unmatched]
    # The benchmark's instructions that it has no answer to.
    unanswered: list[str]
    notes: list[str]


@dataclass(frozen=True)
class CompareResult:
    pushed: PushResult
    files: list[JoinedFile]
    # For each player.
    battles: dict[str, int]
    reference: str
    # The benchmark's distinct instructions, those with a verified answer, and those that get no battle.
    instructions: int
    verified: int
    without_images: int


def compare(
    benchmark: str,
    *files: str | Path,
    name: str | None = None,
    per_item: int | None = None,
    columns: Sequence[str] = (),
    overlap: int | None = None,
    workspace: str | None = None,
    remote: bool = False,
    home: HomePath = None,
    progress: Progress = silent,
) -> CompareResult:
    """Make blind battles between the models whose answers the files hold, and the benchmark's verified answers.

    `benchmark` is a visit-bench dataset in the home. A file can be given as `MODEL=FILE`. Running it again with
    another file adds that model, and keeps every battle and vote.
    """
    for option, value in (("--per-item", per_item), ("--overlap", overlap)):
        if value is not None and value < 1:
            raise InputError(f"{option} must be at least 1.")
    opened, name = open_home(home, progress), name or f"{benchmark}-compare"
    if not files and not Dataset.find(opened, name):
        raise InputError(f"Give a file of a model's answers, as in: workspace compare {benchmark} answers.csv")
    asked = _open_benchmark(opened, benchmark, progress)
    given = _read_files(asked, files, columns)
    # From reading the earlier battles to replacing them, no other comparison may add its own.
    with opened.lock("compare"):
        existing = _existing(opened, name)
        settings = existing.settings if existing else _settings(asked)
        reference = settings.comparison.reference if settings.comparison else ""
        earlier = drawn_before(existing, asked) if existing else {}
        before = read_entrants(existing, benchmark) if existing else Entrants()
        entrants = Entrants(per_item or before.per_item, merge_players(asked, reference, before, earlier, given))
        meetings = all_meetings(asked, reference, entrants, before, earlier)
        source = battle_source(asked, entrants.players, meetings)
        options = PushOptions(overlap, workspace, vectors=False, remote=remote)
        pushed = push_sources(opened, name, Recipe(settings, name, is_default=True), [source], options, progress)
        save_entrants(Dataset.open(opened, name), benchmark, entrants)
    battles = Counter(player for meeting in meetings for player in (meeting.first, meeting.second))
    instructions = asked.instructions.values()
    return CompareResult(
        pushed,
        [_joined(asked, predictions) for predictions in given],
        {player: battles[player] for player in sorted(entrants.players)},
        reference,
        instructions=len(instructions),
        verified=sum(instruction.is_verified for instruction in instructions),
        without_images=sum(not instruction.has_images for instruction in instructions),
    )


def _open_benchmark(home: Home, name: str, progress: Progress) -> Benchmark:
    if Dataset.find(home, name) is None:
        if name != BENCHMARK_TASK:
            known = [dataset.name for dataset in Dataset.all(home) if dataset.settings.task == BENCHMARK_TASK]
            raise InputError(
                f"There is no benchmark named {name!r}. Give {' or '.join(dict.fromkeys([BENCHMARK_TASK, *known]))} "
                f"before the files. For your own copy, first run: workspace push {BENCHMARK_TASK} FILE --images DIR"
            )
        push(BENCHMARK_TASK, vectors=False, home=home.path, progress=progress)
    fates, _ = open_fates(name, home.path, progress)
    if (task := fates.dataset.settings.task) != BENCHMARK_TASK:
        raise InputError(f"{name} holds {task} data. Give a dataset that was pushed as {BENCHMARK_TASK}.")
    return Benchmark(fates)


def _read_files(benchmark: Benchmark, files: Sequence[str | Path], columns: Sequence[str]) -> list[Predictions]:
    given = []
    for argument in dict.fromkeys(map(str, files)):
        model, separator, file = argument.partition("=")
        is_named = bool(model.strip() and separator) and not Path(argument).expanduser().exists()
        found = read_predictions(benchmark, file if is_named else argument, columns)
        if is_named:
            if len(found) > 1:
                raise InputError(f"{file} holds {len(found)} models' answers, so it cannot be named {model}.")
            found[0].model, found[0].is_named = model.strip(), True
        given += found
    used = {fold(predictions.column) for predictions in given}
    if unused := [column for column in columns if fold(column) not in used]:
        raise InputError(f"No file has the column {unused[0]!r}. Correct --column, or leave it out.")
    return given


def _existing(home: Home, name: str) -> Dataset | None:
    dataset = Dataset.find(home, name)
    if dataset and not dataset.settings.comparison:
        raise InputError(f"{name} already exists and is no comparison. Choose another name with --name.")
    return dataset


def _settings(benchmark: Benchmark) -> Settings:
    theirs = benchmark.dataset.settings
    terms = theirs.origin("all")
    licence = f"{terms.licence}; answers fall under each model's terms"
    return replace(
        load_settings(BUNDLED / "settings" / "compare.yaml"),
        comparison=Comparison(reference=f"{theirs.prediction_agent}-reference"),
        origins={"all": Origin(licence=licence, non_commercial=terms.non_commercial)},
        # The sample is no benchmark that real data could leak.
        benchmark=theirs.benchmark and not benchmark.dataset.manifest.sample,
    )


def _joined(benchmark: Benchmark, predictions: Predictions) -> JoinedFile:
    return JoinedFile(
        predictions.source.label,
        predictions.column,
        predictions.model,
        len(predictions.answers),
        predictions.unmatched,
        [i.text for i in benchmark.instructions.values() if i.id not in predictions.answers],
        predictions.notes,
    )
