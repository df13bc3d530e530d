"""The real Argilla server and UI in one process. `patches.py` lists every part of it that we replace.

Argilla reads its settings at import, so `prepare` must run before any other module of this package is imported, and a
process serves one home.
"""

import importlib.util
import os
import sys

from workspace.home import Home
from workspace.home.connections import LOCK_WAIT_SECONDS

ENGINE = "workspace"


def prepare(home: Home, database: str = "argilla.db") -> None:
    # Inherited server variables could point it at another database. These two are the SDK's.
    for name in [name for name in os.environ if name.upper().startswith("ARGILLA_")]:
        if name not in ("ARGILLA_API_URL", "ARGILLA_API_KEY"):
            del os.environ[name]
    os.environ.update(
        ARGILLA_HOME_PATH=str(home.path),
        ARGILLA_DATABASE_URL=f"sqlite+aiosqlite:///{database}?check_same_thread=False",
        ARGILLA_DATABASE_SQLITE_TIMEOUT=str(LOCK_WAIT_SECONDS),
        ARGILLA_SEARCH_ENGINE=ENGINE,
        ARGILLA_AUTH_SECRET_KEY=home.keys.sessions,
        ARGILLA_AUTH_OAUTH_CFG=str(home.path / "no-oauth"),
        HF_HUB_DISABLE_TELEMETRY="1",
    )
    # The package's __init__ only builds the stock app, and leaks a copy of the UI into a temporary folder. Skip it.
    spec = importlib.util.find_spec("argilla_server")
    assert spec is not None
    sys.modules.setdefault(spec.name, importlib.util.module_from_spec(spec))
