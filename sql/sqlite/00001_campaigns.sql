-- The MySQL migration of the same number explains the columns.

-- +goose Up
CREATE TABLE IF NOT EXISTS promotions (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    version             INTEGER NOT NULL,
    merchant_id         TEXT    NOT NULL,
    name                TEXT    NOT NULL,
    folded_name         TEXT    NOT NULL,
    title               TEXT    NOT NULL,
    description         TEXT    NOT NULL,
    starts_at           INTEGER NOT NULL,
    ends_at             INTEGER NOT NULL,
    time_zone           TEXT    NOT NULL,
    team_size           INTEGER NOT NULL,
    team_ttl_seconds    INTEGER NOT NULL,
    pay_timeout_seconds INTEGER NOT NULL,
    virtual_fill_min    INTEGER NOT NULL,
    limit_per_order     INTEGER NOT NULL,
    limit_per_buyer     INTEGER NOT NULL,
    currency            TEXT    NOT NULL,
    status              TEXT    NOT NULL,
    option_status       TEXT    NOT NULL,
    close_cause         TEXT    NOT NULL,
    created_at          INTEGER NOT NULL,
    opened_at           INTEGER NOT NULL,
    closed_at           INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS promotions_merchant ON promotions (merchant_id);
CREATE INDEX IF NOT EXISTS promotions_start ON promotions (starts_at, ends_at);
CREATE INDEX IF NOT EXISTS promotions_end ON promotions (ends_at, starts_at);

CREATE TABLE IF NOT EXISTS goods (
    promotion_id INTEGER NOT NULL,
    sku          TEXT    NOT NULL,
    position     INTEGER NOT NULL,
    name         TEXT    NOT NULL,
    price        INTEGER NOT NULL,
    list_price   INTEGER NOT NULL,
    quota        INTEGER NOT NULL,
    taken        INTEGER NOT NULL,
    ordered      INTEGER NOT NULL,
    PRIMARY KEY (promotion_id, sku)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS goods_sku ON goods (sku);

CREATE TABLE IF NOT EXISTS merchants (
    id TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS slots (
    promotion_id INTEGER NOT NULL,
    sku          TEXT    NOT NULL,
    merchant_id  TEXT    NOT NULL,
    starts_at    INTEGER NOT NULL,
    ends_at      INTEGER NOT NULL,
    PRIMARY KEY (promotion_id, sku)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS slots_sku ON slots (merchant_id, sku, ends_at);

CREATE TABLE IF NOT EXISTS events (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    seq          INTEGER NOT NULL DEFAULT 0,
    type         TEXT    NOT NULL,
    occurred_at  INTEGER NOT NULL,
    actor        TEXT    NOT NULL,
    reason       TEXT    NOT NULL,
    scheduled_at INTEGER NOT NULL,
    woken_by     TEXT    NOT NULL,
    merchant_id  TEXT    NOT NULL,
    promotion_id INTEGER NOT NULL,
    team_id      INTEGER NOT NULL,
    order_no     TEXT    NOT NULL,
    refund_id    INTEGER NOT NULL,
    data         BLOB    NOT NULL
);
CREATE INDEX IF NOT EXISTS events_seq ON events (seq);
CREATE INDEX IF NOT EXISTS events_subject ON events (promotion_id, team_id);

CREATE TABLE IF NOT EXISTS counters (
    name  TEXT    NOT NULL PRIMARY KEY,
    value INTEGER NOT NULL
) WITHOUT ROWID;
INSERT OR IGNORE INTO counters VALUES ('events', 0), ('first_key', 0);

CREATE TABLE IF NOT EXISTS api_keys (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    hash        TEXT    NOT NULL UNIQUE,
    name        TEXT    NOT NULL,
    role        TEXT    NOT NULL,
    merchant_id TEXT    NOT NULL,
    created_at  INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS idempotent_replies (
    id         TEXT    NOT NULL PRIMARY KEY,
    request    TEXT    NOT NULL,
    reply      BLOB    NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS idempotent_replies_age ON idempotent_replies (created_at);
