-- The MySQL migration of the same number explains the change.

-- +goose Up
ALTER TABLE trigger_tasks RENAME COLUMN last_error TO error;
