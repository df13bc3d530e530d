"""The commands: parse, call the API, print. Each imports the API only when it runs, so that --help is instant."""

from typing import Any

import click

from workspace.cli import comparing, data, operate, overriding, pushing, quality, team
from workspace.cli.console import failures_as_messages
from workspace.memory import tune_memory

COMMANDS = [
    *(pushing.push, operate.serve, data.status, data.export, data.diff, data.init, comparing.compare, operate.demo),
    *(team.users, team.assign),
    *(quality.check, quality.signal, quality.audit, quality.review, overriding.override),
    *(quality.report, quality.suggest),
    *(operate.backup, operate.restore, operate.delete),
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        tune_memory()
        with failures_as_messages():
            return super().invoke(ctx)


@click.group(
    cls=_Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="annotation-workspace")
def main() -> None:
    """Annotate and clean vision and preference datasets in Argilla.

    Everything is kept in the folder WORKSPACE_HOME, by default your user data folder.

    \b
    Examples:
      workspace push --serve
      workspace export visit-bench-sample cleaned
    """
