-- Whose answers count, hidden checks, and notes. Running this again changes nothing.

-- Someone who answered on another server has no account here, so this refers to none.
CREATE TABLE IF NOT EXISTS ws_excluded (user_id TEXT PRIMARY KEY, username TEXT NOT NULL) WITHOUT ROWID;

CREATE TRIGGER IF NOT EXISTS ws_person_excluded AFTER INSERT ON ws_excluded BEGIN
    DELETE FROM ws_holds WHERE user_id = new.user_id;
    DELETE FROM ws_assignments WHERE user_id = new.user_id;
    UPDATE records SET status = iif(status = 'pending', 'completed', 'pending') WHERE id IN (
        SELECT record_id FROM ws_due_status
        WHERE n IN (SELECT n FROM ws_answers WHERE user_id = new.user_id) AND status != due);
END;
CREATE TRIGGER IF NOT EXISTS ws_person_included AFTER DELETE ON ws_excluded BEGIN
    UPDATE records SET status = iif(status = 'pending', 'completed', 'pending') WHERE id IN (
        SELECT record_id FROM ws_due_status
        WHERE n IN (SELECT n FROM ws_answers WHERE user_id = old.user_id) AND status != due);
END;

-- The datasets that have hidden checks. `known` lists the people who need no extra ones.
CREATE TABLE IF NOT EXISTS ws_checking (
    d INTEGER PRIMARY KEY REFERENCES ws_datasets ON DELETE CASCADE,
    share REAL NOT NULL, salt TEXT NOT NULL, known TEXT NOT NULL DEFAULT '[]'
);
-- The records that can be dealt as checks, with the suggestions that they then show. The right answers are not here.
CREATE TABLE IF NOT EXISTS ws_settled (
    n INTEGER PRIMARY KEY REFERENCES ws_records ON DELETE CASCADE, d INTEGER NOT NULL,
    misleads INTEGER NOT NULL, suggestions TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS ws_settled_by_kind ON ws_settled (d, misleads);
-- A record that was dealt to a person stays a check for them, even once it is deleted: their answer is never a vote.
-- `completes` is whether their answer seems to them to complete it.
CREATE TABLE IF NOT EXISTS ws_checks (
    position INTEGER PRIMARY KEY, n INTEGER NOT NULL, user_id TEXT NOT NULL,
    d INTEGER NOT NULL REFERENCES ws_datasets ON DELETE CASCADE,
    item_id TEXT NOT NULL, suggestions TEXT NOT NULL, completes INTEGER NOT NULL, UNIQUE (n, user_id)
);
CREATE INDEX IF NOT EXISTS ws_checks_by_user ON ws_checks (d, user_id);

-- The answers that take a record's places. The tests for an empty table are made once, and spare a look-up for each.
DROP VIEW IF EXISTS ws_counted;
CREATE VIEW ws_counted AS
SELECT n, user_id, d, status FROM ws_answers
WHERE (NOT EXISTS (SELECT 1 FROM ws_excluded) OR user_id NOT IN (SELECT user_id FROM ws_excluded)) AND (
    NOT EXISTS (SELECT 1 FROM ws_checks)
    OR NOT EXISTS (SELECT 1 FROM ws_checks WHERE n = ws_answers.n AND user_id = ws_answers.user_id));

-- By item, so that a note outlives its record.
CREATE TABLE IF NOT EXISTS ws_notes (
    dataset_id TEXT REFERENCES datasets ON DELETE CASCADE, item_id TEXT, user_id TEXT,
    username TEXT NOT NULL, text TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (dataset_id, item_id, user_id)
);
