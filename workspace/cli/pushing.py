"""The push command, and its summary."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from workspace.cli import operate
from workspace.cli.console import listed, progress, say, say_next
from workspace.errors import InputError, ModelUnavailableError, counted

if TYPE_CHECKING:
    from workspace.commands.push_result import PushResult
    from workspace.model import Progress

SAMPLES = ("visit-bench", "vision-mix", "arena")
TASKS = (*SAMPLES, "pairs", "sft", "custom")
CAUSES_LISTED = 5
REFUSALS_LISTED = 10


@click.command()
@click.argument("task", required=False)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--name", help="The dataset's name. By default the task's, or the file's if no task is given.")
@click.option("--images", metavar="DIR", help="Take the images that rows name from this folder, and download none.")
@click.option("--config", help="The Hub dataset's config. For arena, the collection period.")
@click.option("--split", help="The split of a Hub dataset or a folder, or the sheet of a workbook.")
@click.option("--limit", type=int, metavar="N", help="Read only the first N rows of each source.")
@click.option("--append", is_flag=True, help="Keep the rows that only a source's earlier versions have.")
@click.option("--overlap", type=int, metavar="K", help="Answers wanted for each record. At first 1.")
@click.option("--hidden-checks", type=float, metavar="SHARE", help="Mix settled items into each queue, such as 0.05.")
@click.option("--workspace", help="The Argilla workspace. At first `default`.")
@click.option("--vectors/--no-vectors", default=True, help="Add vectors once the records are in.")
@click.option("--remote", is_flag=True, help="Push to the Argilla at ARGILLA_API_URL, with ARGILLA_API_KEY.")
@click.option("--allow-private-urls", is_flag=True, help="Download images from private addresses too.")
@click.option("--trust-answers", is_flag=True, help="Count imported answers that have no status as submitted.")
@click.option("--ray", metavar="ADDRESS", help="Spread embedding and image fingerprints over a Ray cluster.")
@click.option("--serve", is_flag=True, help="Start the server once the first records are in, on --host and --port.")
@operate.host_option
@operate.port_option
@click.pass_context
def push(context: click.Context, /, task: str | None, sources: tuple[str, ...], serve: bool, **options: Any) -> None:
    """Load data into Argilla.

    TASK is pairs, sft, visit-bench, vision-mix, arena, a settings file, or a folder or Hub id that Argilla exported.
    SOURCE is a file, a folder or a Hub id; by default the task's Hub dataset. Given only sources, it tells the task
    from their layout. With no arguments, it pushes three small samples. Pushing again does only what is missing and
    touches no answer. A source that was edited replaces its earlier version.

    \b
    Examples:
      workspace push --serve
      workspace push my-pairs.jsonl --images photos
      workspace push visit-bench
      workspace push visit-bench bench.csv --images photos
      workspace push vision-mix openbmb/RLHF-V-Dataset --limit 2000 --overlap 2
    """
    address = {name: options.pop(name) for name in ("host", "port")}
    if not serve and any(context.get_parameter_source(name) != ParameterSource.DEFAULT for name in address):
        raise InputError("--host and --port are for the server. Add --serve.")
    if serve and not options["remote"]:
        from workspace.cli.push_and_serve import push_and_serve

        push_and_serve(partial(_push, task, sources, options), partial(context.invoke, operate.serve, **address))
        return
    _push(task, sources, options, progress)
    if options["remote"]:
        say_next("status", purpose="once people have answered on that server")
    else:
        say_next("serve", purpose="to annotate")


def _push(task: str | None, sources: tuple[str, ...], options: dict[str, Any], progress: "Progress") -> None:
    from workspace import api

    if task is None:
        _push_samples(options, progress)
        say("That is a made-up sample. For the real thing: workspace push visit-bench (or vision-mix, or arena)")
    else:
        _describe(api.push(task, *sources, progress=progress, **options))


def _push_samples(options: dict[str, Any], progress: "Progress") -> None:
    from workspace import api

    usable = {key: options[key] for key in ("name", "overlap", "workspace", "vectors", "remote")}
    if unusable := [key for key, value in options.items() if value and key not in usable]:
        raise InputError(f"--{unusable[0].replace('_', '-')} needs a task, as in: workspace push visit-bench")
    for task in SAMPLES[:1] if options["name"] else SAMPLES:
        try:
            _describe(api.push_sample(task, progress=progress, **usable))
        except ModelUnavailableError as error:
            say(f"{task}-sample: {error}")  # a first look needs no vectors


def _describe(result: "PushResult") -> None:
    place = f" on {result.api_url}" if result.api_url else ""
    say(
        f"{result.name}{place}: {counted(result.records, 'record')} from {counted(result.rows, 'row')} "
        f"({result.added:,} added, {result.updated:,} updated){', with vectors' if result.has_vectors else ''}."
    )
    for line in (*result.notes, *_on_columns(result), *_on_rows(result), *_on_images(result), *_on_records(result)):
        say(f"  {line}")


def _on_columns(result: "PushResult") -> Iterator[str]:
    for mapping in result.columns:
        if mapping.roles and mapping.source != "sample":
            taken = [column if column == role else f"{column} as {role}" for column, role in mapping.roles.items()]
            yield f"Read from {mapping.source}: {', '.join(taken)}."
            if mapping.unread:
                yield f"Not shown, but kept for the export: {', '.join(mapping.unread)}."


def _on_rows(result: "PushResult") -> Iterator[str]:
    if result.invalid:
        yield f"Set aside as invalid: {counted(result.invalid, 'row')}, counted from 0. An export lists them all."
    for row in result.first_invalid:
        yield f"  {row.source}, row {row.row}: {row.cause}"
    if result.withdrawn:
        yield (
            f"Withdrew {counted(result.withdrawn, 'row')} that only an earlier version of the source had. Any answers "
            "are kept. To bring the rows back, push the source again with --append."
        )
    if result.kept_from_earlier:
        yield f"Kept {counted(result.kept_from_earlier, 'row')} that only an earlier version of the source had."
    if result.findings:
        yield f"Checks found: {listed(result.findings)}."


def _on_images(result: "PushResult") -> Iterator[str]:
    if result.replaced_images:
        yield f"Found {counted(result.replaced_images, 'replaced image')}. A row with another picture is a new item."
    for cause, count in list(result.missing_images.items())[:CAUSES_LISTED]:
        yield f"Missing {counted(count, 'image')}: {'each' if count > 1 else 'it'} {cause}."
    if result.missing_images:
        yield "A later push fills in missing images: give the folder that holds them with --images."


def _on_records(result: "PushResult") -> Iterator[str]:
    for item_id, cause in list(result.refused.items())[:REFUSALS_LISTED]:
        yield f"The server refused item {item_id}, one of {len(result.refused):,}: {cause}"
    if result.deleted:
        yield f"Not added again, and dropped from exports: {counted(result.deleted, 'record')} deleted in Argilla."
    if result.kept_as_drafts:
        yield (
            f"Kept as drafts: {counted(result.kept_as_drafts, 'imported answer')} that could have been drafts or "
            "discards. To count them as submitted, push again with --trust-answers."
        )
