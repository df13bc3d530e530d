-- Narrow tables beside Argilla's own, from which searches, queues and counts are answered.
--
-- Triggers keep them in the data's own transaction, whoever writes it, so a crash cannot leave them behind. Text and
-- vectors need Python: their triggers queue the change, and index.py applies it before the next search.
-- An outer statement overrides a trigger's OR IGNORE, so the triggers use ON CONFLICT.

CREATE TABLE ws_datasets (
    d INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id TEXT NOT NULL UNIQUE,
    order_version INTEGER NOT NULL DEFAULT 0 -- changes when records come, go or are ranked
);

CREATE TABLE ws_records (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    record_id TEXT NOT NULL UNIQUE,
    d INTEGER NOT NULL,
    status TEXT NOT NULL,
    rank REAL NOT NULL DEFAULT 0
);
CREATE INDEX ws_records_in_order ON ws_records (d, rank);
CREATE INDEX ws_records_completed ON ws_records (d) WHERE status = 'completed';
CREATE INDEX ws_records_by_time ON records (dataset_id, inserted_at);

-- One key for each metadata property, each vector setting, and each part of a question's suggestion.
CREATE TABLE ws_keys (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id TEXT NOT NULL,
    part TEXT NOT NULL,
    name TEXT NOT NULL,
    owner_id TEXT NOT NULL,
    type TEXT,
    UNIQUE (dataset_id, part, name),
    UNIQUE (owner_id, part)
);
CREATE TABLE ws_facets (n INTEGER, key INTEGER, value, PRIMARY KEY (n, key, value)) WITHOUT ROWID;
CREATE INDEX ws_facets_by_value ON ws_facets (key, value);

CREATE TABLE ws_answers (
    n INTEGER, user_id TEXT, d INTEGER NOT NULL, status TEXT NOT NULL, PRIMARY KEY (n, user_id)
) WITHOUT ROWID;
CREATE INDEX ws_answers_by_user ON ws_answers (d, user_id, status);

-- Records by status where user_id is '', and otherwise that user's responses by status.
CREATE TABLE ws_counts (
    d INTEGER, user_id TEXT, status TEXT, count INTEGER NOT NULL, PRIMARY KEY (d, user_id, status)
) WITHOUT ROWID;

CREATE TABLE ws_queued_text (n INTEGER PRIMARY KEY, d INTEGER NOT NULL);
CREATE TABLE ws_queued_vectors (vector_id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE ws_vectors (
    position INTEGER PRIMARY KEY AUTOINCREMENT, n INTEGER NOT NULL, key INTEGER NOT NULL, unit BLOB NOT NULL,
    UNIQUE (n, key)
);
CREATE INDEX ws_vectors_by_key ON ws_vectors (key);

CREATE TABLE ws_disabled (user_id TEXT PRIMARY KEY REFERENCES users ON DELETE CASCADE);

-- Routing: see routing.py.
CREATE TABLE ws_visits (d INTEGER, user_id TEXT, query TEXT, seen REAL NOT NULL, PRIMARY KEY (d, user_id));
CREATE TABLE ws_holds (
    position INTEGER PRIMARY KEY, n INTEGER NOT NULL, user_id TEXT NOT NULL, d INTEGER NOT NULL, UNIQUE (n, user_id)
);
CREATE TABLE ws_assignments (
    n INTEGER, user_id TEXT REFERENCES users ON DELETE CASCADE, d INTEGER NOT NULL, PRIMARY KEY (n, user_id)
) WITHOUT ROWID;
CREATE INDEX ws_assignments_by_user ON ws_assignments (d, user_id);

CREATE VIEW ws_metadata_facets AS
SELECT ws_records.n, ws_keys.key, records.id AS record_id, records.dataset_id,
    CASE
        WHEN item.type IN ('true', 'false') THEN item.type
        WHEN ws_keys.type = 'terms' THEN CAST(item.atom AS TEXT)
        ELSE item.atom
    END AS value
FROM records
CROSS JOIN ws_records ON ws_records.record_id = records.id
CROSS JOIN json_each(records.metadata) AS entry
CROSS JOIN ws_keys ON ws_keys.dataset_id = records.dataset_id AND ws_keys.part = 'metadata' AND ws_keys.name = entry.key
CROSS JOIN json_each(CASE WHEN entry.type = 'array' THEN entry.value WHEN entry.type IN ('true', 'false') THEN entry.type
    ELSE json_quote(entry.atom) END) AS item
WHERE item.atom IS NOT NULL;

CREATE VIEW ws_suggestion_facets AS
SELECT ws_records.n, ws_keys.key, suggestions.id AS suggestion_id, item.atom AS value
FROM suggestions
CROSS JOIN ws_records ON ws_records.record_id = suggestions.record_id
CROSS JOIN ws_keys ON ws_keys.owner_id = suggestions.question_id
CROSS JOIN json_each(CASE ws_keys.part WHEN 'value' THEN suggestions.value WHEN 'score' THEN suggestions.score
    WHEN 'agent' THEN json_quote(suggestions.agent) ELSE json_quote(suggestions.type) END) AS item
WHERE item.atom IS NOT NULL;

-- ws_due_status, which says whether a record should be pending or completed, is in routing.sql.

-- Datasets and their settings

CREATE TRIGGER ws_dataset_added AFTER INSERT ON datasets BEGIN
    INSERT INTO ws_datasets (dataset_id) VALUES (new.id);
END;
CREATE TRIGGER ws_overlap_changed AFTER UPDATE OF distribution ON datasets
WHEN old.distribution != new.distribution BEGIN
    UPDATE records SET status = iif(status = 'pending', 'completed', 'pending') WHERE id IN (
        SELECT record_id FROM ws_due_status
        WHERE d = (SELECT d FROM ws_datasets WHERE dataset_id = new.id) AND status != due);
END;
CREATE TRIGGER ws_dataset_deleted AFTER DELETE ON datasets BEGIN
    DELETE FROM ws_counts WHERE d = (SELECT d FROM ws_datasets WHERE dataset_id = old.id);
    DELETE FROM ws_visits WHERE d = (SELECT d FROM ws_datasets WHERE dataset_id = old.id);
    DELETE FROM ws_queued_text WHERE d = (SELECT d FROM ws_datasets WHERE dataset_id = old.id);
    DELETE FROM ws_datasets WHERE dataset_id = old.id;
END;

CREATE TRIGGER ws_question_added AFTER INSERT ON questions BEGIN
    INSERT INTO ws_keys (dataset_id, part, name, owner_id)
    SELECT new.dataset_id, value, new.name, new.id FROM json_each('["value", "score", "agent", "type"]')
    WHERE value != 'value'
        OR json_extract(new.settings, '$.type') IN ('label_selection', 'multi_label_selection', 'rating');
END;
CREATE TRIGGER ws_property_added AFTER INSERT ON metadata_properties BEGIN
    INSERT INTO ws_keys (dataset_id, part, name, owner_id, type)
    VALUES (new.dataset_id, 'metadata', new.name, new.id, json_extract(new.settings, '$.type'));
    INSERT INTO ws_facets SELECT n, key, value FROM ws_metadata_facets
    WHERE dataset_id = new.dataset_id AND key = (SELECT key FROM ws_keys WHERE owner_id = new.id)
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_vector_settings_added AFTER INSERT ON vectors_settings BEGIN
    INSERT INTO ws_keys (dataset_id, part, name, owner_id) VALUES (new.dataset_id, 'vector', new.name, new.id);
END;
CREATE TRIGGER ws_question_deleted AFTER DELETE ON questions BEGIN
    DELETE FROM ws_keys WHERE owner_id = old.id;
END;
CREATE TRIGGER ws_property_deleted AFTER DELETE ON metadata_properties BEGIN
    DELETE FROM ws_keys WHERE owner_id = old.id;
END;
CREATE TRIGGER ws_vector_settings_deleted AFTER DELETE ON vectors_settings BEGIN
    DELETE FROM ws_keys WHERE owner_id = old.id;
END;
CREATE TRIGGER ws_key_deleted AFTER DELETE ON ws_keys BEGIN
    DELETE FROM ws_facets WHERE key = old.key;
    DELETE FROM ws_vectors WHERE key = old.key;
END;

-- Records

CREATE TRIGGER ws_record_added AFTER INSERT ON records BEGIN
    INSERT INTO ws_records (record_id, d, status) SELECT new.id, d, new.status FROM ws_datasets
    WHERE dataset_id = new.dataset_id;
    INSERT INTO ws_facets SELECT n, key, value FROM ws_metadata_facets WHERE record_id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_fields_changed AFTER UPDATE OF fields ON records WHEN old.fields != new.fields BEGIN
    INSERT INTO ws_queued_text SELECT n, d FROM ws_records WHERE record_id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_metadata_changed AFTER UPDATE OF metadata ON records WHEN old.metadata IS NOT new.metadata BEGIN
    DELETE FROM ws_facets WHERE n = (SELECT n FROM ws_records WHERE record_id = new.id)
        AND key IN (SELECT key FROM ws_keys WHERE dataset_id = new.dataset_id AND part = 'metadata');
    INSERT INTO ws_facets SELECT n, key, value FROM ws_metadata_facets WHERE record_id = new.id ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_status_changed AFTER UPDATE OF status ON records WHEN old.status != new.status BEGIN
    UPDATE ws_records SET status = new.status WHERE record_id = new.id;
END;
CREATE TRIGGER ws_record_deleted AFTER DELETE ON records BEGIN
    DELETE FROM ws_records WHERE record_id = old.id;
END;

CREATE TRIGGER ws_narrow_record_added AFTER INSERT ON ws_records BEGIN
    INSERT INTO ws_counts VALUES (new.d, '', new.status, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO ws_queued_text VALUES (new.n, new.d);
    UPDATE ws_datasets SET order_version = order_version + 1 WHERE d = new.d;
END;
CREATE TRIGGER ws_narrow_status_changed AFTER UPDATE OF status ON ws_records BEGIN
    UPDATE ws_counts SET count = count - 1 WHERE d = old.d AND user_id = '' AND status = old.status;
    INSERT INTO ws_counts VALUES (new.d, '', new.status, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER ws_rank_changed AFTER UPDATE OF rank ON ws_records BEGIN
    UPDATE ws_datasets SET order_version = order_version + 1 WHERE d = new.d;
END;
CREATE TRIGGER ws_narrow_record_deleted AFTER DELETE ON ws_records BEGIN
    UPDATE ws_counts SET count = count - 1 WHERE d = old.d AND user_id = '' AND status = old.status;
    UPDATE ws_datasets SET order_version = order_version + 1 WHERE d = old.d;
    INSERT INTO ws_queued_text SELECT old.n, d FROM ws_datasets WHERE d = old.d ON CONFLICT DO NOTHING;
    DELETE FROM ws_facets WHERE n = old.n;
    DELETE FROM ws_answers WHERE n = old.n;
    DELETE FROM ws_vectors WHERE n = old.n;
    DELETE FROM ws_holds WHERE n = old.n;
    DELETE FROM ws_assignments WHERE n = old.n;
END;

-- Suggestions

CREATE TRIGGER ws_suggestion_added AFTER INSERT ON suggestions BEGIN
    INSERT INTO ws_facets SELECT n, key, value FROM ws_suggestion_facets WHERE suggestion_id = new.id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_suggestion_changed AFTER UPDATE ON suggestions BEGIN
    DELETE FROM ws_facets WHERE n = (SELECT n FROM ws_records WHERE record_id = old.record_id)
        AND key IN (SELECT key FROM ws_keys WHERE owner_id = old.question_id);
    INSERT INTO ws_facets SELECT n, key, value FROM ws_suggestion_facets WHERE suggestion_id = new.id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_suggestion_deleted AFTER DELETE ON suggestions BEGIN
    DELETE FROM ws_facets WHERE n = (SELECT n FROM ws_records WHERE record_id = old.record_id)
        AND key IN (SELECT key FROM ws_keys WHERE owner_id = old.question_id);
END;

-- Vectors

CREATE TRIGGER ws_vector_added AFTER INSERT ON vectors BEGIN
    INSERT INTO ws_queued_vectors VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_vector_changed AFTER UPDATE OF value ON vectors BEGIN
    INSERT INTO ws_queued_vectors VALUES (new.id) ON CONFLICT DO NOTHING;
END;

-- Responses

CREATE TRIGGER ws_response_added AFTER INSERT ON responses BEGIN
    INSERT INTO ws_answers SELECT n, new.user_id, d, new.status FROM ws_records WHERE record_id = new.record_id;
    INSERT INTO datasets_users (dataset_id, user_id, inserted_at, updated_at)
    SELECT dataset_id, new.user_id, new.inserted_at, new.inserted_at FROM records WHERE id = new.record_id
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER ws_response_changed AFTER UPDATE OF status ON responses WHEN old.status != new.status BEGIN
    DELETE FROM ws_answers WHERE n = (SELECT n FROM ws_records WHERE record_id = old.record_id) AND user_id = old.user_id;
    INSERT INTO ws_answers SELECT n, new.user_id, d, new.status FROM ws_records WHERE record_id = new.record_id;
END;
CREATE TRIGGER ws_response_deleted AFTER DELETE ON responses BEGIN
    DELETE FROM ws_answers WHERE n = (SELECT n FROM ws_records WHERE record_id = old.record_id) AND user_id = old.user_id;
END;

CREATE TRIGGER ws_answer_added AFTER INSERT ON ws_answers BEGIN
    INSERT INTO ws_counts VALUES (new.d, new.user_id, new.status, 1) ON CONFLICT DO UPDATE SET count = count + 1;
    DELETE FROM ws_holds WHERE n = new.n AND user_id = new.user_id AND new.status != 'draft';
    DELETE FROM ws_assignments WHERE n = new.n AND user_id = new.user_id AND new.status != 'draft';
    UPDATE ws_visits SET seen = (julianday() - julianday('1970-01-01')) * 86400 WHERE d = new.d AND user_id = new.user_id;
    UPDATE records SET status = 'completed', updated_at = strftime('%Y-%m-%d %H:%M:%f000')
    WHERE id = (SELECT record_id FROM ws_due_status WHERE n = new.n AND status != due AND due = 'completed');
END;
CREATE TRIGGER ws_answer_deleted AFTER DELETE ON ws_answers BEGIN
    UPDATE ws_counts SET count = count - 1 WHERE d = old.d AND user_id = old.user_id AND status = old.status;
    UPDATE records SET status = 'pending', updated_at = strftime('%Y-%m-%d %H:%M:%f000')
    WHERE id = (SELECT record_id FROM ws_due_status WHERE n = old.n AND status != due AND due = 'pending');
END;

CREATE TRIGGER ws_answers_outlive_accounts BEFORE DELETE ON users
WHEN EXISTS (SELECT 1 FROM responses WHERE user_id = old.id) BEGIN
    SELECT RAISE(ABORT, 'this user has answers: disable the account instead');
END;
