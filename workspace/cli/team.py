"""Commands for people."""

import shlex

import click

from workspace.cli.console import progress, say, say_next, say_table, where_option
from workspace.errors import InputError, counted

usernames = click.argument("usernames", nargs=-1, required=True, metavar="USERNAME...")


@click.group()
def users() -> None:
    """Add, list, disable and reset accounts, and exclude people's answers.

    \b
    Example:
      workspace users add annotator-1 annotator-2
    """


@users.command()
@usernames
@click.option("--role", type=click.Choice(["annotator", "admin", "owner"]), default="annotator", show_default=True)
@click.option("--workspace", help="The Argilla workspace to join. Needed if the datasets are in several.")
def add(usernames: tuple[str, ...], role: str, workspace: str | None) -> None:
    """Add accounts, with generated passwords.

    \b
    Example:
      workspace users add annotator-1 annotator-2
    """
    from workspace import api

    _hand_out(api.add_users(*usernames, role=role, workspace=workspace, progress=progress))


@users.command("list")
def list_accounts() -> None:
    """List accounts, with how many answers each has submitted.

    \b
    Example:
      workspace users list
    """
    from workspace import api

    rows = (
        [a.username, a.role, _state(a.disabled, a.excluded), a.answers, ", ".join(a.workspaces)]
        for a in api.list_users(progress=progress)
    )
    say_table(["username", "role", "state", "answers", "workspaces"], rows)
    say_next("users", "add", "USERNAME", purpose="to add someone")


@users.command()
@usernames
def disable(usernames: tuple[str, ...]) -> None:
    """End people's access at once. Their answers stay.

    \b
    Example:
      workspace users disable annotator-2
    """
    from workspace import api

    api.disable_users(*usernames, progress=progress)
    say(f"Disabled {', '.join(usernames)}. Their answers are kept.")
    say(f"They also still count. If you do not trust them, run: workspace users exclude {shlex.join(usernames)}")
    say_next("users", "reset", *usernames, purpose="if they come back")


@users.command()
@usernames
def exclude(usernames: tuple[str, ...]) -> None:
    """Take people's answers out of every verdict, figure and export, and give their records to others.

    It holds for all the datasets of the home. They get no more records, and nothing is deleted.

    \b
    Example:
      workspace users exclude annotator-2
    """
    from workspace import api

    answers = api.exclude_users(*usernames, progress=progress)
    say(f"Excluded {', '.join(usernames)}. Kept, but no longer counted: {_in_datasets(answers)}.")
    say(f"Earlier exports are as they were. To undo this, run: workspace users include {shlex.join(usernames)}")
    say_next("status", purpose="to see what is to be answered again")


@users.command()
@usernames
def include(usernames: tuple[str, ...]) -> None:
    """Count excluded people's answers again, and give them records again.

    \b
    Example:
      workspace users include annotator-2
    """
    from workspace import api

    answers = api.include_users(*usernames, progress=progress)
    say(f"Included {', '.join(usernames)}. Counted: {_in_datasets(answers)}.")
    say_next("status", purpose="to see what is left to answer")


@users.command()
@usernames
def reset(usernames: tuple[str, ...]) -> None:
    """Give new passwords, end current logins, and enable the accounts.

    \b
    Example:
      workspace users reset annotator-1
    """
    from workspace import api

    _hand_out(api.reset_users(*usernames, progress=progress))


def _state(is_disabled: bool, is_excluded: bool) -> str:
    states = {"disabled": is_disabled, "excluded": is_excluded}
    return ", ".join(state for state, holds in states.items() if holds) or "active"


def _in_datasets(answers: dict[str, int]) -> str:
    return ", ".join(f"{counted(count, 'answer')} in {name}" for name, count in answers.items()) or "0 answers"


def _hand_out(passwords: dict[str, str]) -> None:
    say_table(["username", "password"], passwords.items())
    say("Next, give each person their password and the server's address. The passwords are not shown again.")


@click.command()
@click.argument("name")
@click.argument("user")
@where_option
@click.option("--clear", is_flag=True, help="End this person's assignment.")
def assign(name: str, user: str, where: tuple[str, ...], clear: bool) -> None:
    """Reserve a slice for one person, in place of their earlier one.

    \b
    Example:
      workspace assign arena annotator-1 --where language=Japanese
    """
    from workspace import api

    if bool(where) == clear:
        raise InputError("Give either --where with a condition, such as language=Japanese, or --clear.")
    assigned = api.assign(name, user, where or None, progress=progress)
    say(f"{user} has {counted(assigned, 'record')} of {name} assigned, first in their queue.")
    say_next("report", name, purpose="to follow each person's progress")
