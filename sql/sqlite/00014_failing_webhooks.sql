-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE webhooks ADD COLUMN outages         TEXT;
ALTER TABLE webhooks ADD COLUMN backlogs        TEXT;
ALTER TABLE webhooks ADD COLUMN failing_since   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN announced_since INTEGER NOT NULL DEFAULT 0;

ALTER TABLE deliveries ADD COLUMN hastened INTEGER NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD COLUMN probed   INTEGER NOT NULL DEFAULT 0;
