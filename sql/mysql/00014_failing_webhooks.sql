-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
-- outages is JSON. For each type of event that has failed since its last success, it has the first such call's time and error.
-- backlogs is JSON too. For each backlog that a success has yet to finish making due, it has the id of the delivery to go on after.
-- failing_since is when a type first began to fail, or a delivery was given up, since the last success of any type.
-- announced_since is the start of the failures that webhook.failing has been written for. It is 0 after webhook.recovered.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'webhooks' AND column_name = 'failing_since'),
    'DO 0', 'ALTER TABLE webhooks
    ADD COLUMN outages         MEDIUMTEXT,
    ADD COLUMN backlogs        TEXT,
    ADD COLUMN failing_since   BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN announced_since BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- hastened counts the successes of its own type that have cut a delivery's wait short, and probed those of any type.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'hastened'),
    'DO 0', 'ALTER TABLE deliveries ADD COLUMN hastened INT NOT NULL DEFAULT 0, ADD COLUMN probed INT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
