"""Commands that run and look after a home."""

from typing import TYPE_CHECKING

import click

from workspace.cli.console import progress, say, say_next
from workspace.errors import counted

if TYPE_CHECKING:
    from workspace.serving.serve import Address


host_option = click.option(
    "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect."
)
port_option = click.option("--port", default=6900, show_default=True)


@click.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Run Argilla's server and web UI.

    \b
    Examples:
      workspace serve
      workspace serve --host 0.0.0.0 --port 8080
    """
    from workspace import api

    def announce(address: "Address") -> None:
        if not address.is_loopback:
            say(
                "Other machines can connect, over plain HTTP. To keep passwords private, put a TLS proxy such as Caddy "
                f"or nginx in front: caddy reverse-proxy --from YOUR.DOMAIN --to {address.url}"
            )
        say(f"Username: {address.login.username}\nPassword: {address.login.password}")
        say(f"The lead's page: {address.url}/lead")
        say(f"Next, open {address.url} and sign in. Ctrl-C stops the server.")

    api.serve(host, port, on_ready=announce, progress=progress)


@click.command()
@click.option("--vectors/--no-vectors", default=True, help="Without vectors it needs no model, and has no topics.")
def demo(vectors: bool) -> None:
    """Add a made-up dataset with simulated answers, to try things on.

    \b
    Example:
      workspace demo
    """
    from workspace import api

    result = api.demo(vectors=vectors, progress=progress)
    say(f"{result.name} has {counted(result.rows, 'pair')}. Its pictures, labels and annotators are simulated.")
    say_next("serve", purpose="to see it, on the lead's page and as an annotator")


@click.command()
@click.argument("file")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it is an earlier backup.")
def backup(file: str, overwrite: bool) -> None:
    """Save the whole home to one file, while people work.

    \b
    Example:
      workspace backup monday.zip
    """
    from workspace import api

    saved = api.backup(file, overwrite=overwrite, progress=progress)
    say(f"Saved {counted(len(saved.datasets), 'dataset')} and {counted(saved.answers, 'answer')} to {file}.")
    say("It holds the owner's password: keep it private, on another disk.")
    say_next("restore", file, purpose="if you ever need it")


@click.command()
@click.argument("file")
@click.option(
    "--overwrite", is_flag=True, help="Go ahead though the home has datasets or accounts that the backup lacks."
)
@click.option("--destroy-answers", is_flag=True, help="Go ahead though the home has answers that the backup lacks.")
def restore(file: str, overwrite: bool, destroy_answers: bool) -> None:
    """Check a backup, then replace the home's contents with it.

    \b
    Example:
      WORKSPACE_HOME=/srv/new-home workspace restore monday.zip
    """
    from workspace import api

    restored = api.restore(file, overwrite=overwrite, destroy_answers=destroy_answers, progress=progress)
    say(f"Restored {counted(len(restored.datasets), 'dataset')} and {counted(restored.answers, 'answer')}.")
    for note in restored.notes:
        say(f"  {note}")
    say_next("serve", purpose="to carry on")


@click.command()
@click.argument("name")
@click.option("--destroy-answers", is_flag=True, help="Go ahead though it has answers.")
def delete(name: str, destroy_answers: bool) -> None:
    """Delete a dataset, from Argilla and from the home.

    \b
    Example:
      workspace delete arena-sample
    """
    from workspace import api

    answers = api.delete(name, destroy_answers=destroy_answers, progress=progress)
    say(f"Deleted {name}, with {counted(answers, 'answer')}.")
    say_next("status", purpose="to see what is left")
