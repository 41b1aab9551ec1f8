-- The MySQL migration of the same number explains the columns.

-- +goose Up
CREATE TABLE IF NOT EXISTS users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT    NOT NULL UNIQUE,
    role          TEXT    NOT NULL,
    merchant_id   TEXT    NOT NULL,
    password_hash TEXT    NOT NULL,
    created_at    INTEGER NOT NULL
);
INSERT OR IGNORE INTO counters VALUES ('first_user', 0);

CREATE TABLE IF NOT EXISTS sign_ins (
    hash       TEXT    NOT NULL PRIMARY KEY,
    user_id    INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS sign_ins_user ON sign_ins (user_id);

CREATE TABLE IF NOT EXISTS sign_in_attempts (
    ends_at INTEGER NOT NULL,
    subject TEXT    NOT NULL,
    tries   INTEGER NOT NULL,
    PRIMARY KEY (ends_at, subject)
);

CREATE INDEX IF NOT EXISTS promotions_agenda ON promotions (merchant_id, starts_at, ends_at);
CREATE INDEX IF NOT EXISTS orders_placed ON orders (promotion_id, created_at);
