"""Reserving a slice of a dataset for one person."""

import sqlite3
from collections.abc import Collection

from workspace.embedded import accounts, bulk, exclusions, routing
from workspace.embedded.database import as_json, in_turns, scalar, transaction
from workspace.errors import InputError


def assign(db: sqlite3.Connection, dataset_id: str, username: str, item_ids: Collection[str]) -> int:
    """Give a person those of the items that still need their answer, in place of what they had."""
    d = scalar(db, "SELECT d FROM ws_datasets WHERE dataset_id = ?", dataset_id)
    user = accounts.user_id(db, username)
    if scalar(db, "SELECT 1 FROM ws_disabled WHERE user_id = ?", user):
        raise InputError(f"{username} is disabled. Enable the account with `workspace users reset {username}`.")
    if item_ids and exclusions.is_excluded(db, user):
        raise InputError(f"{username} is excluded, and gets no records. Undo that with `workspace users include`.")
    with transaction(db):
        accounts.join(db, user, scalar(db, "SELECT workspace_id FROM datasets WHERE id = ?", dataset_id))
        db.execute("DELETE FROM ws_assignments WHERE d = ? AND user_id = ?", [d, user])
    records = list(bulk.record_ids(db, dataset_id, item_ids).values())
    for some in in_turns(db, [records[start : start + 20] for start in range(0, len(records), 20)]):
        with transaction(db):
            db.execute(
                """
                INSERT INTO ws_assignments SELECT n, ?1, d FROM ws_records
                WHERE record_id IN (SELECT value FROM json_each(?2)) AND status = 'pending' AND NOT EXISTS (
                    SELECT 1 FROM ws_answers WHERE n = ws_records.n AND user_id = ?1 AND status != 'draft')
                """,
                [user, as_json([record for group in some for record in group])],
            )
    assigned = scalar(db, "SELECT count(*) FROM ws_assignments WHERE d = ? AND user_id = ?", d, user)
    if assigned:
        with transaction(db):
            routing.make_way_for_assigned(db, d, user)
    return assigned
