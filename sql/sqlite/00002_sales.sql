-- The MySQL migration of the same number explains the columns.

-- +goose Up
CREATE TABLE IF NOT EXISTS teams (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    promotion_id  INTEGER NOT NULL,
    merchant_id   TEXT    NOT NULL,
    status        TEXT    NOT NULL,
    size          INTEGER NOT NULL,
    seats_taken   INTEGER NOT NULL,
    paid_count    INTEGER NOT NULL,
    virtual_count INTEGER NOT NULL,
    deadline      INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    finished_at   INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS teams_promotion ON teams (promotion_id);
CREATE INDEX IF NOT EXISTS teams_merchant ON teams (merchant_id);
CREATE INDEX IF NOT EXISTS teams_status ON teams (status, promotion_id);

CREATE TABLE IF NOT EXISTS orders (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    order_no      TEXT    NOT NULL,
    promotion_id  INTEGER NOT NULL,
    merchant_id   TEXT    NOT NULL,
    team_id       INTEGER NOT NULL,
    buyer_id      TEXT    NOT NULL,
    sku           TEXT    NOT NULL,
    quantity      INTEGER NOT NULL,
    amount        INTEGER NOT NULL,
    currency      TEXT    NOT NULL,
    status        TEXT    NOT NULL,
    cancel_reason TEXT    NOT NULL,
    founder       INTEGER NOT NULL,
    leader        INTEGER NOT NULL,
    payment_id    TEXT    NOT NULL,
    deadline      INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    paid_at       INTEGER NOT NULL,
    finished_at   INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS orders_no ON orders (order_no);
CREATE INDEX IF NOT EXISTS orders_team ON orders (team_id);
CREATE INDEX IF NOT EXISTS orders_buyer ON orders (buyer_id, promotion_id);
CREATE INDEX IF NOT EXISTS orders_promotion ON orders (promotion_id);
CREATE INDEX IF NOT EXISTS orders_merchant ON orders (merchant_id);
CREATE INDEX IF NOT EXISTS orders_status ON orders (status, promotion_id, id, buyer_id, quantity, amount);

CREATE TABLE IF NOT EXISTS buyers (
    promotion_id INTEGER NOT NULL,
    buyer_id     TEXT    NOT NULL,
    PRIMARY KEY (promotion_id, buyer_id)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS payments (
    id          TEXT    NOT NULL PRIMARY KEY,
    order_id    INTEGER NOT NULL,
    amount      INTEGER NOT NULL,
    received_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS refunds (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    payment_id   TEXT    NOT NULL,
    order_no     TEXT    NOT NULL,
    promotion_id INTEGER NOT NULL,
    merchant_id  TEXT    NOT NULL,
    team_id      INTEGER NOT NULL,
    amount       INTEGER NOT NULL,
    currency     TEXT    NOT NULL,
    reason       TEXT    NOT NULL,
    status       TEXT    NOT NULL,
    attempt      INTEGER NOT NULL,
    detail       TEXT    NOT NULL,
    created_at   INTEGER NOT NULL,
    finished_at  INTEGER NOT NULL
);
CREATE UNIQUE INDEX IF NOT EXISTS refunds_payment ON refunds (payment_id);
CREATE INDEX IF NOT EXISTS refunds_order ON refunds (order_no);
CREATE INDEX IF NOT EXISTS refunds_promotion ON refunds (promotion_id);
CREATE INDEX IF NOT EXISTS refunds_merchant ON refunds (merchant_id);
CREATE INDEX IF NOT EXISTS refunds_status ON refunds (status);
