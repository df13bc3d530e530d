"""What an annotator is shown of a dataset that has hidden checks.

Whatever would give a check away is changed for every record alike: its status says only whether this person has
submitted it, and its times and its suggestions' ids say nothing of what happened since it was written.
"""

import sqlite3
from typing import Any
from uuid import UUID, uuid5

import numpy as np
from argilla_server.search_engine import RecordFilterScope, SuggestionFilterScope

from workspace.embedded.bulk import ids_by_name
from workspace.embedded.database import as_json
from workspace.embedded.dealing import Dealer
from workspace.embedded.selection import only, without
from workspace.embedded.server.context import db
from workspace.embedded.server.filters import Query, Records
from workspace.model import Json

_SUBMITTED = "SELECT n FROM ws_answers WHERE d = ?1 AND user_id = ?2 AND status = 'submitted'"
_SUGGESTION_PARTS = ("type", "value", "agent", "score")


def find_dealer(dataset_id: UUID, user_id: UUID) -> Dealer | None:
    return Dealer.find(db(), dataset_id.hex, user_id.hex)


def disguise(records: dict[str, Json], dataset_id: UUID, dealer: Dealer) -> None:
    """Change records, which are as the API writes them, by their ids."""
    query = """
        SELECT record_id FROM ws_records CROSS JOIN ws_answers USING (n)
        WHERE record_id IN (SELECT value FROM json_each(?)) AND user_id = ? AND ws_answers.status = 'submitted'
    """
    submitted = {key for (key,) in db().execute(query, [as_json(list(records)), dealer.user_id])}
    dealt, questions = dealer.suggestions(list(records)), ids_by_name(db(), dataset_id.hex, "questions")
    for key, record in records.items():
        record["status"] = "completed" if key in submitted else "pending"
        record["updated_at"] = record["inserted_at"]
        if "suggestions" not in record:
            continue
        by_question = {suggestion["question_id"]: suggestion for suggestion in record["suggestions"]}
        if key in dealt:
            by_question = {str(UUID(questions[name])): s for name, s in dealt[key].items() if name in questions}
        record["suggestions"] = [_suggestion(record, *entry) for entry in sorted(by_question.items())]


def _suggestion(record: Json, question_id: str, given: Json) -> Json:
    return {
        "id": str(uuid5(UUID(record["id"]), question_id)),
        "question_id": question_id,
        **{part: given.get(part) for part in _SUGGESTION_PARTS},
        "inserted_at": record["inserted_at"],
        "updated_at": record["inserted_at"],
    }


class DisguisedRecords(Records):
    """Filters and sorts that go by what the person is shown."""

    def __init__(self, db: sqlite3.Connection, dataset_id: str, dealer: Dealer) -> None:
        super().__init__(db, dataset_id)
        self._dealer = dealer

    def keep_own(self) -> None:
        """Outside the queue, only what they hold or have answered, in an order that says nothing of the queue's."""
        own = " UNION ".join(
            f"SELECT n FROM {table} WHERE d = ?1 AND user_id = ?2" for table in ("ws_answers", "ws_holds")
        )
        self.keys = np.sort(self._select(own, self._dealer.user_id))

    def keep_open(self) -> None:
        """Find similar offers no record that is done, and would offer a check as it does any record in the queue."""
        own = self._select("SELECT n FROM ws_answers WHERE d = ?1 AND user_id = ?2", self._dealer.user_id)
        self.keys = np.concatenate([own, self._dealer.candidates(without(self.keys, own))])

    def _filter_by_record_status(self, statuses: list[str]) -> None:
        submitted = self._select(_SUBMITTED, self._dealer.user_id)
        if "pending" not in statuses:
            self.keys = only(self.keys, submitted)
        if "completed" not in statuses:
            self.keys = without(self.keys, submitted)

    def _is_steady(self, scope: Any) -> bool:
        return not isinstance(scope, SuggestionFilterScope) and super()._is_steady(scope)

    def _values(self, scope: Any) -> Query:
        if isinstance(scope, SuggestionFilterScope):
            return self._suggested(scope)
        if isinstance(scope, RecordFilterScope) and scope.property == "updated_at":
            return super()._values(RecordFilterScope(property="inserted_at"))
        if isinstance(scope, RecordFilterScope) and scope.property == "status":
            query = f"SELECT n, iif(n IN ({_SUBMITTED}), 'completed', 'pending') AS value FROM ws_records WHERE d = ?1"
            return query, [self.d, self._dealer.user_id]
        return super()._values(scope)

    def _suggested(self, scope: Any) -> Query:
        """A settled record that could be dealt next goes by the suggestions that it would be dealt with."""
        _, (key,) = super()._values(scope)
        query = """
            WITH shown AS (
                SELECT n, suggestions FROM ws_checks WHERE d = ?1 AND user_id = ?2
                UNION ALL
                SELECT n, suggestions FROM ws_settled CROSS JOIN ws_records USING (n)
                WHERE ws_settled.d = ?1 AND status = 'completed'
                AND NOT EXISTS (SELECT 1 FROM ws_checks WHERE n = ws_settled.n AND user_id = ?2)
                AND NOT EXISTS (SELECT 1 FROM ws_answers WHERE n = ws_settled.n AND user_id = ?2)
            )
            SELECT n, value FROM ws_facets WHERE key = ?3 AND n NOT IN (SELECT n FROM shown)
            UNION ALL
            SELECT n, item.atom FROM shown, json_each(shown.suggestions) AS entry, json_each(entry.value, ?5) AS item
            WHERE ?3 NOTNULL AND entry.key = ?4 AND item.atom NOTNULL
        """
        return query, [self.d, self._dealer.user_id, key, scope.question, f"$.{scope.property}"]
