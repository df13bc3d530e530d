-- Records that leave the work, and their answers, which stay. Running this again changes nothing.

-- Whoever deletes a record, and however, its answers are kept here.
CREATE TABLE IF NOT EXISTS ws_deleted_records (dataset_id TEXT, item_id TEXT, PRIMARY KEY (dataset_id, item_id))
WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS ws_deleted_responses (
    dataset_id TEXT, item_id TEXT, user_id TEXT, username TEXT NOT NULL, status TEXT NOT NULL, "values" TEXT,
    updated_at TEXT NOT NULL, PRIMARY KEY (dataset_id, item_id, user_id)
);

CREATE TRIGGER IF NOT EXISTS ws_answers_outlive_records BEFORE DELETE ON records WHEN old.external_id NOTNULL BEGIN
    INSERT INTO ws_deleted_records VALUES (old.dataset_id, old.external_id) ON CONFLICT DO NOTHING;
    INSERT INTO ws_deleted_responses
    SELECT old.dataset_id, old.external_id, user_id, username, status, "values", responses.updated_at
    FROM responses JOIN users ON users.id = user_id WHERE record_id = old.id
    ON CONFLICT DO UPDATE SET status = excluded.status, "values" = excluded."values", updated_at = excluded.updated_at;
END;
CREATE TRIGGER IF NOT EXISTS ws_deletions_end_with_dataset AFTER DELETE ON datasets BEGIN
    DELETE FROM ws_deleted_records WHERE dataset_id = old.id;
    DELETE FROM ws_deleted_responses WHERE dataset_id = old.id;
END;

-- Answered records whose rows have left their source. They count as completed, which keeps them out of the queue.
CREATE TABLE IF NOT EXISTS ws_withdrawn (n INTEGER PRIMARY KEY REFERENCES ws_records ON DELETE CASCADE);
