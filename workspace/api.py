"""The Python interface: one function for each command.

Each takes `home` (by default WORKSPACE_HOME), prints nothing, and raises WorkspaceError with the command's message.
"""

from workspace.errors import InputError, WorkspaceError
from workspace.pipeline.audit import audit
from workspace.pipeline.backup import backup, restore
from workspace.pipeline.export import export
from workspace.pipeline.push import push, push_sample
from workspace.pipeline.report import report
from workspace.pipeline.review import review
from workspace.pipeline.serve import serve
from workspace.pipeline.status import status
from workspace.pipeline.suggest import suggest
from workspace.pipeline.team import add_users, assign, disable_users, list_users, reset_users
from workspace.pipeline.upkeep import check, delete, init

__all__ = [
    "InputError",
    "WorkspaceError",
    "add_users",
    "assign",
    "audit",
    "backup",
    "check",
    "delete",
    "disable_users",
    "export",
    "init",
    "list_users",
    "push",
    "push_sample",
    "report",
    "reset_users",
    "restore",
    "review",
    "serve",
    "status",
    "suggest",
]
