"""`python -m workspace.push`, the same as `workspace push`."""

import sys

from workspace.cli import main

if __name__ == "__main__":
    main(["push", *sys.argv[1:]], prog_name="workspace")
