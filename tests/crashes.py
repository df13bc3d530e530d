"""Killing a command at a chosen step, and checking what it left."""

import subprocess
import sys
from collections import Counter
from contextlib import closing

from workspace.embedded import index
from workspace.embedded.connection import connect
from workspace.home import Home

# Runs a command, and dies without any clean-up at its Nth rename, append or commit.
DYING = """
import os, sqlite3, sys
left = int(sys.argv.pop(1))
def step():
    global left
    left -= 1
    if left == 0:
        os._exit(137)
def audit(event, arguments):
    if event == "os.rename" and "/images/" not in str(arguments[0]) or event == "open" and arguments[1] == "a":
        step()
sys.addaudithook(audit)
class Connection(sqlite3.Connection):
    def __exit__(self, *error):
        step()
        return super().__exit__(*error)
connect = sqlite3.connect
sqlite3.connect = lambda *arguments, **options: connect(*arguments, **options | {"factory": Connection})
from workspace.cli import main
main()
"""


def dies_at(step, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", DYING, str(step), *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode in (0, 137), done.stderr
    return done.returncode == 137


def assert_search_agrees_with_the_database(home):
    with closing(connect(Home(home))) as db:
        index.catch_up(db)

        def same(first, second):
            assert Counter(db.execute(first).fetchall()) == Counter(db.execute(second).fetchall())

        same("SELECT id, status FROM records", "SELECT record_id, status FROM ws_records")
        same("SELECT status FROM ws_due_status", "SELECT due FROM ws_due_status")
        same(
            "SELECT record_id, user_id, status FROM responses",
            "SELECT record_id, user_id, a.status FROM ws_answers AS a JOIN ws_records USING (n)",
        )
        same(
            "SELECT * FROM ws_facets",
            "SELECT n, key, value FROM ws_metadata_facets UNION SELECT n, key, value FROM ws_suggestion_facets",
        )
        same(
            "SELECT * FROM ws_counts WHERE count",
            "SELECT d, '', status, count(*) FROM ws_records GROUP BY 1, 3 "
            "UNION SELECT d, user_id, status, count(*) FROM ws_answers GROUP BY 1, 2, 3",
        )
        same("SELECT count(*) FROM vectors", "SELECT count(*) FROM ws_vectors")
        for (d,) in db.execute("SELECT DISTINCT d FROM ws_records").fetchall():
            same(f"SELECT n FROM ws_records WHERE d = {d}", f"SELECT rowid FROM ws_text_{d}('question')")
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
