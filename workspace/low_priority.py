"""Running one of our modules as a program that leaves the processor to the one that started it."""

import os
import subprocess
import sys
from typing import Any

NICENESS = 10
# NumPy's threads wait for work by spinning, on every core.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def start(module: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", module, *map(str, arguments)]
    process = subprocess.Popen(command, env=os.environ | _ONE_THREAD, **options)
    if hasattr(os, "setpriority"):
        os.setpriority(os.PRIO_PROCESS, process.pid, min(os.getpriority(os.PRIO_PROCESS, 0) + NICENESS, 19))
    return process
