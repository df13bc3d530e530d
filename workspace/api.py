"""The Python interface: one function for each command.

Each takes `home` (by default WORKSPACE_HOME), prints nothing, and raises WorkspaceError with the command's message.
A function is imported when it is first used, so that no command waits for the libraries of the others.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from workspace.errors import InputError, WorkspaceError

if TYPE_CHECKING:
    from workspace.commands.add_signals import add_signals
    from workspace.commands.audit import audit
    from workspace.commands.backup import backup
    from workspace.commands.check import check
    from workspace.commands.compare import compare
    from workspace.commands.delete import delete
    from workspace.commands.demo import demo
    from workspace.commands.diff import diff
    from workspace.commands.export import export
    from workspace.commands.init import init
    from workspace.commands.override import override, undo_override
    from workspace.commands.push import push, push_sample
    from workspace.commands.report import report
    from workspace.commands.restore import restore
    from workspace.commands.review import review
    from workspace.commands.status import next_steps, status
    from workspace.commands.suggest import suggest
    from workspace.commands.table import table
    from workspace.commands.team import (
        add_users,
        assign,
        disable_users,
        exclude_users,
        include_users,
        list_users,
        reset_users,
    )
    from workspace.serving.serve import serve

__all__ = [
    "InputError",
    "WorkspaceError",
    "add_signals",
    "add_users",
    "assign",
    "audit",
    "backup",
    "check",
    "compare",
    "delete",
    "demo",
    "diff",
    "disable_users",
    "exclude_users",
    "export",
    "include_users",
    "init",
    "list_users",
    "next_steps",
    "override",
    "push",
    "push_sample",
    "report",
    "reset_users",
    "restore",
    "review",
    "serve",
    "status",
    "suggest",
    "table",
    "undo_override",
]

# The others are in the module of `commands` that has their own name.
_MODULES = {
    "next_steps": "commands.status",
    "push_sample": "commands.push",
    "serve": "serving.serve",
    "undo_override": "commands.override",
    **dict.fromkeys(["assign", *(name for name in __all__ if name.endswith("_users"))], "commands.team"),
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _MODULES.get(name, f"commands.{name}")
        return getattr(import_module(f"workspace.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
