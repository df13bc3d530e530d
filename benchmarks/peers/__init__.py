"""FiftyOne and Label Studio on the same file, each in its own environment and with no network but loopback.

Each script here runs in the peer's Python, and prints its timings as one line of JSON. They leave out the peer's
start, where ours include Python's.
"""

import json
import os
import subprocess
from pathlib import Path

# For each peer, the variable that names its Python, and what turns off its reports to its makers.
PEERS = {
    "FiftyOne": ("FIFTYONE_PYTHON", "fifty_one.py", {"FIFTYONE_DO_NOT_TRACK": "true"}),
    "Label Studio": (
        "LABEL_STUDIO_PYTHON",
        "studio.py",
        {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""},
    ),
}
_LOOPBACK_ONLY = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def installed() -> list[str]:
    return [peer for peer, (variable, *_) in PEERS.items() if os.environ.get(variable)]


def run(peer: str, file: Path, rows: int, folder: Path) -> dict[str, float]:
    """The seconds that it takes to load so many rows, and to export them."""
    variable, script, quiet = PEERS[peer]
    folder.mkdir()
    command = [os.environ[variable], str(Path(__file__).with_name(script)), str(file), str(rows), str(folder)]
    done = subprocess.run([*_LOOPBACK_ONLY, *command], env=os.environ | quiet, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])
