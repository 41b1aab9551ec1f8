-- The MySQL migration of the same number explains the changes.

-- +goose Up
ALTER TABLE goods ADD COLUMN stopped             INTEGER NOT NULL DEFAULT 0;
ALTER TABLE goods ADD COLUMN orders_cancelled_at INTEGER NOT NULL DEFAULT 0;

ALTER TABLE promotions ADD COLUMN has_stopped_goods INTEGER NOT NULL DEFAULT 0;
