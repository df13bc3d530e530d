"""The command with which the lead overrules what becomes of rows."""

from typing import Any

import click

from workspace.cli.console import progress, say, say_next, where_option
from workspace.errors import InputError

DECISIONS = ("keep", "drop", "review", "clear")


@click.command()
@click.argument("name")
@click.argument("item_ids", nargs=-1, metavar="[ITEM_ID]...")
@click.option("--keep", is_flag=True, help="Keep them, whatever people, checks and --keep make of them.")
@click.option("--drop", is_flag=True, help="Drop them, with the reason overridden.")
@click.option("--review", is_flag=True, help="Put them in NAME-review, for you to answer.")
@click.option("--clear", is_flag=True, help="End their override.")
@click.option("--undo", is_flag=True, help="Take back the latest override. Repeat it to go further back.")
@click.option("--note", default="", metavar="TEXT", help="Why. An export gives it as the detail of a dropped row.")
@click.option("--fate", default="", help="In place of ids: all that are kept, dropped, flagged, noted and so on.")
@click.option("--reason", default="", help="In place of ids: all that are dropped for it, such as near-duplicate.")
@where_option
@click.option("--text", default="", metavar="WORDS", help="In place of ids: all that a search for these words finds.")
def override(name: str, item_ids: tuple[str, ...], **options: Any) -> None:
    """Keep or drop rows whatever became of them, or send them to review.

    \b
    Examples:
      workspace override vision-mix 3f9c0a61d2b84e57 --keep --note "a different chart"
      workspace override vision-mix --where origin=sample --drop
      workspace override vision-mix --reason tie --review
      workspace override vision-mix --undo
    """
    from workspace import api

    actions = [action for action in (*DECISIONS, "undo") if options.pop(action)]
    if len(actions) != 1:
        raise InputError("Give one of --keep, --drop, --review, --clear and --undo.")
    if actions == ["undo"]:
        if item_ids or any(options.values()):
            raise InputError("--undo takes back the latest override, whole. For some items, use --clear.")
        result = api.undo_override(name, progress=progress)
    else:
        options["decision"] = actions[0]
        result = api.override(name, *item_ids, progress=progress, **options)
    say("\n  ".join(result.in_words()))
    if actions == ["review"]:
        say(f"Next, sign in as the owner and answer them in the dataset {name}-review.")
    else:
        say_next("export", name, "cleaned", purpose="to write the result")
