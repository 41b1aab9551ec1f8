-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE promotions ADD COLUMN pay_grace_seconds INTEGER NOT NULL DEFAULT 0;
UPDATE promotions SET pay_grace_seconds = MIN(60, pay_timeout_seconds / 5);
