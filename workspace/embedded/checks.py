"""What commands store and read of hidden checks. `dealing.py` puts them in queues."""

import json
import secrets
import sqlite3
from collections.abc import Collection, Mapping
from datetime import datetime

from workspace.embedded import bulk
from workspace.embedded.database import as_json, scalar, transaction
from workspace.embedded.side_rows import replace_rows
from workspace.model import Response, Vote
from workspace.model.people import Check, CheckAnswer

NOTICE = (
    "## Checks\n\n"
    "Some records in your queue are checks: their answer is already settled, and the suggested label may be wrong on "
    "purpose. They look like any other. Your lead sees how you do on them, so judge every record for yourself. "
    "While there are checks, your queue cannot be sorted."
)


def share(db: sqlite3.Connection, d: int) -> float:
    return scalar(db, "SELECT share FROM ws_checking WHERE d = ?", d) or 0.0


def set_share(db: sqlite3.Connection, d: int, wanted: float) -> None:
    """0 ends the checks. Answers that were given to them stay what they were."""
    with transaction(db):
        if wanted:
            insertion = "INSERT INTO ws_checking (d, share, salt) VALUES (?1, ?2, ?3)"
            db.execute(f"{insertion} ON CONFLICT DO UPDATE SET share = ?2", [d, wanted, secrets.token_hex(16)])
        else:
            db.execute("DELETE FROM ws_checking WHERE d = ?", [d])
            db.execute("DELETE FROM ws_settled WHERE d = ?", [d])
        announce(db, d)


def announce(db: sqlite3.Connection, d: int) -> None:
    """Inside a transaction, have the guidelines say that there are checks exactly while there are."""
    dataset = "id = (SELECT dataset_id FROM ws_datasets WHERE d = ?)"
    shown = scalar(db, f"SELECT guidelines FROM datasets WHERE {dataset}", d)
    wanted = without_notice(shown)
    if share(db, d):
        wanted = f"{wanted}\n\n{NOTICE}" if wanted else NOTICE
    if wanted != shown:
        db.execute(f"UPDATE datasets SET guidelines = ? WHERE {dataset}", [wanted, d])


def without_notice(guidelines: str | None) -> str | None:
    """The lead's own guidelines, which are what a model is given and an export holds."""
    if guidelines is None or NOTICE not in guidelines:
        return guidelines
    return guidelines.replace(f"\n\n{NOTICE}", "").replace(NOTICE, "") or None


def offer(db: sqlite3.Connection, d: int, checks: Mapping[str, Check], known: Collection[str]) -> None:
    """Make exactly these items the ones to deal. The `known` people get no more than the usual share."""
    query = (
        "SELECT record_id, misleads, suggestions FROM ws_settled CROSS JOIN ws_records USING (n) WHERE ws_settled.d = ?"
    )
    current = {record_id: (misleads, shown) for record_id, misleads, shown in db.execute(query, [d])}
    records = bulk.record_ids(db, scalar(db, "SELECT dataset_id FROM ws_datasets WHERE d = ?", d), checks)
    wanted = {record: (checks[item].misleads, as_json(checks[item].suggestions)) for item, record in records.items()}
    insertion = "INSERT INTO ws_settled SELECT n, d, ?, ? FROM ws_records WHERE record_id = ?"
    replace_rows(db, "ws_settled", insertion, current, wanted)
    with transaction(db):
        announce(db, d)  # in case it was edited away in the settings page
        db.execute("UPDATE ws_checking SET known = ? WHERE d = ?", [as_json(sorted(known)), d])


def answers(db: sqlite3.Connection, d: int) -> list[CheckAnswer]:
    """Drafts and discards too, oldest first."""
    query = """
        SELECT item_id, users.id, responses.status, "values", username, responses.updated_at, suggestions
        FROM ws_checks CROSS JOIN ws_records USING (n)
        CROSS JOIN responses ON responses.record_id = ws_records.record_id AND responses.user_id = ws_checks.user_id
        CROSS JOIN users ON users.id = ws_checks.user_id WHERE ws_checks.d = ? ORDER BY responses.updated_at
    """
    found = []
    for item, user, status, values, name, at, suggestions in db.execute(query, [d]):
        given = Response.from_argilla(
            item, user, status, json.loads(values or "null"), name, datetime.fromisoformat(at)
        )
        suggested = {question: shown["value"] for question, shown in json.loads(suggestions).items()}
        found.append(CheckAnswer(Vote.of(given, "annotator"), suggested))
    return found
