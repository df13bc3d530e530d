"""Who gets which pending record.

A record has as many places as the dataset's overlap. A place is taken by a submitted answer, by an assignment, or by
a hold: every record sent to a person's queue is held for them for as long as they keep working. An open page also
checks in, to say what is on its screen. Neither waiting nor an assignment takes that away. An audit record on which
a lone answer disagrees with the source has one more place.

The UI pages by offset, and the offset that it asks for is the number of records that it has fetched and not yet
answered. So a person's queue is the records that they hold, in the order sent, followed by the free ones.
"""

import sqlite3
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workspace.embedded.database import transaction
from workspace.embedded.selection import Keys, among, only, parse, without

HOLD_SECONDS = 15 * 60
# Once nothing else is left, someone who is waiting gets the records of people who have not moved on for this long.
LAST_CALL_SECONDS = 2 * 60
# Above the minute that a browser may leave between the check-ins of a tab in the background.
ON_SCREEN_SECONDS = 90

# Conditions on a row of ws_holds. A person's screen is a second row of ws_visits, whose query lists keys as ",1,2,".
_ON_SCREEN = f"""EXISTS (
    SELECT 1 FROM ws_visits WHERE d = ws_holds.d AND user_id = 'screen of ' || ws_holds.user_id
        AND seen > :now - {ON_SCREEN_SECONDS} AND instr(query, ',' || ws_holds.n || ','))"""
_WORKING = """EXISTS (
    SELECT 1 FROM ws_visits WHERE d = ws_holds.d AND user_id = ws_holds.user_id AND seen > :now - :patience)"""
_ASSIGNED = "EXISTS (SELECT 1 FROM ws_assignments WHERE n = ws_holds.n AND user_id = ws_holds.user_id)"
_DRAFTED = "EXISTS (SELECT 1 FROM ws_answers WHERE n = ws_holds.n AND user_id = ws_holds.user_id)"
_LISTED = "n IN (SELECT value FROM json_each(:keys))"
_FEW_KEYS = 1000


@dataclass(frozen=True)
class Person:
    """Someone at work on one dataset."""

    d: int
    user_id: str
    overlap: int


@dataclass(frozen=True)
class View:
    """What a person has narrowed their queue to."""

    query: str  # names the search, filters and sort
    is_sorted: bool


def serve_page(
    db: sqlite3.Connection, person: Person, view: View, candidates: Keys, offset: int, limit: int
) -> tuple[Keys, int]:
    """A page of this person's queue, now held for them, and the queue's length."""
    places = _Places(db, person)
    with transaction(db):
        if offset == 0 or view.query != places.last_query():
            places.release_all_but_drafts()
        db.execute("REPLACE INTO ws_visits VALUES (?, ?, ?, ?)", [person.d, person.user_id, view.query, time.time()])
        held = places.still_held(only(places.held(), candidates))
        others, patience = without(candidates, held), HOLD_SECONDS
        free = places.free(others, patience)
        if not len(free):
            patience = LAST_CALL_SECONDS
            free = places.free(others, patience)
        if not view.is_sorted:
            free = places.assigned_first(free)
        # Records that went to someone else put the UI's offset ahead, which must not skip any free one.
        start = min(offset, len(held))
        page = np.concatenate([held, free])[start : start + limit]
        places.hold(page, patience)
    return page, len(held) + len(free)


def check_in(db: sqlite3.Connection, person: Person, on_screen: Keys, waiting: Keys, moved_on: bool) -> Keys:
    """Keep what is on a person's screen for them. Return those of their page's records that are no longer theirs."""
    places, keys = _Places(db, person), np.concatenate([on_screen, waiting])
    with transaction(db):
        unanswered = without(keys, places.answered(keys))
        kept = places.still_held(only(places.held(), unanswered))
        regained = places.free(only(without(unanswered, kept), on_screen), HOLD_SECONDS)
        places.hold(regained, HOLD_SECONDS)
        places.note_screen(on_screen, moved_on)
    return without(keys, np.concatenate([kept, regained]))


def make_way_for_assigned(db: sqlite3.Connection, d: int, user_id: str) -> None:
    """Release what else a person has waiting, so that their open page goes on with the records assigned to them."""
    db.execute(
        f"DELETE FROM ws_holds WHERE d = :d AND user_id = :me AND NOT ({_ASSIGNED} OR {_ON_SCREEN} OR {_DRAFTED})",
        {"d": d, "me": user_id, "now": time.time()},
    )


class _Places:
    """The places of a dataset's records, as one person sees them."""

    def __init__(self, db: sqlite3.Connection, person: Person) -> None:
        self._db = db
        self._overlap = person.overlap
        self._names = {"d": person.d, "me": person.user_id, "overlap": person.overlap, "now": time.time()}

    def last_query(self) -> str | None:
        row = self._run("SELECT query FROM ws_visits WHERE d = :d AND user_id = :me").fetchone()
        return row[0] if row else None

    def held(self) -> Keys:
        return self._select("SELECT n FROM ws_holds WHERE d = :d AND user_id = :me ORDER BY position")

    def answered(self, keys: Keys) -> Keys:
        return self._select(f"SELECT n FROM ws_answers WHERE {_LISTED} AND user_id = :me AND status != 'draft'", keys)

    def still_held(self, held: Keys) -> Keys:
        """Release the records that have since been finished or assigned to others, and return the rest."""
        reading = self._select(f"SELECT n FROM ws_holds WHERE {_LISTED} AND user_id = :me AND {_ON_SCREEN}", held)
        kept = np.concatenate([without(reading, self._completed(reading)), self.free(held, HOLD_SECONDS)])
        self._run(f"DELETE FROM ws_holds WHERE {_LISTED} AND user_id = :me", without(held, kept))
        return only(held, kept)

    def free(self, keys: Keys, patience: float) -> Keys:
        """Those that have a place for this person, if a hold lapses after `patience` seconds."""
        # The keys were chosen before this transaction, and someone may have finished one since.
        keys = without(keys, self._completed(keys))
        theirs = f"{_scope(keys)} AND user_id != :me"
        submitted = self._select(
            f"SELECT n FROM ws_answers WHERE :overlap > 1 AND {theirs} AND status = 'submitted'", keys
        )
        reading = self._select(f"SELECT n FROM ws_holds WHERE {theirs} AND {_ON_SCREEN}", keys)
        claimed = self._select(
            f"""
            SELECT n FROM ws_holds WHERE {theirs} AND ({_WORKING} OR {_ON_SCREEN}) AND NOT {_ASSIGNED}
            UNION ALL SELECT n FROM ws_assignments WHERE {theirs}
            """,
            keys,
            patience,
        )
        # An assignment outranks a colleague's hold, but not what the colleague is reading.
        is_mine = among(keys, self._assigned(keys)) & self._has_place(keys, submitted, reading)
        return keys[is_mine | self._has_place(keys, submitted, claimed)]

    def assigned_first(self, keys: Keys) -> Keys:
        is_mine = among(keys, self._assigned(keys))
        return np.concatenate([keys[is_mine], keys[~is_mine]])

    def hold(self, keys: Keys, patience: float) -> None:
        """Lapsed holds on these end for good, or their people would be given the same records on coming back."""
        lapsed = f"user_id != :me AND NOT ({_WORKING} OR {_ON_SCREEN} OR {_DRAFTED} OR {_ASSIGNED})"
        self._run(f"DELETE FROM ws_holds WHERE {_LISTED} AND {lapsed}", keys, patience)
        self._run("INSERT OR IGNORE INTO ws_holds (n, d, user_id) SELECT value, :d, :me FROM json_each(:keys)", keys)

    def release_all_but_drafts(self) -> None:
        self._run(f"DELETE FROM ws_holds WHERE d = :d AND user_id = :me AND NOT {_DRAFTED}")

    def note_screen(self, keys: Keys, moved_on: bool) -> None:
        listed = "SELECT ',' || group_concat(value) || ',' FROM json_each(:keys)"
        self._run(f"REPLACE INTO ws_visits VALUES (:d, 'screen of ' || :me, ({listed}), :now)", keys)
        if moved_on:
            self._run("UPDATE ws_visits SET seen = :now WHERE d = :d AND user_id = :me")

    def _completed(self, keys: Keys) -> Keys:
        return self._select(f"SELECT n FROM ws_records WHERE {_scope(keys)} AND status = 'completed'", keys)

    def _assigned(self, keys: Keys) -> Keys:
        return self._select(f"SELECT n FROM ws_assignments WHERE {_scope(keys)} AND user_id = :me", keys)

    def _has_place(self, keys: Keys, *takers: Keys) -> NDArray[np.bool_]:
        records, counts = np.unique(np.concatenate(takers), return_counts=True)
        full, one_over = records[counts >= self._overlap], records[counts > self._overlap]
        if self._overlap > 1:  # at 1, a pending record's answer is not counted among its takers
            doubted = self._select(f"SELECT n FROM ws_doubted WHERE {_LISTED}", only(full, keys))
            full = np.concatenate([without(full, doubted), one_over])
        return ~among(keys, full)

    def _select(self, query: str, keys: Keys | None = None, patience: float = 0) -> Keys:
        return parse(self._run(f"SELECT group_concat(n) FROM ({query})", keys, patience).fetchone()[0] or "")

    def _run(self, query: str, keys: Keys | None = None, patience: float = 0) -> sqlite3.Cursor:
        listed = str(keys.tolist()) if keys is not None and ":keys" in query else None
        return self._db.execute(query, self._names | {"keys": listed, "patience": patience})


def _scope(keys: Keys) -> str:
    """A check-in follows every key press, so a few keys are looked up one by one, and the dataset is not scanned."""
    return _LISTED if len(keys) <= _FEW_KEYS else "d = :d"
