"""`push --serve`: the push goes on in a process of its own, and the server starts once there are records to answer."""

import multiprocessing
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

import click

from workspace.cli.console import failures_as_messages, progress
from workspace.memory import tune_memory
from workspace.model import Progress
from workspace.sync import publish, vectors


def push_and_serve(push: Callable[[Progress], None], serve: Callable[[], None]) -> None:
    """A push that fails before its first record starts no server. One that fails later leaves it running."""
    context = multiprocessing.get_context("spawn")
    has_records, announce = context.Pipe(duplex=False)
    pushing = context.Process(target=_push, args=[push, announce], daemon=True)
    pushing.start()
    if has_records not in wait([has_records, pushing.sentinel]):
        pushing.join()
        if pushing.exitcode:
            sys.exit(abs(pushing.exitcode))
    try:
        serve()
    except Exception:
        pushing.join()  # a port that is taken is no reason to break off the push
        raise
    if pushing.is_alive():
        click.echo("The push had not finished. Run it again to carry on.", err=True)


def _push(push: Callable[[Progress], None], announce: Connection) -> None:
    def report(stage: str, done: int, total: int | None) -> None:
        if stage in (publish.STAGE, vectors.STAGE) and not announce.closed:
            with announce, suppress(BrokenPipeError):
                announce.send(None)
        progress(stage, done, total)

    tune_memory()
    try:
        with suppress(KeyboardInterrupt), failures_as_messages():
            push(report)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
