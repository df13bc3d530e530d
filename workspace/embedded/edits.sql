-- A count of the changes that outdate what the server remembers of a dataset: see server/remembered.py.
-- The server runs this when it starts, so a home's first push does not pay for it. Running it again changes nothing.

CREATE TABLE IF NOT EXISTS ws_edits (d INTEGER PRIMARY KEY, count INTEGER NOT NULL);

CREATE TRIGGER IF NOT EXISTS ws_edit_of_record AFTER UPDATE OF fields, metadata ON records
WHEN old.fields != new.fields OR old.metadata IS NOT new.metadata BEGIN
    INSERT INTO ws_edits SELECT d, 1 FROM ws_records WHERE record_id = new.id ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER IF NOT EXISTS ws_edit_by_deleting AFTER DELETE ON ws_records BEGIN
    INSERT INTO ws_edits VALUES (old.d, 1) ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER IF NOT EXISTS ws_edit_by_suggestion_added AFTER INSERT ON suggestions BEGIN
    INSERT INTO ws_edits SELECT d, 1 FROM ws_records WHERE record_id = new.record_id
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER IF NOT EXISTS ws_edit_by_suggestion_changed AFTER UPDATE ON suggestions BEGIN
    INSERT INTO ws_edits SELECT d, 1 FROM ws_records WHERE record_id = new.record_id
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
CREATE TRIGGER IF NOT EXISTS ws_edit_by_suggestion_deleted AFTER DELETE ON suggestions BEGIN
    INSERT INTO ws_edits SELECT d, 1 FROM ws_records WHERE record_id = old.record_id
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
