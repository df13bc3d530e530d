"""What the commands share: progress, failures, tables and the --where option."""

import json
import shlex
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import click

from workspace.errors import InputError, WorkspaceError

LOG_SECONDS = 10


class _Progress:
    """A bar on a terminal. In a log, a line when a stage starts and now and then after that."""

    def __init__(self) -> None:
        self._stage = ""
        self._bar: Any = None
        self._logged = 0.0

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if done == 0 and total is None:  # an announcement, which has nothing to count
            self.end()
            click.echo(f"{stage}...", err=True)
            return
        if stage != self._stage:
            self.end()
            self._stage = stage
        if sys.stderr.isatty():
            from tqdm import tqdm

            if self._bar is None:
                self._bar = tqdm(desc=stage, total=total, initial=done, leave=False, unit="")
            self._bar.update(done - self._bar.n)
        elif time.monotonic() > self._logged + LOG_SECONDS:
            count = f"{done:,} of {total:,}" if total else f"{done:,}"
            click.echo(f"{stage}: {count}" if self._logged > 0 else f"{stage}...", err=True)
            self._logged = time.monotonic()

    def end(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._stage, self._bar, self._logged = "", None, -LOG_SECONDS


progress = _Progress()
end_progress = progress.end


class _BadInput(click.ClickException):
    exit_code = 2


@contextmanager
def failures_as_messages() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise _BadInput(str(error)) from error
    except WorkspaceError as error:
        raise click.ClickException(str(error)) from error
    except BrokenPipeError:
        raise
    except (OSError, sqlite3.OperationalError) as error:
        raise click.ClickException(
            f"{error}. Check the disk's free space and permissions, then run the same command to carry on."
        ) from error
    finally:
        end_progress()


def say(line: str) -> None:
    end_progress()
    # Rows and file names can hold terminal escape codes.
    click.echo("".join(character if character.isprintable() or character == "\n" else " " for character in line))


def say_next(*words: object, purpose: str) -> None:
    say(f"Next, {purpose}: workspace {shlex.join(map(str, words))}")


def say_json(value: object) -> None:
    end_progress()
    click.echo(json.dumps(value, indent=2, default=asdict))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    body = list(rows)
    cells = [list(header), *([f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in body)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = [">" if isinstance(cell, int) else "<" for cell in (body[0] if body else header)]
    for row in cells:
        padded = [f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths, strict=True)]
        say("  ".join(padded).rstrip())


def listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda entry: -entry[1]))


where_option = click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help="Only items that meet it, such as origin!=x or 'rm_margin>=0.2', on any metadata, column or signal. "
    "Repeat it: all must hold, but the values that one key is to equal are alternatives.",
)
