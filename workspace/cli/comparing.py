"""The compare command, and its summary."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from workspace.cli.console import listed, progress, say, say_next
from workspace.errors import counted

if TYPE_CHECKING:
    from workspace.commands.compare import CompareResult, JoinedFile

LISTED = 5
EXCERPT_CHARACTERS = 70


@click.command()
@click.argument("benchmark")
@click.argument("files", nargs=-1, metavar="[MODEL=]FILE...")
@click.option("--name", help="The dataset of battles. By default BENCHMARK-compare.")
@click.option("--per-item", type=int, metavar="K", help="Battles on each instruction. At first 3.")
@click.option("--column", "columns", multiple=True, help="A column of answers, where a file has several. Repeat it.")
@click.option("--overlap", type=int, metavar="K", help="Votes wanted for each battle. At first 1.")
@click.option("--workspace", help="The Argilla workspace. At first `default`.")
@click.option("--remote", is_flag=True, help="Push to the Argilla at ARGILLA_API_URL, with ARGILLA_API_KEY.")
def compare(benchmark: str, files: tuple[str, ...], **options: Any) -> None:
    """Rank models by blind battles between their answers to a benchmark.

    BENCHMARK is a dataset that was pushed as visit-bench. If the home has none named visit-bench, that one is fetched
    from the Hub. Each FILE has the benchmark's instructions and images, and a column of one model's answers. Run it
    again with another file to add a model: every vote is kept.

    \b
    Examples:
      workspace compare visit-bench llava.csv idefics.csv
      workspace compare visit-bench step-9000=predictions.jsonl
    """
    from workspace import api

    result = api.compare(benchmark, *files, progress=progress, **options)
    pushed = result.pushed
    say(f"{pushed.name}: {counted(pushed.records, 'battle')} ({pushed.added:,} added).")
    for file in result.files:
        say(f"  {file.file}: {counted(file.answers, 'answer')} of {file.model}, from the column `{file.column}`.")
        for line in _on_file(file):
            say(f"    {line}")
    for line in (*_on_benchmark(benchmark, result), *_on_battles(result)):
        say(f"  {line}")
    say(f"For a model's votes, run `workspace suggest`. For the leaderboard, run `workspace report {pushed.name}`.")
    if pushed.api_url:
        say_next("status", purpose="once people have voted on that server")
    else:
        say_next("serve", purpose="to vote")


def _on_file(file: "JoinedFile") -> Iterator[str]:
    yield from file.notes
    by_cause = defaultdict(list)
    for row in file.unmatched:
        by_cause[row.cause].append(f"row {row.row}{_quoted(row.instruction)}")
    for cause, rows in by_cause.items():
        yield f"Not used: {counted(len(rows), 'row')}, counted from 0. {'Each' if len(rows) > 1 else 'It'} {cause}."
        yield from _first(rows)
    if file.unanswered:
        yield f"No answer to {counted(len(file.unanswered), 'instruction')}, where it has no battle."
        yield from _first([_quoted(text).strip() for text in file.unanswered])


def _on_benchmark(benchmark: str, result: "CompareResult") -> Iterator[str]:
    yield (
        f"{result.reference}: {benchmark}'s own answer, for the {result.verified:,} of "
        f"{counted(result.instructions, 'instruction')} where people verified it."
    )
    if result.without_images:
        yield (
            f"No battles on {counted(result.without_images, 'instruction')} with a missing or broken image. "
            f"To add them, push {benchmark} again with --images, then compare again."
        )


def _on_battles(result: "CompareResult") -> Iterator[str]:
    pushed = result.pushed
    yield f"Battles of each: {listed(result.battles)}."
    if pushed.withdrawn:
        yield (
            f"Withdrew {counted(pushed.withdrawn, 'battle')} whose answers or instructions have changed. "
            "Their votes are kept, and count again if that is undone."
        )
    if pushed.invalid:
        yield f"Set aside as invalid: {counted(pushed.invalid, 'battle')}. The first {pushed.first_invalid[0].cause}."
    if pushed.refused:
        yield f"The server refused {counted(len(pushed.refused), 'battle')}: {next(iter(pushed.refused.values()))}"
    if pushed.findings:
        yield f"Checks found: {listed(pushed.findings)}."
    yield from pushed.notes


def _first(lines: list[str]) -> Iterator[str]:
    yield from (f"  {line}" for line in lines[:LISTED])
    if len(lines) > LISTED:
        yield f"  and {len(lines) - LISTED:,} more"


def _quoted(text: str) -> str:
    words = " ".join(text.split())
    if len(words) > EXCERPT_CHARACTERS:
        words = f"{words[:EXCERPT_CHARACTERS]}…"
    return f' "{words}"' if words else ""
