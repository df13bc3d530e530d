"""Who gets which pending record.

A record has as many places as the dataset's overlap. A place is taken by a submitted answer, by an assignment, or by
a hold: every record sent to a person's queue is held for them for as long as they keep working.

The UI pages by offset, and the offset that it asks for is the number of records that it has fetched and not yet
answered. So a person's queue is the records that they hold, in the order sent, followed by the free ones.
"""

import sqlite3
import time
from dataclasses import dataclass

import numpy as np

from workspace.embedded.database import scalar, transaction
from workspace.embedded.selection import Keys, among, only, select, without

HOLD_SECONDS = 15 * 60
# Once nothing else is left, someone who is waiting gets the records of people who have been away this long.
LAST_CALL_SECONDS = 2 * 60
LARGEST_PAGE = 100


@dataclass(frozen=True)
class Visit:
    d: int
    user_id: str
    overlap: int
    query: str  # names the search, filters and sort
    is_sorted: bool


def serve_page(db: sqlite3.Connection, visit: Visit, candidates: Keys, offset: int, limit: int) -> tuple[Keys, int]:
    """A page of this person's queue, now held for them, and the queue's length."""
    who = visit.d, visit.user_id
    with transaction(db):
        continuing = offset > 0 and visit.query == scalar(
            db, "SELECT query FROM ws_visits WHERE d = ? AND user_id = ?", *who
        )
        db.execute("INSERT OR REPLACE INTO ws_visits VALUES (?, ?, ?, ?)", [*who, visit.query, time.time()])
        if not continuing:
            db.execute(
                """
                DELETE FROM ws_holds WHERE d = ?1 AND user_id = ?2
                    AND NOT EXISTS (SELECT 1 FROM ws_answers WHERE n = ws_holds.n AND user_id = ?2)  -- keep drafts
                """,
                who,
            )
        held = only(
            select(db, "SELECT n FROM ws_holds WHERE d = ? AND user_id = ? ORDER BY position", *who), candidates
        )
        # The candidates were chosen before this transaction, and someone may have finished one since.
        completed = select(db, "SELECT n FROM ws_records WHERE d = ? AND status = 'completed'", visit.d)
        others = without(without(candidates, held), completed)
        free = _free(db, visit, others, HOLD_SECONDS)
        if not len(free):
            free = _free(db, visit, others, LAST_CALL_SECONDS)
        queue = np.concatenate([held, free])
        page = queue[offset : offset + limit]
        # A reload, or a held record that someone else finished, puts the UI's offset ahead. Do not strand the rest.
        if continuing and not len(page) and offset - len(held) <= LARGEST_PAGE:
            page = free[:limit]
        db.executemany(
            "INSERT OR IGNORE INTO ws_holds (n, d, user_id) VALUES (?, ?, ?)", ((n, *who) for n in page.tolist())
        )
    return page, max(len(queue), offset + len(page) if len(page) else 0)


def _free(db: sqlite3.Connection, visit: Visit, candidates: Keys, hold_seconds: float) -> Keys:
    """Candidates that have a place for this person, with those assigned to them first."""
    taken = select(
        db,
        """
        SELECT n FROM ws_holds JOIN ws_visits USING (d, user_id) WHERE d = ?1 AND user_id != ?2 AND seen > ?3
            AND NOT EXISTS (SELECT 1 FROM ws_assignments WHERE n = ws_holds.n AND user_id = ws_holds.user_id)
        UNION ALL SELECT n FROM ws_assignments WHERE d = ?1 AND user_id != ?2
        UNION ALL SELECT n FROM ws_answers WHERE ?4 > 1 AND d = ?1 AND status = 'submitted'
        """,
        visit.d,
        visit.user_id,
        time.time() - hold_seconds,
        visit.overlap,
    )
    is_mine = among(
        candidates, select(db, "SELECT n FROM ws_assignments WHERE d = ? AND user_id = ?", visit.d, visit.user_id)
    )
    has_place = ~among(candidates, np.flatnonzero(np.bincount(taken) >= visit.overlap))
    if visit.is_sorted:
        return candidates[is_mine | has_place]
    return np.concatenate([candidates[is_mine], candidates[has_place & ~is_mine]])
