-- Each statement is skipped if a start that was cut short has run it.

-- +goose NO TRANSACTION
-- +goose Up
-- concurrency is how many calls each node makes at once, or 0 if the node decides.
-- last_page is the number of the webhook's latest page of deliveries.
-- probe_cursor is how far the feed has been searched for a type of event that the receiver might accept while it seems down.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'webhooks' AND column_name = 'concurrency'),
    'DO 0', 'ALTER TABLE webhooks
    ADD COLUMN concurrency  INT    NOT NULL DEFAULT 0,
    ADD COLUMN last_page    BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN probe_cursor BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;

-- page is the number of the page whose task makes the delivery's first attempt. It is 0 if the delivery began with a task of its own.
SET @statement = IF(EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'deliveries' AND column_name = 'page'),
    'DO 0', 'ALTER TABLE deliveries ADD COLUMN page BIGINT NOT NULL DEFAULT 0');
PREPARE change_table FROM @statement;
EXECUTE change_table;
DEALLOCATE PREPARE change_table;
