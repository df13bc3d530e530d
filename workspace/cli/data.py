"""Commands that show a home's data and take it out."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from workspace.cli.console import listed, progress, say, say_json, say_next, say_table, where_option
from workspace.cli.pushing import TASKS
from workspace.errors import counted

if TYPE_CHECKING:
    from workspace.commands.diff import Group
    from workspace.commands.export import ExportResult
    from workspace.commands.status import NextSteps, Status


@click.command()
@click.argument("name")
@click.argument("out")
@click.option("--subset", type=click.Choice(["cleaned", "reviewed", "all"]), default="cleaned", show_default=True)
@click.option(
    "--format", default="hf", show_default=True, help="Or vision-llm-alignment, llama-factory, trl or argilla."
)
@where_option
@click.option(
    "--keep", type=float, metavar="X", help="A share (0.7) or number of rows: the read, then the least risky."
)
@click.option(
    "--max-error", type=float, metavar="E", help="Keep as many as the audit certifies to be at most this wrong (0.1)."
)
@click.option(
    "--balance", multiple=True, metavar="KEY", help="With either: hold this key's shares. Repeat it for more."
)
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
      workspace export vision-mix best --keep 0.7 --balance origin
      workspace export vision-mix certified --max-error 0.1
      workspace export vision-mix sure --where 'rm_margin>=0.2' --where 'origin!=sample'
      workspace export arena japanese --where language=Japanese --push-to-hub my-team/arena-ja
    """
    from workspace import api

    result = api.export(name, out, progress=progress, **options)
    say(f"Read {counted(result.read, 'row')}: kept {result.kept:,}, dropped {result.dropped.total():,}.")
    if result.kept:
        splits = f"; {listed(result.splits)}" if len(result.splits) > 1 else ""
        say(f"  Kept: {listed(result.reviews)}{splits}.")
    if result.dropped:
        say(f"  Dropped: {listed(result.dropped)}.")
    _say_quality(result)
    for warning in result.warnings:
        say(f"  Warning: {warning}")
    if result.hub_url:
        say(f"Uploaded to {result.hub_url}")
    if result.kept and options["format"] in ("hf", "trl"):
        say(f"Next, in Python: datasets.load_dataset({str(result.path)!r})")
    else:
        say(f"Next, read the card: {result.path / 'README.md'}")
    if result.gain:
        say(f"Next, to have fewer wrong labels: {result.gain}")


def _say_quality(result: "ExportResult") -> None:
    if result.shifts:
        most = max(result.shifts, key=lambda shift: abs(shift.after - shift.before))
        how = "Held" if most.is_held else "Moved most"
        say(f"  {how}: the share where {most.name}, from {most.before:.1%} to {most.after:.1%}.")
    if (found := result.error_rate) and found["rate"] is None:
        say(f"  No error rate: {found['note']}.")
    elif found:
        say(f"  Of the unread rows, {found['rate']:.1%} are wrong ({found['low']:.1%} to {found['high']:.1%}).")
    if result.certificate:
        percent = 100 * result.certificate.max_error
        say(f"  Certified with 95% confidence: at most {percent:g}% of the unread rows are wrong.")


@click.command()
@click.argument("before", metavar="EXPORT")
@click.argument("after", metavar="EXPORT")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the id of every row that differs.")
def diff(before: str, after: str, as_json: bool) -> None:
    """Show the rows that a second export adds, removes and changes, and why.

    \b
    Examples:
      workspace diff cleaned-monday cleaned-friday
      workspace diff cleaned dpo --json
    """
    from workspace import api

    result = api.diff(before, after, progress=progress)
    if as_json:
        say_json(result)
        return
    rows = result.rows
    counts = ", ".join(f"{rows[name]:,} {name}" for name in ("added", "removed", "changed", "unchanged"))
    say(f"From {counted(rows['before'], 'row')} to {rows['after']:,}: {counts}.")
    _say_groups("Added, by why the first export lacks them:", result.added)
    _say_groups("Removed, by why the second export lacks them:", result.removed)
    _say_groups("Changed:", result.changed)
    if result.inputs:
        say("\nOptions and inputs that differ:")
    for one in result.inputs:
        say(f"  {one.name}: {_in_words(one.before)} → {_in_words(one.after)}")
    for note in result.notes:
        say(f"Note: {note}")


def _say_groups(title: str, groups: "dict[str, Group]") -> None:
    if groups:
        say(f"\n{title}")
    for reason, group in groups.items():
        say(f"  {group.rows:,} {reason}")
        for example in group.examples:
            say(f"    {example.item_id}  {example.prompt}")
            if example.detail:
                say(f"      {' '.join(example.detail.split())}")


def _in_words(value: object) -> str:
    if value is None:
        return "none"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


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
    from workspace.commands.status import quick_next_steps

    datasets = api.status(name, progress=progress)
    if as_json:
        say_json(asdict(datasets[0]) | asdict(quick_next_steps(datasets[0], progress)) if name else datasets)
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
        elif dataset.is_unfinished:
            say(f"{dataset.name}: {dataset.items - dataset.records:,} items have no record yet. Finish its push.")
    _say_advice(datasets[0], quick_next_steps(datasets[0], progress))


def _say_advice(dataset: "Status", advice: "NextSteps") -> None:
    for figure, why in advice.missing.items():
        say(f"{dataset.name} has no {figure}. {why}")
    for step in advice.next_steps:
        say(f"Next, {step.title[0].lower()}{step.title[1:]}: {step.command}")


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
