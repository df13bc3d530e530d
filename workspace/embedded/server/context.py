"""The home that this process serves, and its connections."""

import sqlite3
import threading
from functools import cache

from argilla_server.settings import settings

from workspace.embedded.connection import connect
from workspace.home import Home

_local = threading.local()


@cache
def home() -> Home:
    return Home(settings.home_path)


def db() -> sqlite3.Connection:
    """This thread's connection."""
    if not hasattr(_local, "db"):
        _local.db = _connect()
    return _local.db


def routing_db() -> sqlite3.Connection:
    """This thread's connection for holds, whose commits do not wait for the disk: a power cut ends them anyway."""
    if not hasattr(_local, "routing_db"):
        _local.routing_db = _connect()
        _local.routing_db.execute("PRAGMA synchronous = NORMAL")
    return _local.routing_db


def _connect() -> sqlite3.Connection:
    connection = connect(home())
    # Above a bulk writer's threshold, so that it checkpoints its own pages and no annotator waits for that.
    connection.execute("PRAGMA wal_autocheckpoint = 16000")
    return connection
