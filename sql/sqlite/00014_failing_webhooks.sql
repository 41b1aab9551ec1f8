-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE webhooks ADD COLUMN failing_since  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN failure        TEXT    NOT NULL DEFAULT '';
ALTER TABLE webhooks ADD COLUMN announced      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN backlog_cursor INTEGER NOT NULL DEFAULT 0;

ALTER TABLE deliveries ADD COLUMN hastened INTEGER NOT NULL DEFAULT 0;
