"""A comparison's battles as arena rows, which are pushed like any others."""

from collections.abc import Iterator, Mapping, Sequence

from workspace.home.dataset import Dataset
from workspace.home.entrants import Player
from workspace.home.files import digest
from workspace.intake.comparison.benchmark import CREDITS, Benchmark
from workspace.intake.comparison.draw import Meeting
from workspace.model import Row
from workspace.model.basics import batched
from workspace.sources.source import Batch, Source

BATCH_ROWS = 32  # each holds its images


def source_key(benchmark: Benchmark) -> str:
    return f"compare:{benchmark.dataset.name}"


def drawn_before(dataset: Dataset, benchmark: Benchmark) -> dict[Meeting, dict[str, str]]:
    """Each battle of this benchmark that the dataset ever had, with the last answers that it showed."""
    found: dict[Meeting, dict[str, str]] = {}
    for source in dataset.manifest.sources:  # the withdrawn ones come last
        for item in dataset.items_in(source) if source.key == source_key(benchmark) else ():
            answers = dict(zip(item.models, item.answers, strict=True))
            found.setdefault(Meeting(item.source_id, *sorted(answers)), {} if source.withdrawn else answers)
    return found


def battle_source(benchmark: Benchmark, players: Mapping[str, Player], meetings: Sequence[Meeting]) -> Source:
    images = benchmark.dataset.images
    facts = images.facts(benchmark.dataset.rows.image_shas)

    def with_images(meeting: Meeting) -> Row:
        pictures = benchmark.instructions[meeting.instruction].pictures
        held = [
            {"path": picture.name, "bytes": images.read(picture.sha, facts[picture.sha].size)} for picture in pictures
        ]
        return _row(benchmark, players, meeting) | {"images": held}

    def batches() -> Iterator[Batch]:
        for some in batched(meetings, BATCH_ROWS):
            yield Batch([with_images(meeting) for meeting in some])

    contents = [digest(_row(benchmark, players, m), benchmark.instructions[m.instruction].pictures) for m in meetings]
    label = f"battles on {benchmark.dataset.name}"
    return Source(source_key(benchmark), label, digest(contents), batches, len(meetings))


def _row(benchmark: Benchmark, players: Mapping[str, Player], meeting: Meeting) -> Row:
    instruction = benchmark.instructions[meeting.instruction]
    row: Row = {"question_id": instruction.id, "instruction_category": instruction.category or None}
    for side, model in (("a", meeting.first), ("b", meeting.second)):
        row[f"model_{side}"] = model
        row[f"conversation_{side}"] = [
            {"role": "user", "content": instruction.text},
            {"role": "assistant", "content": players[model].answers[instruction.id]},
        ]
    return row if instruction.credits is None else row | {CREDITS: instruction.credits}
