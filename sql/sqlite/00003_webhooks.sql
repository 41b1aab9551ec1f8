-- The MySQL migration of the same number explains the columns.

-- +goose Up
CREATE TABLE IF NOT EXISTS webhooks (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    url           TEXT    NOT NULL,
    events        TEXT    NOT NULL,
    secret        TEXT    NOT NULL,
    created_at    INTEGER NOT NULL,
    deleted       INTEGER NOT NULL,
    feed_cursor   INTEGER NOT NULL,
    replay_cursor INTEGER NOT NULL,
    replay_end    INTEGER NOT NULL,
    replay_since  INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS deliveries (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook_id      INTEGER NOT NULL,
    event_id        INTEGER NOT NULL,
    event_type      TEXT    NOT NULL,
    status          TEXT    NOT NULL,
    created_at      INTEGER NOT NULL,
    attempts        INTEGER NOT NULL,
    attempted_at    INTEGER NOT NULL,
    response_status INTEGER NOT NULL,
    error           TEXT    NOT NULL
);
CREATE INDEX IF NOT EXISTS deliveries_webhook ON deliveries (webhook_id);
CREATE INDEX IF NOT EXISTS deliveries_status ON deliveries (webhook_id, status);
