"""Run as a program: answer the server's requests for the lead's views and actions, until its input closes."""

import signal
import sqlite3
import sys
import traceback
from collections.abc import Callable

import msgspec

from workspace.errors import InputError, WorkspaceError
from workspace.home import Home
from workspace.lead import actions, cut, one_row, overview, rows
from workspace.lead.messages import Reply, Request
from workspace.lead.snapshots import Snapshot, Snapshots

VIEWS: dict[str, Callable[[Snapshot, Request], str]] = {"cut": cut.render, "rows": rows.render, "row": one_row.render}


def answer(snapshots: Snapshots, request: Request) -> Reply:
    try:
        if request.is_action:
            return actions.perform(snapshots, request)
        if request.what in VIEWS:
            snapshot = snapshots.current(request.dataset)
            return Reply(html=VIEWS[request.what](snapshot, request), is_behind=snapshot.is_behind)
        if request.what in overview.VIEWS:  # the server renders these itself, from the stored figures
            return Reply(is_behind=not snapshots.store_figures(request.dataset))
        return Reply(404, message="There is no such view.")
    except (InputError, msgspec.ValidationError) as error:
        return Reply(400, message=str(error))
    except (WorkspaceError, OSError, sqlite3.OperationalError) as error:
        return Reply(503, message=str(error))


def main(home: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this
    sys.setswitchinterval(0.0005)  # a view must not wait for the thread that prepares the next snapshot
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    snapshots = Snapshots(Home(home))
    for line in sys.stdin.buffer:
        try:
            reply = answer(snapshots, msgspec.json.decode(line, type=Request))
        except Exception:
            traceback.print_exc()
            reply = Reply(500, message="That failed. The server's log has the cause.")
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()


if __name__ == "__main__":
    main(sys.argv[1])
