-- The MySQL migration of the same number explains the columns.

-- +goose Up
ALTER TABLE promotions ADD COLUMN kind                TEXT    NOT NULL DEFAULT 'group_buy';
ALTER TABLE promotions ADD COLUMN metadata            TEXT    NOT NULL DEFAULT '';
ALTER TABLE promotions ADD COLUMN announce_at         INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN remind_seconds      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN team_remind_seconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN series_id           INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN repeats_id          INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN review              TEXT    NOT NULL DEFAULT 'APPROVED';
ALTER TABLE promotions ADD COLUMN review_reason       TEXT    NOT NULL DEFAULT '';
ALTER TABLE promotions ADD COLUMN rejected_at         INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN once_rejected       INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN platform_sale_id    INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN last_act            INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN sale_paused         INTEGER NOT NULL DEFAULT 0;
ALTER TABLE promotions ADD COLUMN paused_by_sale      INTEGER NOT NULL DEFAULT 0;
CREATE INDEX promotions_series ON promotions (series_id);
CREATE INDEX promotions_review ON promotions (review);
CREATE INDEX promotions_sale ON promotions (platform_sale_id);

ALTER TABLE slots ADD COLUMN platform_sale_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE slots ADD COLUMN shown_at         INTEGER NOT NULL DEFAULT 0;
UPDATE slots SET shown_at = starts_at;
CREATE INDEX slots_shown ON slots (merchant_id, sku, shown_at);

ALTER TABLE teams ADD COLUMN reminded_of INTEGER NOT NULL DEFAULT 0;

ALTER TABLE orders ADD COLUMN metadata TEXT    NOT NULL DEFAULT '';

CREATE TABLE platform_sales (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    version           INTEGER NOT NULL,
    name              TEXT    NOT NULL,
    description       TEXT    NOT NULL,
    kind              TEXT    NOT NULL,
    starts_at         INTEGER NOT NULL,
    ends_at           INTEGER NOT NULL,
    time_zone         TEXT    NOT NULL,
    announce_at       INTEGER NOT NULL,
    enrol_until       INTEGER NOT NULL,
    max_price_percent INTEGER NOT NULL,
    series_id         INTEGER NOT NULL,
    created_at        INTEGER NOT NULL,
    paused_at         INTEGER NOT NULL,
    terminated_at     INTEGER NOT NULL,
    last_act          INTEGER NOT NULL
);
CREATE INDEX platform_sales_end ON platform_sales (ends_at);

CREATE TABLE platform_sale_acts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    sale_id     INTEGER NOT NULL,
    action      TEXT    NOT NULL,
    acted_at    INTEGER NOT NULL,
    actor       TEXT    NOT NULL,
    reason      TEXT    NOT NULL,
    starts_at   INTEGER NOT NULL,
    ends_at     INTEGER NOT NULL,
    announce_at INTEGER NOT NULL
);
CREATE INDEX platform_sale_acts_sale ON platform_sale_acts (sale_id);

INSERT INTO counters VALUES ('platform_sales', 0);
