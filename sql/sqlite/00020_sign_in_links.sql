-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE api_keys ADD COLUMN sign_in_links INTEGER NOT NULL DEFAULT 0;

CREATE TABLE sign_in_links (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    link_hash   TEXT    NOT NULL UNIQUE,
    cookie_hash TEXT    NOT NULL,
    key_hash    TEXT    NOT NULL,
    merchant_id TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    expires_at  INTEGER NOT NULL
);
CREATE INDEX sign_in_links_cookie ON sign_in_links (cookie_hash);
