"""The Python interface: one function for each command.

Each takes `home` (by default WORKSPACE_HOME), prints nothing, and raises WorkspaceError with the command's message.
"""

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
from workspace.errors import InputError, WorkspaceError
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
