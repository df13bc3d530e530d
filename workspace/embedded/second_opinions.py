"""Audit records want one more answer if a lone one disagrees with the source. `second_opinions.sql` has the rule."""

import json
import sqlite3
from collections.abc import Mapping
from functools import partial

from workspace.embedded import bulk
from workspace.embedded.removals import update_status
from workspace.embedded.side_rows import replace_rows
from workspace.model import Labels


def expect(db: sqlite3.Connection, dataset_id: str | None, labels: Mapping[str, Labels]) -> None:
    """Make exactly these items the audited ones, each with the source's answers."""
    query = """
        SELECT record_id, labels FROM ws_audited CROSS JOIN ws_records USING (n) CROSS JOIN ws_datasets USING (d)
        WHERE dataset_id = ?
    """
    current = {record_id: (stored,) for record_id, stored in db.execute(query, [dataset_id])}
    records = bulk.record_ids(db, dataset_id, labels)
    wanted = {record_id: (json.dumps(labels[item_id], sort_keys=True),) for item_id, record_id in records.items()}
    insertion = "INSERT INTO ws_audited SELECT n, ? FROM ws_records WHERE record_id = ?"
    replace_rows(db, "ws_audited", insertion, current, wanted, partial(update_status, db))
