-- Nodes of release 8c5c5a6 never look at the schema's version once they run. So this renames something that each of
-- their writes names, and the engine's second migration does the same for tasks. No row is rewritten.
-- Later releases need no such migration, since their nodes stop at the table upgrades.
-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up

-- Every change to a campaign, a team, an order or a refund writes an event. Webhooks are dispatched through the index.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'events' AND column_name = 'refund'),
    'DO 0', 'ALTER TABLE events RENAME COLUMN refund_id TO refund, RENAME INDEX events_seq TO events_feed');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- Every change to a key, a user, a webhook, an executor or a schedule writes to the audit log.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'audit_log' AND column_name = 'api_key_id'),
    'DO 0', 'ALTER TABLE audit_log RENAME COLUMN key_id TO api_key_id');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- These three stop heartbeats, the console and signing in, which write to neither.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'remote_executors' AND column_name = 'registered'),
    'DO 0', 'ALTER TABLE remote_executors RENAME COLUMN heartbeats TO registered');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'sign_ins' AND column_name = 'token_hash'),
    'DO 0', 'ALTER TABLE sign_ins RENAME COLUMN hash TO token_hash');
PREPARE change_table FROM @statement;
EXECUTE change_table;

SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'sign_in_attempts' AND column_name = 'subject_hash'),
    'DO 0', 'ALTER TABLE sign_in_attempts RENAME COLUMN subject TO subject_hash');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- Their /readyz inserts a probe without naming its columns, so one more column makes it fail.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'probes' AND column_name = 'fence'),
    'DO 0', 'ALTER TABLE probes ADD COLUMN fence BOOLEAN');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
