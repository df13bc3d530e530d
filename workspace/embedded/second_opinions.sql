-- Audit records that want one more answer. Running this again changes nothing.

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
    SELECT count(*) FROM ws_counted CROSS JOIN responses USING (user_id)
    WHERE ws_counted.n = ws_audited.n AND record_id = ws_records.record_id AND responses.status = 'submitted' AND EXISTS (
        SELECT 1 FROM json_each(ws_audited.labels) AS source, json_each(responses."values") AS given
        WHERE source.key = given.key AND source.atom != json_extract(given.value, '$.value')));

-- Changing an answer can start or end a disagreement.
CREATE TRIGGER IF NOT EXISTS ws_audited_answer_changed AFTER UPDATE OF "values" ON responses
WHEN (SELECT n FROM ws_records WHERE record_id = new.record_id) IN (SELECT n FROM ws_audited) BEGIN
    UPDATE records SET status = (SELECT due FROM ws_due_status WHERE record_id = new.record_id)
    WHERE id = new.record_id;
END;
