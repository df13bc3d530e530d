"""Who gets which pending record.

A record has as many places as the dataset's overlap. A place is taken by a submitted answer, by an assignment, or by
a hold: every record sent to a person's queue is held for them for as long as they keep working. An open page also
checks in, to say what is on its screen. Neither waiting nor an assignment takes that away. An audit record on which
a lone answer disagrees with the source has one more place. Someone who is excluded takes no place, and is
given no record. `dealing.py` adds hidden checks, which take no place.

The UI pages by offset, and the offset that it asks for is the number of records that it has fetched and not yet
answered. So a person's queue is the records that they hold, in the order sent, followed by the free ones.
"""

import sqlite3
import time
from dataclasses import dataclass

import numpy as np

from workspace.embedded.database import transaction
from workspace.embedded.dealing import Dealer
from workspace.embedded.exclusions import is_excluded
from workspace.embedded.selection import Keys, Queue, only, parse, without

HOLD_SECONDS = 15 * 60
# Once nothing else is left, someone who is waiting gets the records of people who have not moved on for this long.
LAST_CALL_SECONDS = 2 * 60
# Above the minute that a browser may leave between the check-ins of a tab in the background.
ON_SCREEN_SECONDS = 90

# Conditions on a row of ws_holds.
_ON_SCREEN = f"""EXISTS (
    SELECT 1 FROM ws_screens
    WHERE d = :d AND user_id = ws_holds.user_id AND n = ws_holds.n AND seen > :now - {ON_SCREEN_SECONDS})"""
_WORKING = "user_id IN (SELECT user_id FROM ws_visits WHERE d = :d AND seen > :now - :patience)"
_ASSIGNED = "EXISTS (SELECT 1 FROM ws_assignments WHERE n = ws_holds.n AND user_id = ws_holds.user_id)"
_DRAFTED = "EXISTS (SELECT 1 FROM ws_answers WHERE n = ws_holds.n AND user_id = ws_holds.user_id)"
# About a row of the claims. At overlap 1, the answer on a doubted record is not among them, so it has no extra place.
_ASSIGNED_TO_ME = "EXISTS (SELECT 1 FROM ws_assignments WHERE n = claims.n AND user_id = :me)"
_PLACES = ":overlap + (:overlap > 1 AND EXISTS (SELECT 1 FROM ws_doubted WHERE n = claims.n))"
_LISTED = "n IN (SELECT value FROM json_each(:keys))"
_FEW_KEYS = 1000


@dataclass(frozen=True)
class Person:
    """Someone at work on one dataset."""

    d: int
    user_id: str
    overlap: int
    has_checks: bool = False


@dataclass(frozen=True)
class View:
    """What a person has narrowed their queue to."""

    query: str  # names the search, filters and sort
    is_sorted: bool
    dealer: Dealer | None = None


def serve_page(
    db: sqlite3.Connection, person: Person, view: View, candidates: Queue, offset: int, limit: int
) -> tuple[Keys, int]:
    """A page of this person's queue, now held for them, and the queue's length."""
    places = _Places(db, person)
    with transaction(db):
        if is_excluded(db, person.user_id):
            return candidates.first(0), 0
        if offset == 0 or view.query != places.last_query():
            places.release_all_but_drafts()
        db.execute("REPLACE INTO ws_visits VALUES (?, ?, ?, ?)", [person.d, person.user_id, view.query, time.time()])
        held = places.still_held(candidates.holding(places.held()))
        for patience in (HOLD_SECONDS, LAST_CALL_SECONDS):
            free = candidates.without(held).without(places.taken(candidates.first(_FEW_KEYS + 1), patience))
            if len(free):
                break
        assigned = held[:0] if view.is_sorted else free.holding(places.assigned())
        upcoming = free.whole() if view.dealer or len(assigned) else free.first(limit)
        if len(assigned):
            upcoming = np.concatenate([only(upcoming, assigned), without(upcoming, assigned)])
        # Records that went to someone else put the UI's offset ahead, which must not skip any free one.
        start = min(offset, len(held))
        if view.dealer:
            upcoming = view.dealer.mix(held, upcoming, start + limit - len(held))
        page = np.concatenate([held, upcoming[:limit]])[start : start + limit]
        places.hold(page, patience)
    if view.dealer:
        return page, view.dealer.apparent_length(np.concatenate([held, upcoming]), least=len(held) + 2 * limit)
    return page, len(held) + len(free)


def check_in(db: sqlite3.Connection, person: Person, on_screen: Keys, waiting: Keys, moved_on: bool) -> Keys:
    """Keep what is on a person's screen for them. Return those of their page's records that are no longer theirs."""
    places, keys = _Places(db, person), np.concatenate([on_screen, waiting])
    with transaction(db):
        unanswered = without(keys, places.answered(keys))
        kept = places.still_held(only(places.held(), unanswered))
        lapsed = only(without(unanswered, kept), on_screen)
        regained = without(lapsed, places.taken(lapsed, HOLD_SECONDS))
        if len(regained) and is_excluded(db, person.user_id):
            return keys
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
        self._has_checks = person.has_checks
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
        if not len(held):
            return held
        reading = f"{_ON_SCREEN} AND (SELECT status FROM ws_records WHERE n = ws_holds.n) != 'completed'"
        lost = f"n IN ({self._taken(_LISTED)}) AND NOT ({reading})"
        released = self._run(f"DELETE FROM ws_holds WHERE user_id = :me AND {lost} RETURNING n", held, HOLD_SECONDS)
        return without(held, np.array([n for (n,) in released], np.int64))

    def taken(self, keys: Keys, patience: float) -> Keys:
        """The records with no place for this person, if holds lapse after `patience` seconds. Few keys narrow it."""
        return self._select(self._taken(_scope(keys)), keys, patience)

    def assigned(self) -> Keys:
        return self._select("SELECT n FROM ws_assignments WHERE d = :d AND user_id = :me")

    def hold(self, keys: Keys, patience: float) -> None:
        """Lapsed holds on these end for good, or their people would be given the same records on coming back."""
        if not len(keys):
            return
        lapsed = f"user_id != :me AND NOT ({_WORKING} OR {_ON_SCREEN} OR {_DRAFTED} OR {_ASSIGNED})"
        self._run(f"DELETE FROM ws_holds WHERE {_LISTED} AND {lapsed}", keys, patience)
        self._run("INSERT OR IGNORE INTO ws_holds (n, d, user_id) SELECT value, :d, :me FROM json_each(:keys)", keys)

    def release_all_but_drafts(self) -> None:
        self._run(f"DELETE FROM ws_holds WHERE d = :d AND user_id = :me AND NOT {_DRAFTED}")

    def note_screen(self, keys: Keys, moved_on: bool) -> None:
        self._run("DELETE FROM ws_screens WHERE d = :d AND user_id = :me")
        self._run("INSERT OR IGNORE INTO ws_screens SELECT :d, :me, value, :now FROM json_each(:keys)", keys)
        if moved_on:
            self._run("UPDATE ws_visits SET seen = :now WHERE d = :d AND user_id = :me")

    def _taken(self, scope: str) -> str:
        """A hidden check has a place for its person, whoever else has answered it."""
        if not self._has_checks:
            return _taken(scope)
        return (
            f"SELECT n FROM ({_taken(scope)}) WHERE n NOT IN (SELECT n FROM ws_checks WHERE d = :d AND user_id = :me)"
        )

    def _select(self, query: str, keys: Keys | None = None, patience: float = 0) -> Keys:
        if keys is not None and not len(keys):
            return keys
        return parse(self._run(f"SELECT group_concat(n) FROM ({query})", keys, patience).fetchone()[0] or "")

    def _run(self, query: str, keys: Keys | None = None, patience: float = 0) -> sqlite3.Cursor:
        listed = str(keys.tolist()) if keys is not None and ":keys" in query else None
        return self._db.execute(query, self._names | {"keys": listed, "patience": patience})


def _taken(scope: str) -> str:
    """A query for the records that have no place for this person. It is one statement, as others wait while it runs.

    A colleague's claim takes a place. Only a firm one, an answer or a record on screen, outranks an assignment.
    """
    theirs = f"{scope} AND user_id != :me"
    return f"""
        SELECT n FROM (
            SELECT n, 1 AS is_claim, 1 AS is_firm FROM ws_counted
            WHERE :overlap > 1 AND {theirs} AND status = 'submitted'
            UNION ALL
            SELECT n, ({_WORKING} OR {_ON_SCREEN}) AND NOT {_ASSIGNED}, {_ON_SCREEN} FROM ws_holds WHERE {theirs}
            UNION ALL
            SELECT n, 1, 0 FROM ws_assignments WHERE {theirs}
        ) AS claims
        GROUP BY n
        HAVING min(sum(is_claim), iif({_ASSIGNED_TO_ME}, sum(is_firm), sum(is_claim))) >= {_PLACES}
        UNION ALL SELECT n FROM ws_records WHERE {scope} AND status = 'completed'
    """


def _scope(keys: Keys) -> str:
    """A check-in follows every key press, so a few keys are looked up one by one, and the dataset is not scanned."""
    return _LISTED if len(keys) <= _FEW_KEYS else "d = :d"
