"""Audit records want one more answer if a lone one disagrees with the source. `second_opinions.sql` has the rule."""

import json
import sqlite3
from collections.abc import Mapping

from workspace.embedded import bulk
from workspace.embedded.database import in_turns, transaction
from workspace.embedded.removals import update_status
from workspace.model import Labels


def expect(db: sqlite3.Connection, dataset_id: str | None, labels: Mapping[str, Labels]) -> None:
    """Make exactly these items the audited ones, each with the source's answers."""
    query = """
        SELECT record_id, labels FROM ws_audited CROSS JOIN ws_records USING (n) CROSS JOIN ws_datasets USING (d)
        WHERE dataset_id = ?
    """
    current = dict(db.execute(query, [dataset_id]))
    records = bulk.record_ids(db, dataset_id, labels)
    wanted = {record_id: json.dumps(labels[item_id], sort_keys=True) for item_id, record_id in records.items()}
    changed = [record_id for record_id in current | wanted if current.get(record_id) != wanted.get(record_id)]
    for some in in_turns(db, changed):
        with transaction(db):
            for record_id in some:
                db.execute(
                    "DELETE FROM ws_audited WHERE n = (SELECT n FROM ws_records WHERE record_id = ?)", [record_id]
                )
                if record_id in wanted:
                    insertion = "INSERT INTO ws_audited SELECT n, ? FROM ws_records WHERE record_id = ?"
                    db.execute(insertion, [wanted[record_id], record_id])
                update_status(db, record_id)
