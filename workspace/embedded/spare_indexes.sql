-- Argilla's indexes that only slow a push. Running this again changes nothing.

-- Each of these is the start of another index.
DROP INDEX IF EXISTS ix_records_external_id;
DROP INDEX IF EXISTS ix_records_dataset_id;
DROP INDEX IF EXISTS ix_suggestions_record_id;
-- Filters on these are answered from the side tables.
DROP INDEX IF EXISTS ix_records_status;
DROP INDEX IF EXISTS ix_suggestions_type;
