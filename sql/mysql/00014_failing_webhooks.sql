-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
-- failing_since and failure are of the first call that has failed since the last success.
-- announced says that webhook.failing has been written for that.
-- After a recovery, the deliveries from the id backlog_cursor on have yet to be made due. It is 0 at other times.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'webhooks' AND column_name = 'failing_since'),
    'DO 0', 'ALTER TABLE webhooks
    ADD COLUMN failing_since  BIGINT       NOT NULL DEFAULT 0,
    ADD COLUMN failure        VARCHAR(300) NOT NULL DEFAULT '''',
    ADD COLUMN announced      BOOLEAN      NOT NULL DEFAULT FALSE,
    ADD COLUMN backlog_cursor BIGINT       NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- hastened counts the recoveries that have cut a delivery's wait short.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'hastened'),
    'DO 0', 'ALTER TABLE deliveries ADD COLUMN hastened INT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
