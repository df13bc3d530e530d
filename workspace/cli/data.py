"""Commands that move data in and out."""

from typing import TYPE_CHECKING, Any

import click

from workspace.cli import operate
from workspace.cli.console import listed, progress, say, say_json, say_next, say_table, where_option
from workspace.errors import InputError, ModelUnavailableError, counted

if TYPE_CHECKING:
    from workspace.pipeline.push_result import PushResult

TASKS = ("visit-bench", "vision-mix", "arena")
FORMATS = ("hf", "argilla", "trl", "llama-factory", "vision-llm-alignment")


@click.command()
@click.argument("task", required=False)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--name", help="The dataset's name. By default the task's.")
@click.option("--images", metavar="DIR", help="Take the images that rows name from this folder, and download none.")
@click.option("--config", help="The Hub dataset's config. For arena, the collection period.")
@click.option("--split", help="The split of a Hub dataset, saved dataset or folder.")
@click.option("--limit", type=int, metavar="N", help="Read only the first N rows of each source.")
@click.option("--overlap", type=int, metavar="K", help="Answers wanted for each record. At first 1.")
@click.option("--workspace", help="The Argilla workspace. At first `default`.")
@click.option("--vectors/--no-vectors", default=True, help="Add vectors once the records are in.")
@click.option("--remote", is_flag=True, help="Push to the Argilla at ARGILLA_API_URL, with ARGILLA_API_KEY.")
@click.option("--allow-private-urls", is_flag=True, help="Download images from private addresses too.")
@click.option("--trust-answers", is_flag=True, help="Count imported answers that have no status as submitted.")
@click.option("--ray", metavar="ADDRESS", help="Spread embedding and image fingerprints over a Ray cluster.")
@click.option("--serve", is_flag=True, help="Start the server afterwards.")
@click.pass_context
def push(context: click.Context, /, task: str | None, sources: tuple[str, ...], serve: bool, **options: Any) -> None:
    """Load data into Argilla.

    TASK is visit-bench, vision-mix, arena, a settings file, or a folder or Hub id that Argilla exported. SOURCE is a
    file, a folder or a Hub id; by default the task's Hub dataset. With no arguments, it pushes a small sample of each
    task. Pushing again adds only what is missing and touches no answer.

    \b
    Examples:
      workspace push --serve
      workspace push visit-bench
      workspace push visit-bench bench.csv --images photos
      workspace push vision-mix openbmb/RLHF-V-Dataset --limit 2000 --overlap 2
    """
    from workspace import api

    if task is None:
        _push_samples(options)
        say("That is a made-up sample. For the real thing: workspace push visit-bench (or vision-mix, or arena)")
    else:
        _describe(api.push(task, *sources, progress=progress, **options))
    if options["remote"]:
        say_next("status", purpose="once people have answered on that server")
    elif serve:
        context.invoke(operate.serve)
    else:
        say_next("serve", purpose="to annotate")


def _push_samples(options: dict[str, Any]) -> None:
    from workspace import api

    usable = {key: options[key] for key in ("name", "overlap", "workspace", "vectors", "remote")}
    if unusable := [key for key, value in options.items() if value and key not in usable]:
        raise InputError(f"--{unusable[0].replace('_', '-')} needs a task, as in: workspace push visit-bench")
    for task in TASKS[:1] if options["name"] else TASKS:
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
    if result.invalid:
        say(f"  Set aside as invalid: {counted(result.invalid, 'row')}, counted from 0. An export lists them all.")
    for row in result.first_invalid:
        say(f"    {row.source}, row {row.row}: {row.cause}")
    if result.findings:
        say(f"  Checks found: {listed(result.findings)}.")
    for cause, count in list(result.missing_images.items())[:5]:
        say(f"  Missing {counted(count, 'image')}: {'each' if count > 1 else 'it'} {cause}.")
    if result.missing_images:
        say("  A later push fills in missing images: give their folder with --images.")
    for item_id, cause in list(result.refused.items())[:10]:
        say(f"  The server refused item {item_id}, one of {len(result.refused):,}: {cause}")
    if result.kept_from_earlier:
        say(f"  Kept {counted(result.kept_from_earlier, 'row')} that only an earlier version of the source had.")
    if result.kept_as_drafts:
        say(
            f"  Kept as drafts: {counted(result.kept_as_drafts, 'imported answer')} that could have been drafts or "
            "discards. To count them as submitted, push again with --trust-answers."
        )


@click.command()
@click.argument("name")
@click.argument("out")
@click.option("--subset", type=click.Choice(["cleaned", "reviewed", "all"]), default="cleaned", show_default=True)
@click.option("--format", type=click.Choice(FORMATS), default="hf", show_default=True)
@where_option
@click.option(
    "--test-size", type=float, help="A share (0.1) or number of rows for a test split with no shared picture."
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier export in OUT or on the Hub.")
@click.option("--push-to-hub", metavar="REPO", help="Also upload it, as a private dataset.")
@click.option("--public", is_flag=True, help="Make the upload public.")
@click.option("--source", "sources", multiple=True, help="For a remote dataset that someone else pushed: its source.")
@click.option("--images", metavar="DIR", help="With --source: the folder of its images.")
@click.option("--workspace", help="With --source: its Argilla workspace.")
def export(name: str, out: str, **options: Any) -> None:
    """Write a cleaned dataset that explains every dropped row.

    \b
    Examples:
      workspace export visit-bench cleaned
      workspace export vision-mix dpo --format trl --test-size 0.05
      workspace export arena japanese --where language=Japanese --push-to-hub my-team/arena-ja
    """
    from workspace import api

    result = api.export(name, out, progress=progress, **options)
    say(f"Read {counted(result.read, 'row')}: kept {result.kept:,}, dropped {result.dropped.total():,}.")
    if result.kept:
        say(f"  Kept: {listed(result.reviews)}{f'; {listed(result.splits)}' if len(result.splits) > 1 else ''}.")
    if result.dropped:
        say(f"  Dropped: {listed(result.dropped)}.")
    for warning in result.warnings:
        say(f"  Warning: {warning}")
    if result.hub_url:
        say(f"Uploaded to {result.hub_url}")
    if result.kept and options["format"] in ("hf", "trl"):
        say(f"Next, in Python: datasets.load_dataset({str(result.path)!r})")
    else:
        say(f"Next, read the card: {result.path / 'README.md'}")


@click.command()
@click.argument("name", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON: an object for NAME, or a list without it.")
def status(name: str | None, as_json: bool) -> None:
    """Show how far each dataset has got.

    \b
    Examples:
      workspace status
      workspace status arena --json
    """
    from workspace import api

    datasets = api.status(name)
    if as_json:
        say_json(datasets[0] if name else datasets)
        return
    if not datasets:
        say("There are no datasets yet.")
        say_next("push", purpose="to try a sample")
        return
    say_table(
        ["name", "rows", "invalid", "records", "completed", "submitted", "drafts", "discarded", "vectors", "where"],
        (
            [
                d.name,
                d.rows,
                d.invalid,
                d.records,
                d.completed,
                d.submitted,
                d.drafts,
                d.discarded,
                "yes" if d.has_vectors else "no",
                d.api_url or "here",
            ]
            for d in datasets
        ),
    )
    for dataset in datasets:
        if dataset.problem:
            say(f"{dataset.name}: {dataset.problem}")
        elif dataset.records < dataset.items:
            say(f"{dataset.name}: {dataset.items - dataset.records:,} items have no record yet. Finish its push.")
    say_next("export", name or datasets[0].name, "cleaned", purpose="when enough is answered")


@click.command()
@click.argument("task", type=click.Choice(TASKS))
@click.argument("file")
def init(task: str, file: str) -> None:
    """Copy a task's settings and guidelines, to edit for your own data.

    \b
    Example:
      workspace init vision-mix my-pairs.yaml
    """
    from workspace import api

    settings, guidelines = api.init(task, file)
    say(f"Wrote {settings} and {guidelines}. Put your column names under `columns`, and your terms under `origins`.")
    say_next("push", settings, "YOUR-DATA.csv", purpose="after editing them")
