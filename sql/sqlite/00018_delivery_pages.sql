-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE webhooks ADD COLUMN concurrency  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN last_page    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE webhooks ADD COLUMN probe_cursor INTEGER NOT NULL DEFAULT 0;

ALTER TABLE deliveries ADD COLUMN page INTEGER NOT NULL DEFAULT 0;
