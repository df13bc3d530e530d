"""python -m benchmarks.diff NAME: what `diff` takes on each format, for a dataset in WORKSPACE_HOME."""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import command, show
from workspace import api
from workspace.formats import FORMATS
from workspace.home import Home

if __name__ == "__main__":
    home = Home().path
    with tempfile.TemporaryDirectory() as folder:
        whole, part = Path(folder, "whole"), Path(folder, "part")
        for name in FORMATS:
            api.export(sys.argv[1], whole, format=name)
            api.export(sys.argv[1], part, format=name, keep=0.9)
            show(f"diff, {name}", command(home, "diff", whole, part))
            shutil.rmtree(whole)
            shutil.rmtree(part)
