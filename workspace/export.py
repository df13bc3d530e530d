"""`python -m workspace.export`, the same as `workspace export`."""

import sys

from workspace.cli import main

if __name__ == "__main__":
    main(["export", *sys.argv[1:]], prog_name="workspace")
