-- What routing.py needs beyond the holds and visits of side_tables.sql. Running this again changes nothing.

-- The records that each open page shows, and when it last said so.
CREATE TABLE IF NOT EXISTS ws_screens (
    d INTEGER REFERENCES ws_datasets ON DELETE CASCADE, user_id TEXT, n INTEGER, seen REAL NOT NULL,
    PRIMARY KEY (d, user_id, n)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS ws_holds_by_user ON ws_holds (d, user_id, n);

-- Whether a record should be pending or completed.
DROP VIEW IF EXISTS ws_due_status;
CREATE VIEW ws_due_status AS
SELECT ws_records.n, ws_records.d, ws_records.record_id, ws_records.status,
    iif(
        ws_records.n IN ws_withdrawn
        OR (SELECT count(*) FROM ws_counted WHERE ws_counted.n = ws_records.n AND ws_counted.status = 'submitted')
            >= json_extract(datasets.distribution, '$.min_submitted')
                + EXISTS (SELECT 1 FROM ws_doubted WHERE ws_doubted.n = ws_records.n),
        'completed', 'pending'
    ) AS due
FROM ws_records JOIN ws_datasets USING (d) JOIN datasets ON datasets.id = ws_datasets.dataset_id;
