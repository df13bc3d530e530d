"""Finding items by the words that their records show, with the syntax of Argilla's search box."""

import sqlite3

from workspace.embedded import index
from workspace.embedded.database import scalar
from workspace.embedded.selection import Keys, select
from workspace.embedded.text import parse_query
from workspace.errors import InputError


def item_ids(db: sqlite3.Connection, dataset_id: str) -> dict[int, str]:
    """The item of each record's key."""
    query = """
        SELECT n, external_id FROM records CROSS JOIN ws_records ON record_id = records.id WHERE +dataset_id = ?
    """
    return dict(db.execute(query, [dataset_id]))


def matching(db: sqlite3.Connection, dataset_id: str, words: str) -> Keys:
    """The keys of the records that match."""
    index.catch_up(db)
    d = scalar(db, "SELECT d FROM ws_datasets WHERE dataset_id = ?", dataset_id)
    try:
        expression, table = parse_query(words), index.text_table(d)
        if expression is None:
            raise ValueError("A search needs a letter or a digit.")
        query = f"SELECT rowid AS n FROM {table} WHERE {table} MATCH ?1"
        if expression.negated:
            return select(db, f"SELECT n FROM ws_records WHERE d = ?2 EXCEPT {query}", expression.match, d)
        return select(db, query, expression.match)
    except (ValueError, sqlite3.OperationalError) as error:
        raise InputError(f"Cannot search for {words[:80]!r}. {error}") from error
