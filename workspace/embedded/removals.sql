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

-- The source's answers to each blind audit record, by question. No route reads them out.
CREATE TABLE IF NOT EXISTS ws_audited (
    n INTEGER PRIMARY KEY REFERENCES ws_records ON DELETE CASCADE, labels TEXT NOT NULL
);

-- Those on which one person alone disagrees with the source. They want one more answer, which tells a slip from an
-- error. From an overlap of three up, they get enough anyway.
DROP VIEW IF EXISTS ws_doubted;
CREATE VIEW ws_doubted AS
SELECT ws_audited.n, ws_records.d FROM ws_audited CROSS JOIN ws_records USING (n) CROSS JOIN ws_datasets USING (d)
CROSS JOIN datasets ON datasets.id = ws_datasets.dataset_id
WHERE json_extract(datasets.distribution, '$.min_submitted') < 3 AND 1 = (
    SELECT count(*) FROM responses WHERE record_id = ws_records.record_id AND status = 'submitted' AND EXISTS (
        SELECT 1 FROM json_each(ws_audited.labels) AS source, json_each(responses."values") AS given
        WHERE source.key = given.key AND source.atom != json_extract(given.value, '$.value')));

DROP VIEW IF EXISTS ws_due_status;
CREATE VIEW ws_due_status AS
SELECT ws_records.n, ws_records.d, ws_records.record_id, ws_records.status,
    iif(
        ws_records.n IN ws_withdrawn
        OR (SELECT count(*) FROM ws_answers WHERE ws_answers.n = ws_records.n AND ws_answers.status = 'submitted')
            >= json_extract(datasets.distribution, '$.min_submitted')
                + EXISTS (SELECT 1 FROM ws_doubted WHERE ws_doubted.n = ws_records.n),
        'completed', 'pending'
    ) AS due
FROM ws_records JOIN ws_datasets USING (d) JOIN datasets ON datasets.id = ws_datasets.dataset_id;

-- Changing an answer can start or end a disagreement.
CREATE TRIGGER IF NOT EXISTS ws_audited_answer_changed AFTER UPDATE OF "values" ON responses
WHEN (SELECT n FROM ws_records WHERE record_id = new.record_id) IN (SELECT n FROM ws_audited) BEGIN
    UPDATE records SET status = (SELECT due FROM ws_due_status WHERE record_id = new.record_id)
    WHERE id = new.record_id;
END;
