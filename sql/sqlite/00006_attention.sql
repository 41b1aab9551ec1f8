-- +goose Up
CREATE INDEX IF NOT EXISTS promotions_cause ON promotions (close_cause);
