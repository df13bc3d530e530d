"""Dealing hidden checks into one annotator's queue.

A check is a real record that others have completed. For this person it is pending until they answer it, and it shows
the suggestions that it was dealt with. `server/disguise.py` keeps everything else from giving it away.
"""

import json
import sqlite3
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from workspace.embedded.database import as_json, scalar
from workspace.embedded.schedule import Schedule
from workspace.embedded.selection import Keys, among, only, select, without
from workspace.model import Json

COMPARED = 40  # of the settled records, for the one most like its neighbour


class _Settled(NamedTuple):
    n: int
    suggestions: Json


class Dealer:
    """The checks of one annotator in one dataset."""

    def __init__(self, db: sqlite3.Connection, d: int, user_id: str, schedule: Schedule) -> None:
        self.d, self.user_id = d, user_id
        self._db, self._schedule = db, schedule
        # The settled records that the person's search and filters let through, by whether they mislead.
        self._spare: dict[bool, Keys] = {}

    @classmethod
    def find(cls, db: sqlite3.Connection, dataset_id: str, user_id: str) -> "Dealer | None":
        """None unless the dataset has checks and this is an annotator. Others can see every record as it is."""
        query = """
            SELECT d, share, salt, ?2 IN (SELECT value FROM json_each(known))
            FROM ws_datasets JOIN ws_checking USING (d)
            WHERE dataset_id = ?1 AND (SELECT role FROM users WHERE id = ?2) = 'annotator'
        """
        if found := db.execute(query, [dataset_id, user_id]).fetchone():
            d, share, salt, is_known = found
            return cls(db, d, user_id, Schedule(share, salt + user_id, bool(is_known)))
        return None

    def unanswered(self) -> Keys:
        """The checks that are pending for this person, in the order dealt."""
        query = """
            SELECT n FROM ws_checks WHERE d = ?1 AND user_id = ?2 AND n IN (SELECT n FROM ws_settled)
            AND NOT EXISTS (SELECT 1 FROM ws_answers WHERE n = ws_checks.n AND user_id = ?2) ORDER BY position
        """
        return select(self._db, query, self.d, self.user_id)

    def candidates(self, in_view: Keys) -> Keys:
        """Of the records that the person has not answered, those that their queue can hold."""
        completed = select(self._db, "SELECT n FROM ws_records WHERE d = ? AND status = 'completed'", self.d)
        # Found here, since everyone's answers wait while `mix` runs.
        query, done = "SELECT n FROM ws_settled WHERE d = ? AND misleads = ?", only(completed, in_view)
        self._spare = {kind: only(select(self._db, query, self.d, kind), done) for kind in (True, False)}
        return without(in_view, without(completed, self.unanswered()))

    def mix(self, held: Keys, free: Keys, count: int) -> Keys:
        """Inside a transaction, put checks among the first `count` free records, which follow the held ones."""
        unanswered = self.unanswered()
        waiting, real = only(unanswered, free).tolist(), without(free, unanswered)
        place = len(held) + self._count("SELECT sum(count) FROM ws_counts WHERE d = ?1 AND user_id = ?2")
        checks = self._count_answered() + int(among(held, unanswered).sum())
        mixed: list[int] = []
        used = 0
        while len(mixed) < count and used < len(real):
            check, here = None, place + len(mixed)
            if self._schedule.is_due(here, checks):
                check = waiting.pop(0) if waiting else self._deal(here, neighbour=int(real[used]))
            if check is None:
                mixed.append(int(real[used]))
                used += 1
            else:
                mixed.append(check)
                checks += 1
        return np.concatenate([np.array(mixed, np.int64), real[used:], np.array(waiting, np.int64)])

    def apparent_length(self, queue: Keys, least: int) -> int:
        """A queue must not seem to grow when a check is dealt, and must seem to shrink when one is answered."""
        length = len(without(queue, self.unanswered())) - self._count_answered()
        return max(length, min(len(queue), least))

    def apparent_pending(self, pending: int, statuses: tuple[str, ...], completing: bool) -> int:
        """A count of records left, less the checks that would have lowered it had they been real. It ends at 0."""
        query = """
            SELECT count(*) FROM ws_checks CROSS JOIN ws_answers USING (n, user_id)
            WHERE ws_checks.d = ?1 AND user_id = ?2 AND status IN (SELECT value FROM json_each(?3)) AND completes >= ?4
        """
        return max(pending - self._count(query, as_json(statuses), completing), min(pending, 1))

    def suggestions(self, record_ids: list[str]) -> dict[str, Json]:
        """For those of the records that are this person's checks, the suggestions by question."""
        query = """
            SELECT record_id, suggestions FROM ws_records CROSS JOIN ws_checks USING (n)
            WHERE record_id IN (SELECT value FROM json_each(?)) AND user_id = ?
        """
        return {key: json.loads(shown) for key, shown in self._db.execute(query, [as_json(record_ids), self.user_id])}

    def _count(self, query: str, *parameters: object) -> int:
        return scalar(self._db, query, self.d, self.user_id, *parameters) or 0

    def _count_answered(self) -> int:
        joined = "ws_checks CROSS JOIN ws_answers USING (n, user_id)"
        return self._count(f"SELECT count(*) FROM {joined} WHERE ws_checks.d = ?1 AND user_id = ?2")

    def _deal(self, place: int, neighbour: int) -> int | None:
        """Make a check of the settled record that is most like the one that it goes before."""
        spare = self._some_spare(place)
        if not spare:
            return None
        query = """
            SELECT name, agent FROM ws_records CROSS JOIN suggestions USING (record_id)
            CROSS JOIN questions ON questions.id = question_id WHERE n = ?
        """
        agents = dict(self._db.execute(query, [neighbour]))
        terms = self._terms([neighbour, *(settled.n for settled in spare)])

        def unlikeness(settled: _Settled) -> tuple[int, int]:
            shown = settled.suggestions
            other_agents = sum(shown[name].get("agent") != agents[name] for name in agents.keys() & shown.keys())
            return len(agents.keys() - shown.keys()), other_agents + len(terms[settled.n] ^ terms[neighbour])

        chosen = min(spare, key=unlikeness)
        # Beside an audit's records, a check has no label suggested either.
        shown = {name: suggestion for name, suggestion in chosen.suggestions.items() if name in agents}
        self._db.execute(
            """
            INSERT INTO ws_checks (n, user_id, d, item_id, suggestions, completes)
            SELECT n, ?2, d, external_id, ?3, json_extract(distribution, '$.min_submitted')
                <= 1 + (SELECT count(*) FROM ws_counted WHERE n = ?4 AND status = 'submitted')
            FROM ws_records CROSS JOIN records ON records.id = record_id CROSS JOIN datasets ON datasets.id = dataset_id
            WHERE n = ?1
            """,
            [chosen.n, self.user_id, as_json(shown), neighbour],
        )
        return chosen.n

    def _some_spare(self, place: int) -> list[_Settled]:
        """Of the kind that is due, if there are any."""
        dealt = select(self._db, "SELECT n FROM ws_checks WHERE d = ? AND user_id = ?", self.d, self.user_id)
        wanted = self._schedule.misleads(place)
        for misleads in (wanted, not wanted):
            if len(keys := without(self._spare[misleads], dealt)):
                some = np.random.default_rng(int(self._schedule.lot(place) * 2**53)).permutation(keys)[:COMPARED]
                query = "SELECT n, suggestions FROM json_each(?) CROSS JOIN ws_settled ON n = value"
                return [_Settled(n, json.loads(shown)) for n, shown in self._db.execute(query, [str(some.tolist())])]
        return []

    def _terms(self, keys: list[int]) -> dict[int, set[tuple[int, str]]]:
        """Each record's origin, language, findings and the like."""
        query = """
            SELECT n, key, value FROM ws_facets CROSS JOIN ws_keys USING (key)
            WHERE n IN (SELECT value FROM json_each(?)) AND type = 'terms'
        """
        terms = defaultdict(set)
        for n, key, value in self._db.execute(query, [str(keys)]):
            terms[n].add((key, value))
        return terms
