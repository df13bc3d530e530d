"""Commands that find out, and improve, how good the data is."""

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from workspace.cli.console import listed, progress, say, say_json, say_next, say_table, where_option
from workspace.errors import InputError, counted

if TYPE_CHECKING:
    from workspace.enrich.budget import Plan


@click.command()
@click.argument("name")
@click.option("--against", multiple=True, metavar="NAME", help="Also treat this dataset as a benchmark, from now on.")
def check(name: str, against: tuple[str, ...]) -> None:
    """Run the cleaning checks again.

    \b
    Example:
      workspace check arena --against mt-bench
    """
    from workspace import api

    result = api.check(name, against=against, progress=progress)
    say(f"Checked {counted(result.items, 'item')}: {listed(result.findings) or 'nothing found'}.")
    if result.leak_note:
        say(result.leak_note)
    if result.findings:
        say_table(
            ["reason", "items", "action"], ([r, count, result.actions[r]] for r, count in result.findings.items())
        )
    say_next("report", name, purpose="to see examples")


@click.command()
@click.argument("name")
@click.argument("file")
@click.option("--on", required=True, metavar="COLUMN", help="item_id, or a column that the source has too, such as id.")
def signal(name: str, file: str, on: str) -> None:
    """Bring in your own scores or labels, for --where and for rules.

    Each other column of FILE becomes a signal, in place of an earlier one of its name.

    \b
    Example:
      workspace signal vision-mix scores.csv --on id
    """
    from workspace import api

    result = api.add_signals(name, file, on=on, progress=progress)
    for column, count in result.signals.items():
        earlier = (
            f", in place of {counted(result.replaced[column], 'earlier value')}" if column in result.replaced else ""
        )
        say(f"{column}: a value for {count:,} of {counted(result.items, 'item')}{earlier}.")
    for column, why in result.skipped.items():
        say(f"  Not taken: {column}, since {why}.")
    if result.unmatched:
        say(f"  Not taken: {counted(result.unmatched, 'row')} whose {on} no item has.")
    say_next("export", name, "slice", "--where", f"{next(iter(result.signals))}>=0.5", purpose="to use it")


@click.command()
@click.argument("name")
@click.option("--size", type=int, required=True, metavar="N", help="Items to draw from each origin.")
@click.option("--seed", type=int, default=0, show_default=True)
def audit(name: str, size: int, seed: int) -> None:
    """Draw a blind random sample, to estimate how many rows are wrong.

    \b
    Example:
      workspace audit vision-mix --size 100
    """
    from workspace import api

    result = api.audit(name, size, seed=seed, progress=progress)
    say_table(["origin", "drawn"], result.by_origin.items())
    say("They are served first, without label suggestions. Annotators who have the page open should reload it.")
    if result.asks_again:
        say(
            "Where a lone answer disagrees with the source, the record stays pending until someone else answers it too."
        )
    else:
        say("That server asks nobody a second time. To measure annotators' own slips, push with --overlap 2.")
    if result.already_answered:
        say(f"{result.already_answered:,} had been answered with suggestions showing. They count only before cleaning.")
    say_next("report", name, purpose="once they are answered")


@click.command()
@click.argument("name")
def review(name: str) -> None:
    """Put disputed items in front of the lead, whose answer is final.

    \b
    Example:
      workspace review vision-mix
    """
    from workspace import api

    result = api.review(name, progress=progress)
    say(f"{name} has {counted(result.disputed, 'disputed item')}, and {result.settled:,} that the lead has settled.")
    if result.disputed:
        say(f"Next, sign in as the owner and answer them in the dataset {result.dataset}.")
    else:
        say_next("export", name, "cleaned", purpose="when enough is answered")


@click.command()
@click.argument("name")
@click.option("--out", metavar="FILE", help="Where to write the page. By default NAME-report.html.")
@click.option(
    "--json", "as_json", is_flag=True, help="Print the figures as JSON, and write no page unless --out is given."
)
def report(name: str, out: str | None, as_json: bool) -> None:
    """Write one HTML page on the data's cleaning and the team's work.

    \b
    Examples:
      workspace report vision-mix
      workspace report arena --json
    """
    from workspace import api

    page = out if as_json else out or f"{name}-report.html"
    figures = api.report(name, page, progress=progress)
    if as_json:
        say_json(figures)
    else:
        say(f"Of {counted(figures['rows']['read'], 'row')}, cleaning keeps {figures['rows']['kept']:,}.")
        _say_curve(figures["selection"])
        say(f"Next, open {page} in a browser.")


def _say_curve(points: list[dict[str, Any]]) -> None:
    shown = [point for point in points if point["rate"] is not None and point["keep"] in (0.3, 0.5, 0.7, 0.9, 1)]
    if shown:
        say_table(
            ["--keep", "rows", "unread rows that are wrong"],
            ([p["keep"], p["rows"], f"{p['rate']:.1%} ({p['low']:.1%} to {p['high']:.1%})"] for p in shown),
        )


@click.command()
@click.argument("name")
@click.option("--model", required=True, help="A model that takes images and gives structured output.")
@click.option(
    "--limit",
    type=int,
    metavar="N",
    help="Only N items, those already judged included: the audit sample, then where a verdict matters most.",
)
@click.option(
    "--keep", default=0.7, metavar="X", help="With --limit: the --keep that you mean to export. By default 0.7."
)
@where_option
@click.option("--concurrency", default=4, show_default=True, help="Requests at a time.")
@click.option(
    "--max-tokens", type=int, metavar="N", help="Tokens for each reply. By default 4,096, or what the context leaves."
)
@click.option("--yes", "-y", is_flag=True, help="Send without asking, even if the estimate proves too low.")
def suggest(name: str, model: str, yes: bool, **options: Any) -> None:
    """Ask GPT-4, or any OpenAI-compatible server, to judge items.

    It uses OPENAI_API_KEY and OPENAI_BASE_URL, and asks before it sends anything.

    \b
    Example:
      workspace suggest vision-mix --model gpt-4o --limit 200
    """
    from workspace import api

    result = api.suggest(name, model, confirm=partial(_confirm, yes), progress=progress, **options)
    if not result.confirmed:
        say("Nothing was sent. Next, narrow it with --limit or --where.")
        return
    against = "" if result.is_comparison else f" The model disagrees with the source on {result.disagreements:,}."
    say(f"Items: {listed(result.items) or 'none'}.{against}")
    for cause, count in result.plan.withheld.items():
        say(f"Not sent: {counted(count, 'item')} with {cause}.")
    for kind, cause in result.causes.items():
        say(f"No answer for {counted(result.items[kind], 'item')} ({kind}), which the next run asks again. {cause}")
    if result.stopped:
        say("The rest was not sent. Next, narrow it with --limit or --where, or choose another model.")
    elif result.is_comparison:
        say_next("report", name, purpose="for its leaderboard")
    else:
        say_next("serve", purpose="to have people judge them, disagreements first")


def _confirm(yes: bool, plan: "Plan") -> bool:
    cost = f"{counted(plan.requests, 'request')}, about {plan.tokens:,} input tokens"
    if plan.is_revised:
        say(f"{plan.model} counts far more tokens than estimated. Still to send: {cost}.")
    else:
        say(
            f"This sends the texts and images of up to {counted(plan.items, 'item')} to {plan.model} "
            f"at {plan.destination}: {cost}. Already saved: {counted(plan.cached_requests, 'request')}."
        )
    try:
        return yes or click.confirm("Send them?")
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise InputError("There is no terminal to ask on, so they were not sent. Pass --yes to send.") from None
